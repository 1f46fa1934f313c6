package fix

import (
	"context"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// hereLimit is how long a job may run in this process.
const hereLimit = 6 * time.Hour

// Here performs record.RunBuild by running the job in this process. A job that was killed goes on from its checkpoint.
func (s Starter) Here(job Job, lock Lock) flow.EffectHandler {
	do := s.do(func(ctx context.Context, b *record.Build) error { return s.runHere(ctx, job, b) })
	return flow.EffectHandler{
		Layer: switches.Build, Limit: hereLimit, Slow: true, Orphaned: lock.Orphaned,
		Do: func(ctx context.Context, e *record.Effect) (flow.Result, error) {
			unlock, got, err := lock(e.Subject)
			if !got {
				return nil, &flow.RetryAt{At: s.Now(), Cause: err}
			}
			defer unlock()
			result, err := do(ctx, e)
			if errors.Is(err, context.Canceled) {
				err = &flow.RetryAt{At: s.Now()}
			}
			return result, err
		},
	}
}

func (s Starter) runHere(ctx context.Context, job Job, b *record.Build) error {
	if b.State == record.BuildRunning {
		// The lock is ours, so its job is dead. What that reported includes the call that it died in.
		return conclude(ctx, s.Env, b, record.BuildQueued, "")
	}
	if switches.Allow(ctx, s.Switches, switches.Build) != nil {
		return &flow.RetryAt{At: s.Now()}
	}
	job.Gate = Gatekeeper{Env: s.Env, Mask: s.Mask}.For(Caller{Repo: b.Repo})
	ended, err := job.Run(ctx, b.ID)
	if err == nil && ended == Stopped {
		return &flow.RetryAt{At: s.Now()}
	}
	return err
}
