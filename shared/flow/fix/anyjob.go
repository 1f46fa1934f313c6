package fix

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
)

const minToken = 16

// claimWait allows for a slow runner and the repository's install step.
const claimWait = time.Hour

// Caller is who a job has proved itself to be. Run and Attempt are zero for one in this process.
type Caller struct {
	Repo    string
	Run     int64
	Attempt int
}

// Holder names the caller in a lease. It binds a claim to both the caller and its token, and stores neither.
func (c Caller) Holder(token string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d/%d/%s", c.Run, c.Attempt, token)))
}

// CheckPass returns ErrBadRequest for a token that could be guessed, or an id that is no record's.
func CheckPass(id, token string) error {
	if len(token) < minToken || id == "" || len(id) > maxName {
		return ErrBadRequest
	}
	return nil
}

// Lock takes a lock on a build or a search, without waiting. The system must drop it when its holder dies.
type Lock func(id string) (unlock func(), got bool, err error)

// Orphaned reports that no process holds the lock on an effect's subject.
func (l Lock) Orphaned(e *record.Effect) bool {
	unlock, got, _ := l(e.Subject)
	if got {
		unlock()
	}
	return got
}

// Workflows starts and watches workflow runs.
type Workflows interface {
	Dispatch(ctx context.Context, repo, workflow string, inputs map[string]string) (run int64, err error)
	Run(ctx context.Context, repo string, id int64) (codehost.Run, error)
}

// Dispatched is a job that was left to a workflow.
type Dispatched struct {
	Repo, Workflow string
	Job            record.Job
	Claimed        bool
}

// Death says why the job is taken for dead, or returns "". Its lease shows that even when the code host cannot be asked.
func (d Dispatched) Death(ctx context.Context, workflows Workflows, now time.Time) string {
	switch {
	case d.Claimed && !d.Job.Lease.Blocks("", now):
		return "Its job stopped answering."
	case !d.Claimed && now.Sub(d.Job.Dispatched) > claimWait:
		return "No job claimed it within an hour. See that GitHub Actions can run " + d.Workflow + "."
	case d.Job.Run != 0:
		if run, err := workflows.Run(ctx, d.Repo, d.Job.Run); err == nil && run.Done {
			return fmt.Sprintf("Its workflow run %d ended (%s) before the job had finished.", run.ID, run.Conclusion)
		}
	}
	return ""
}
