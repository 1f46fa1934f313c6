package scheduler

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Tick answers the schedule's event.
func (f Fleet) Tick(ctx context.Context, event stack.Event) error {
	if event.Slot.IsZero() {
		return cloud.Refusal(errors.New(`a tick needs its "slot", a time like 2026-12-26T06:00:00Z`))
	}
	owner, err := f.params.Settings(ctx)
	if err != nil {
		return err
	}
	return f.Scheduler(owner).Tick(ctx, event.Slot)
}

// Scout answers the command line's event.
func (f Fleet) Scout(ctx context.Context, event stack.Event) (stack.Started, error) {
	owner, err := f.params.Settings(ctx)
	if err != nil {
		return stack.Started{}, err
	}
	order := flow.Order{Repo: github.RepoID(owner.GitHub.APIURL, event.Repo), Topic: event.Topic, Again: event.Again}
	run, err := f.Scheduler(owner).Scout(ctx, order)
	if errors.Is(err, schedule.ErrNotWatched) {
		err = cloud.Refusal(err)
	}
	if err != nil {
		return stack.Started{}, err
	}
	cloud.About(ctx, "run", run.ID)
	if run, err = record.Get[record.Run](ctx, f.DB, run.ID); err != nil {
		return stack.Started{}, err
	}
	return stack.Started{Run: run.ID, Earlier: !order.Answers(run), Queued: run.Executions == 0}, nil
}
