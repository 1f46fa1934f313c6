package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

// MaxWhy is the longest reason that is stored with a state, in characters.
const MaxWhy = 1_500

// ErrMoved means that someone else changed a task's state first.
var ErrMoved = errors.New("is no longer waiting for that answer")

// Subject is a pointer to a record that embeds record.Task.
type Subject[T any, S ~string] interface {
	*T
	record.Record
	Common() *record.Task[S]
}

// Route is how a kind's jobs are known outside this process. Installed workflows rely on it.
type Route struct {
	// Workflow is the file in .github/workflows that runs the job.
	Workflow string
	// CallPrefix starts the name of each HTTP call, and IDField is the JSON key of the task's id.
	CallPrefix, IDField string
}

// Kind describes the tasks that are stored as a T, and whose states are an S.
type Kind[T any, P Subject[T, S], S ~string] struct {
	flow.Env
	Route
	// Layer is the kill switch that stops these jobs.
	Layer switches.Name
	// Lease is how long a job may be silent. Life is when it is cut off, however often it reports.
	Lease, Life time.Duration

	// A task may be claimed while Starting, is Running while a job holds it, and is Failed if that job dies.
	Starting, Running, Failed S
	// Restart is where a task goes back to when its job was killed on this machine.
	Restart S
	// Pending are the states in which a task is not ready for a job yet. Funded are those of them in which its cap is held.
	Pending, Funded []S

	// Cap is what the task's spend may reach.
	Cap func(P) money.Amount
	// Entered, if set, adds to the transaction all that follows from the task's new state.
	Entered func(ctx context.Context, env flow.Env, tx *record.Tx, task P, from S) error
}

// Update reads a task, and stores it as change leaves it. Change may run more than once.
func (k Kind[T, P, S]) Update(ctx context.Context, id string, change func(*record.Tx, P) error) (task P, err error) {
	err = k.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if task, err = record.Get[T, P](ctx, k.DB, id); err != nil {
			return err
		}
		tx.Put(task)
		return change(tx, task)
	})
	return task, err
}

// Amend is Update for a task that must still have the state and the job that seen has. It brings seen up to date.
func (k Kind[T, P, S]) Amend(ctx context.Context, seen P, change func(*record.Tx, P) error) error {
	was := seen.Common()
	latest, err := k.Update(ctx, was.ID, func(tx *record.Tx, task P) error {
		if now := task.Common(); now.State != was.State || now.Jobs != was.Jobs {
			return fmt.Errorf("%s %w", was.ID, ErrMoved)
		}
		return change(tx, task)
	})
	if err == nil {
		*seen = *latest
	}
	return err
}

// Conclude is Amend for a change of state alone.
func (k Kind[T, P, S]) Conclude(ctx context.Context, seen P, to S, why string) error {
	return k.Amend(ctx, seen, func(tx *record.Tx, task P) error { return k.Move(ctx, tx, task, to, why) })
}

// Move puts a task in a state. If that state needs no money, the same commit settles what was spent and frees the rest.
func (k Kind[T, P, S]) Move(ctx context.Context, tx *record.Tx, task P, to S, why string) error {
	t := task.Common()
	from := t.State
	t.State, t.Why, t.Since = to, escape.Cut(why, MaxWhy), k.Now()
	tx.Put(task)
	if t.Month != "" && to != k.Starting && to != k.Running && !slices.Contains(k.Funded, to) {
		if err := k.Settle(ctx, tx, t.Month, t.ID, t.Spent-t.Settled); err != nil {
			return err
		}
		t.Month, t.Settled = "", t.Spent
	}
	if k.Entered == nil {
		return nil
	}
	return k.Entered(ctx, k.Env, tx, task, from)
}
