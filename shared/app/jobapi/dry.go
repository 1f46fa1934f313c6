package jobapi

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/job"
)

const dryPrefix = "dry-"

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]{3,32}-[a-z0-9]{8,32}$`) })

// ValidID reports whether a workflow's input has the form of an id. Anyone who can push may have typed it.
func ValidID(id string) bool { return idPattern().MatchString(id) }

// NewDryID returns the id of a dry run: a job that only shows that it can reach its stack.
func NewDryID() string { return dryPrefix + strings.ToLower(rand.Text()) }

// IsDry reports whether an id is that of a dry run.
func IsDry(id string) bool { return ValidID(id) && strings.HasPrefix(id, dryPrefix) }

// Arrival is what the job of a dry run says.
type Arrival struct {
	ID string `json:"id"`
	// Sandbox says that a linter could run there.
	Sandbox bool `json:"sandbox"`
}

// Arrive is the one call of a dry run.
const Arrive Call[Arrival, Nothing] = "dry"

// DryRuns notes the arrivals of dry runs, for doctor to find.
type DryRuns struct{ Blobs blob.Store }

// Endpoint serves the jobs of these workflows.
func (d DryRuns) Endpoint(workflows ...string) Endpoint {
	return Arrive.Serve(func(ctx context.Context, caller job.Caller, a Arrival) (Nothing, error) {
		if !IsDry(a.ID) {
			return Nothing{}, job.ErrBadRequest
		}
		return Nothing{}, record.Save(ctx, d.Blobs, dryKey(caller.Repo, a.ID), a)
	}, workflows...)
}

// Find returns an arrival, or blob.ErrNotFound.
func (d DryRuns) Find(ctx context.Context, repo, id string) (*Arrival, error) {
	return record.Load[Arrival](ctx, d.Blobs, dryKey(repo, id))
}

func dryKey(repo, id string) string { return folder + record.Prefix(repo) + id + ".json" }
