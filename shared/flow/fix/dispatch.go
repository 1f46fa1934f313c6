package fix

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// The workflow that runs a job, and its one input: the build's id.
const (
	Workflow = "saturday-build.yml"
	Input    = "id"
)

// Dispatch performs record.RunBuild by starting a workflow, and then watching for its death. A dispatch may
// repeat; the claim is what makes the build happen once.
func (s Starter) Dispatch(workflows Workflows) flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Build, Limit: 3 * time.Minute, Do: s.do(func(ctx context.Context, b *record.Build) error {
		if b.State == record.BuildRunning || !b.Job.Dispatched.IsZero() {
			return s.watch(ctx, workflows, b)
		}
		run, err := workflows.Dispatch(ctx, b.Repo, Workflow, map[string]string{Input: b.ID})
		if err != nil {
			return err
		}
		err = amend(ctx, s.Env, b, func(_ *record.Tx, b *record.Build) error {
			b.Job = record.Job{Dispatched: s.Now(), Run: run}
			return nil
		})
		if err != nil {
			return err
		}
		return &flow.RetryAt{At: s.Now().Add(poll)}
	})}
}

// watch fails a build whose job has died.
func (s Starter) watch(ctx context.Context, workflows Workflows, seen *record.Build) error {
	why := Dispatched{Repo: seen.Repo, Workflow: Workflow, Job: seen.Job, Claimed: seen.State == record.BuildRunning}.Death(ctx, workflows, s.Now())
	if why == "" {
		return &flow.RetryAt{At: s.Now().Add(poll)}
	}
	return amend(ctx, s.Env, seen, func(tx *record.Tx, b *record.Build) error {
		if b.State == record.BuildRunning && b.Cap > b.Spent {
			b.Spent, why = b.Cap, why+" What it spent is not known, so its whole cap is counted."
		}
		return move(ctx, s.Env, tx, b, record.BuildFailed, why)
	})
}
