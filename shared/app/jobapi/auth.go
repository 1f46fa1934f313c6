// Package jobapi carries calls between a GitHub Actions job and its stack.
//
//	Door     decides whether a token is that of one of Saturday's own jobs    door.go
//	Server   admits a caller, and only then reads its request                 server.go
//	Client   makes a call with a new token, and repeats one that failed       client.go
//
// None of them knows what a job is for. A kind of job is a workflow's name and some endpoints, as in builds.go.
package jobapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/safety/jobidentity"
)

// ErrForbidden refuses a true token from a job that is not Saturday's.
var ErrForbidden = errors.New("this job may not call the gatekeeper")

// Authenticator admits jobs. It asks the code host about a repository once, so make a new one every minute or so.
type Authenticator struct {
	// Verify checks a token's signature, issuer, audience and times.
	Verify func(ctx context.Context, token string) (jobidentity.Job, error)
	// Watched returns the id of a repository, given as owner/name, if the owner's settings list it.
	Watched    func(name string) (id string, listed bool)
	Repository func(ctx context.Context, id string) (codehost.Repository, error)

	mu    sync.Mutex
	known map[string]codehost.Repository
}

// Admit returns the caller if it is a run of one of these workflows, dispatched on the default branch of a
// watched repository.
func (d *Authenticator) Admit(ctx context.Context, token string, workflows []string) (fix.Caller, error) {
	job, err := d.Verify(ctx, token)
	if err != nil {
		return fix.Caller{}, err
	}
	id, listed := d.Watched(job.Repository)
	if !listed {
		return fix.Caller{}, fmt.Errorf("%w: the stack does not watch its repository", ErrForbidden)
	}
	repo, err := d.repository(ctx, id)
	if err != nil {
		return fix.Caller{}, err
	}
	if why := objection(job, repo, workflows); why != "" {
		return fix.Caller{}, fmt.Errorf("%w: %s", ErrForbidden, why)
	}
	return fix.Caller{Repo: id, Run: job.Run, Attempt: job.Attempt}, nil
}

func objection(job jobidentity.Job, repo codehost.Repository, workflows []string) string {
	ref := "refs/heads/" + repo.DefaultBranch
	isOurs := func(file string) bool { return job.Workflow == repo.Name+"/.github/workflows/"+file+"@"+ref }
	switch {
	case job.RepositoryID != repo.ID:
		return "its repository has only the name of the one that is watched"
	case job.Ref != ref:
		return "it does not run on the default branch"
	case !slices.ContainsFunc(workflows, isOurs), job.JobWorkflow != "" && job.JobWorkflow != job.Workflow:
		return "it belongs to another workflow"
	case job.Event != "workflow_dispatch":
		return "it was not started by a dispatch"
	case job.Run <= 0 || job.Attempt <= 0:
		return "its token names no run"
	}
	return ""
}

func (d *Authenticator) repository(ctx context.Context, id string) (codehost.Repository, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if repo, known := d.known[id]; known {
		return repo, nil
	}
	repo, err := d.Repository(ctx, id)
	if err != nil {
		return repo, err
	}
	if d.known == nil {
		d.known = map[string]codehost.Repository{}
	}
	d.known[id] = repo
	return repo, nil
}
