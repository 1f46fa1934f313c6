package job

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

const (
	minToken = 16
	maxID    = 80
)

// Caller is who a job has proved itself to be. Run and Attempt are zero for a job in this process.
type Caller struct {
	Repo    string
	Run     int64
	Attempt int
}

// Gatekeeper answers the jobs of one kind.
type Gatekeeper[A, P, R any] struct {
	Route
	// For returns the API for one caller. A Submit leaves effects behind, so sweep afterwards.
	For func(Caller) API[A, P, R]
}

// Hooks are a kind's own part in each call. They are called only for the job that holds the task. Progress and
// Finish run inside the transaction that stores the task, so they may run more than once.
type Hooks[Task, A, P, R any] struct {
	// Assign returns what the job needs to do its work.
	Assign func(context.Context, Task) (A, error)
	// Progress, if set, notes a report on the task. It is told if the job is about to be stopped.
	Progress func(ctx context.Context, task Task, progress P, stopping bool) error
	// Finish stores a result, and must move the task out of its Running state.
	Finish func(ctx context.Context, tx *record.Tx, task Task, result R) error
	// Switches, if set, names more kill switches that stop this task's job.
	Switches func(Task) []switches.Name
}

// NewGatekeeper joins a kind's hooks to the rules that all jobs follow.
func NewGatekeeper[T any, Task Subject[T, S], S ~string, A, P, R any](kind Kind[T, Task, S], hooks Hooks[Task, A, P, R]) Gatekeeper[A, P, R] {
	return Gatekeeper[A, P, R]{kind.Route, func(caller Caller) API[A, P, R] { return keeper[T, Task, S, A, P, R]{kind, hooks, caller} }}
}

type keeper[T any, Task Subject[T, S], S ~string, A, P, R any] struct {
	Kind[T, Task, S]
	hooks  Hooks[Task, A, P, R]
	caller Caller
}

func (k keeper[T, Task, S, A, P, R]) Claim(ctx context.Context, c Credential) (Claim[A], error) {
	task, err := k.update(ctx, c, func(tx *record.Tx, task Task) error {
		t := task.Common()
		if k.holds(c, t) {
			return nil
		}
		// Once GitHub has said which run it started, no other may claim. A dispatch whose answer was lost names no run.
		if t.State != k.Starting || (t.Job.Run != 0 && t.Job.Run != k.caller.Run) {
			return ErrNotYours
		}
		t.Job.Run, t.Job.Lease = k.caller.Run, record.Lease{Holder: k.caller.holder(c), Until: k.Now().Add(k.Lease)}
		return k.Move(ctx, tx, task, k.Running, "")
	})
	if err != nil {
		return Claim[A]{}, err
	}
	assignment, err := k.hooks.Assign(ctx, task)
	return Claim[A]{assignment, k.reply(ctx, task)}, err
}

func (k keeper[T, Task, S, A, P, R]) Report(ctx context.Context, c Credential, spent money.Amount, progress P) (reply Reply, err error) {
	_, err = k.renew(ctx, c, spent, func(_ *record.Tx, task Task) error {
		if reply = k.reply(ctx, task); k.hooks.Progress == nil {
			return nil
		}
		return k.hooks.Progress(ctx, task, progress, reply.Stop != "")
	})
	return reply, err
}

func (k keeper[T, Task, S, A, P, R]) Submit(ctx context.Context, c Credential, spent money.Amount, result R) error {
	task, err := k.renew(ctx, c, spent, func(tx *record.Tx, task Task) error {
		task.Common().Job.Submitted = true
		return k.hooks.Finish(ctx, tx, task, result)
	})
	if errors.Is(err, ErrNotYours) && task != nil && task.Common().Job.Submitted && task.Common().Job.Lease.Holder == k.caller.holder(c) {
		return nil // the answer to its first Submit was lost
	}
	return err
}

// renew extends the lease of the job that holds a task, and stores its spend along with change.
func (k keeper[T, Task, S, A, P, R]) renew(ctx context.Context, c Credential, spent money.Amount, change func(*record.Tx, Task) error) (Task, error) {
	if spent < 0 {
		return nil, ErrBadRequest
	}
	var previous string
	task, err := k.update(ctx, c, func(tx *record.Tx, task Task) error {
		t := task.Common()
		if !k.holds(c, t) {
			return ErrNotYours
		}
		// A call can cost more than was reserved for it, but no job may use up the month just by saying so.
		t.Spent = min(max(spent, t.Settled), 2*k.Cap(task))
		previous, t.Job.Lease.Until = t.Checkpoint, k.Now().Add(k.Lease)
		return change(tx, task)
	})
	if err == nil && previous != "" && previous != task.Common().Checkpoint {
		_ = k.Blobs.Delete(ctx, previous) // one left behind only takes space
	}
	return task, err
}

// update changes a task of the caller's repository. A missing task is refused like another's, so that ids cannot be probed.
func (k keeper[T, Task, S, A, P, R]) update(ctx context.Context, c Credential, change func(*record.Tx, Task) error) (Task, error) {
	if len(c.Token) < minToken || c.ID == "" || len(c.ID) > maxID {
		return nil, ErrBadRequest
	}
	task, err := k.Update(ctx, c.ID, func(tx *record.Tx, task Task) error {
		if task.Common().Repo != k.caller.Repo {
			return ErrNotYours
		}
		return change(tx, task)
	})
	if task == nil && errors.Is(err, record.ErrNotFound) {
		err = ErrNotYours
	}
	return task, err
}

func (k keeper[T, Task, S, A, P, R]) holds(c Credential, t *record.Task[S]) bool {
	return t.State == k.Running && t.Job.Lease.Holder == k.caller.holder(c) && k.Now().Sub(t.Since) < k.Life
}

// reply stops the job if one of its switches is off, or cannot be read.
func (k keeper[T, Task, S, A, P, R]) reply(ctx context.Context, task Task) Reply {
	names := []switches.Name{k.Layer}
	if k.hooks.Switches != nil {
		names = append(names, k.hooks.Switches(task)...)
	}
	for _, name := range names {
		if off := switches.Allow(ctx, k.Switches, name); off != nil {
			return Reply{Stop: off.Error()}
		}
	}
	return Reply{}
}

// holder binds a lease to both the caller and its token, and reveals neither.
func (c Caller) holder(credential Credential) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d/%d/%s", c.Run, c.Attempt, credential.Token)))
}
