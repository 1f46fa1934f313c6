package building

import (
	"context"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/switches"
)

// The workflow that runs a job, and its one input: the build's id.
const (
	Workflow = "saturday-build.yml"
	Input    = "id"
)

// claimWait allows for a slow runner and the repository's install step.
const claimWait = time.Hour

// Workflows starts and watches workflow runs.
type Workflows interface {
	Dispatch(ctx context.Context, repo, workflow string, inputs map[string]string) (run int64, err error)
	Run(ctx context.Context, repo string, id int64) (forge.Run, error)
}

// Dispatch performs record.RunBuild by starting a workflow, and then watching for its death. A dispatch may
// repeat; the claim is what makes the build happen once.
func (s Starter) Dispatch(workflows Workflows) flow.Performer {
	return flow.Performer{Layer: switches.Build, Limit: 3 * time.Minute, Do: s.do(func(ctx context.Context, b *record.Build) error {
		if b.State == record.BuildRunning || !b.Job.Dispatched.IsZero() {
			return s.watch(ctx, workflows, b)
		}
		run, err := workflows.Dispatch(ctx, b.Repo, Workflow, map[string]string{Input: b.ID})
		if err != nil {
			return err
		}
		err = amend(ctx, s.Desk, b, func(_ *record.Tx, b *record.Build) error {
			b.Job = record.Job{Dispatched: s.Now(), Run: run}
			return nil
		})
		if err != nil {
			return err
		}
		return &flow.Later{At: s.Now().Add(poll)}
	})}
}

// watch fails a build whose job has died. The lease shows that even when the code host cannot be asked.
func (s Starter) watch(ctx context.Context, workflows Workflows, seen *record.Build) error {
	var why string
	switch {
	case seen.State == record.BuildRunning && !seen.Job.Lease.Blocks("", s.Now()):
		why = "Its job stopped answering."
	case seen.State == record.BuildStarting && s.Now().Sub(seen.Job.Dispatched) > claimWait:
		why = "No job claimed it within an hour. See that GitHub Actions can run " + Workflow + "."
	case seen.Job.Run != 0:
		if run, err := workflows.Run(ctx, seen.Repo, seen.Job.Run); err == nil && run.Done {
			why = fmt.Sprintf("Its workflow run %d ended (%s) before the job had finished.", run.ID, run.Conclusion)
		}
	}
	if why == "" {
		return &flow.Later{At: s.Now().Add(poll)}
	}
	return amend(ctx, s.Desk, seen, func(tx *record.Tx, b *record.Build) error {
		if b.State == record.BuildRunning && b.Cap > b.Spent {
			b.Spent, why = b.Cap, why+" What it spent is not known, so its whole cap is counted."
		}
		return move(ctx, s.Desk, tx, b, record.BuildFailed, why)
	})
}
