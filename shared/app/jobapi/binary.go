package jobapi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/flow/job"
)

const (
	// folder holds what the gatekeeper stores for a short while. The bucket deletes it after a week.
	folder = "job/"
	// The program is stored again after copyLife, long before it would be deleted.
	copyLife = 24 * time.Hour
	linkLife = 5 * time.Minute
)

// download is called by a workflow's shell, before the job has a program of its own.
const download Call[Nothing, link] = "binary"

type link struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Binary gives jobs the saturday program that was deployed with the gatekeeper, so the two always agree. It is too
// large for an answer, and goes by way of the bucket; the checksum is taken from the deployed file, not from the bucket.
type Binary struct {
	File  string
	Blobs blob.Store
	// Link lets anyone read a blob for a while.
	Link func(ctx context.Context, key string, life time.Duration) (string, error)
	Now  func() time.Time

	mu     sync.Mutex
	sum    string
	stored time.Time
}

// Endpoint serves the jobs of these workflows.
func (b *Binary) Endpoint(workflows ...string) Endpoint { return download.Serve(b.offer, workflows...) }

func (b *Binary) offer(ctx context.Context, _ job.Caller, _ Nothing) (link, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Now().Sub(b.stored) > copyLife {
		program, err := os.ReadFile(b.File)
		if err != nil {
			return link{}, fmt.Errorf("the gatekeeper was deployed without the job's program: %w; run make deploy", err)
		}
		b.sum = fmt.Sprintf("%x", sha256.Sum256(program))
		if err := b.Blobs.Put(ctx, b.key(), program); err != nil {
			return link{}, err
		}
		b.stored = b.Now()
	}
	url, err := b.Link(ctx, b.key(), linkLife)
	return link{url, b.sum}, err
}

func (b *Binary) key() string { return folder + "saturday-" + b.sum }
