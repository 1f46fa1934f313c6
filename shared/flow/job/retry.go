package job

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// Step does the next piece of work on a task. To wait, it returns a *flow.RetryAt.
type Step[P any] func(context.Context, P) error

// Do is the function of a flow.EffectHandler.
type Do = func(context.Context, *record.Effect) (flow.Result, error)

// ShouldStopFollowing is the rule for giving up on a change that a person has been handed. Nobody waits on
// Saturday then, so an outage of any length is sat out, and only a lasting refusal ends it.
func ShouldStopFollowing(err error, e *record.Effect) bool {
	return flow.Permanent(err) && e.Tries >= flow.MaxFailures
}

// Repeat runs step for as long as an effect's task is in one of the states. When giveUp says that an error
// should not be retried, the task goes to the state lost. For work that the owner waits on, pass flow.ShouldGiveUp.
func (k Kind[T, P, S]) Repeat(step Step[P], giveUp func(error, *record.Effect) bool, lost S, states ...S) Do {
	return func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		for {
			task, err := record.Get[T, P](ctx, k.DB, e.Subject)
			if err != nil || !slices.Contains(states, task.Common().State) {
				return k.followUps(e), err
			}
			if err = step(ctx, task); !errors.Is(err, ErrMoved) && giveUp(err, e) && slices.Contains(states, task.Common().State) {
				if err = k.abandon(ctx, task, lost, err); err == nil {
					return k.followUps(e), nil
				}
			}
			if err != nil && !errors.Is(err, ErrMoved) {
				return nil, err
			}
		}
	}
}

// abandon gets a few seconds of its own, since the cause may be that the attempt ran out of time.
func (k Kind[T, P, S]) abandon(ctx context.Context, task P, lost S, cause error) error {
	ctx, stop := flow.CleanupContext(ctx)
	defer stop()
	return k.Conclude(ctx, task, lost, "Saturday could not go on: "+strings.TrimRight(cause.Error(), ". \n")+".")
}

// followUps hands the task's other effects to the worker that finished this one, so that they need not wait for a sweep.
func (k Kind[T, P, S]) followUps(done *record.Effect) flow.Result {
	return func(ctx context.Context, tx *record.Tx) error {
		effects, err := record.List[record.Effect](ctx, k.DB, "")
		for _, e := range effects {
			if e.Kind != done.Kind && strings.Contains(e.Subject, done.Subject) {
				tx.Put(e)
			}
		}
		return err
	}
}
