package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

const (
	// Input is the one input of a job's workflow: the id of its task.
	Input = "id"
	// Poll is how often to look at something that may change at any moment.
	Poll = time.Minute
	// claimWait allows for a slow runner and the repository's install step.
	claimWait = time.Hour
)

// Workflows starts and watches workflow runs.
type Workflows interface {
	Dispatch(ctx context.Context, repo, workflow string, inputs map[string]string) (run int64, err error)
	Run(ctx context.Context, repo string, id int64) (codehost.Run, error)
}

// Lock takes a lock on a task, without waiting. The system must drop it when its holder dies.
type Lock func(id string) (unlock func(), got bool, err error)

// supervise calls prepare while a task is in a Pending state, and tend while it is Starting or Running.
func (k Kind[T, P, S]) supervise(prepare, tend Step[P]) Do {
	return k.Repeat(func(ctx context.Context, task P) error {
		if err := switches.Allow(ctx, k.Switches, k.Layer); err != nil {
			return &flow.RetryAt{At: k.Now()}
		}
		if slices.Contains(k.Pending, task.Common().State) {
			return prepare(ctx, task)
		}
		return tend(ctx, task)
	}, flow.ShouldGiveUp, k.Failed, append([]S{k.Starting, k.Running}, k.Pending...)...)
}

// InProcess handles the effect that runs a task's job, by calling run. A job that was killed is started again.
func (k Kind[T, P, S]) InProcess(lock Lock, prepare Step[P], run func(ctx context.Context, caller Caller, id string) error) flow.EffectHandler {
	do := k.supervise(prepare, func(ctx context.Context, task P) error {
		t := task.Common()
		if t.State == k.Running { // we hold the lock, so the job that claimed it is dead
			return k.Conclude(ctx, task, k.Restart, "")
		}
		failure := run(ctx, Caller{Repo: t.Repo}, t.ID)
		if latest, err := record.Get[T, P](context.WithoutCancel(ctx), k.DB, t.ID); err == nil {
			*task = *latest // the job has changed it, and giving up must start from its present state
		}
		return failure
	})
	return flow.EffectHandler{
		Layer: k.Layer, Limit: k.Life, Slow: true, Orphaned: lock.free,
		Do: func(ctx context.Context, e *record.Effect) (flow.Result, error) {
			unlock, got, err := lock(e.Subject)
			if !got {
				return nil, &flow.RetryAt{At: k.Now(), Cause: err}
			}
			defer unlock()
			result, err := do(ctx, e)
			if errors.Is(err, context.Canceled) { // an interruption does not count as a failure
				err = &flow.RetryAt{At: k.Now()}
			}
			return result, err
		},
	}
}

func (l Lock) free(e *record.Effect) bool {
	unlock, got, _ := l(e.Subject)
	if got {
		unlock()
	}
	return got
}

// Dispatch handles the same effect by starting a workflow, and failing the task if its job dies.
// A dispatch may be repeated; it is the claim that makes the work happen once.
func (k Kind[T, P, S]) Dispatch(workflows Workflows, prepare Step[P]) flow.EffectHandler {
	return flow.EffectHandler{Layer: k.Layer, Limit: 3 * time.Minute, Do: k.supervise(prepare, func(ctx context.Context, task P) error {
		t := task.Common()
		if t.State == k.Starting && t.Job.Dispatched.IsZero() {
			if err := k.dispatch(ctx, workflows, task); err != nil {
				return err
			}
		} else if why := k.deadReason(ctx, workflows, t); why != "" {
			return k.failDeadJob(ctx, task, why)
		}
		return &flow.RetryAt{At: k.Now().Add(Poll)}
	})}
}

func (k Kind[T, P, S]) dispatch(ctx context.Context, workflows Workflows, seen P) error {
	run, err := workflows.Dispatch(ctx, seen.Common().Repo, k.Workflow, map[string]string{Input: seen.Common().ID})
	if err != nil {
		return err
	}
	return k.Amend(ctx, seen, func(_ *record.Tx, task P) error {
		task.Common().Job = record.Job{Dispatched: k.Now(), Run: run}
		return nil
	})
}

// deadReason says why a job is taken for dead, or returns "". The lease shows that even when GitHub cannot be asked.
func (k Kind[T, P, S]) deadReason(ctx context.Context, workflows Workflows, t *record.Task[S]) string {
	switch {
	case t.State == k.Running && !t.Job.Lease.Blocks("", k.Now()):
		return "Its job stopped answering."
	case t.State == k.Starting && k.Now().Sub(t.Job.Dispatched) > claimWait:
		return "No job claimed it within an hour. Check that GitHub Actions can run " + k.Workflow + "."
	case t.Job.Run != 0:
		if run, err := workflows.Run(ctx, t.Repo, t.Job.Run); err == nil && run.Done {
			return fmt.Sprintf("Its workflow run %d ended (%s) before the job had finished.", run.ID, run.Conclusion)
		}
	}
	return ""
}

func (k Kind[T, P, S]) failDeadJob(ctx context.Context, seen P, why string) error {
	return k.Amend(ctx, seen, func(tx *record.Tx, task P) error {
		reason := why
		if t := task.Common(); t.State == k.Running && k.Cap(task) > t.Spent {
			t.Spent, reason = k.Cap(task), why+" What it spent is not known, so its whole cap is counted."
		}
		return k.Move(ctx, tx, task, k.Failed, reason)
	})
}
