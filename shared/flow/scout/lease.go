package scout

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Next tells a driver what to do after a step.
type Next string

// What a step can answer.
const (
	Done     Next = "done"     // go on to the next step
	Continue Next = "continue" // call this step again
	Wait     Next = "wait"     // call this step again at Until
)

// Outcome is a step's answer.
type Outcome struct {
	Next  Next      `json:"next"`
	Until time.Time `json:"until"`
}

const (
	// maxTries is how often a step may fail in a row before the run goes on without it, as incomplete.
	maxTries = 3
	// leaseLife outlasts the slowest model call, for a worker that has no deadline of its own.
	leaseLife = 30 * time.Minute
)

var (
	errDeadlineNear = errors.New("the deadline is near")
	errLeaseLost    = errors.New("another worker has taken over this run")
)

// lease is one worker's hold on one step of a run.
type lease struct {
	flow.Env
	run    *record.Run
	holder string
	// deadline is when the worker will be killed, if it will.
	deadline time.Time
}

// step runs do under a lease, unless the run is at another step. It is for do to advance the run.
func step(ctx context.Context, d flow.Env, id string, step record.Step, do func(context.Context, *lease) error) (Outcome, error) {
	c := &lease{Env: d, holder: rand.Text()}
	c.deadline, _ = ctx.Deadline()
	if err := c.take(ctx, id, step); err != nil {
		return Outcome{}, err
	}
	switch {
	case c.run.Step != step:
		return Outcome{Next: Done}, nil
	case c.run.Lease.Holder != c.holder:
		return Outcome{Next: Wait, Until: c.run.Lease.Until}, nil
	}
	working := ctx
	if !c.deadline.IsZero() {
		var stop context.CancelFunc
		working, stop = context.WithDeadline(ctx, c.deadline.Add(-flow.CleanupTime))
		defer stop()
	}
	if err := do(working, c); err != nil {
		return c.interrupted(ctx, err)
	}
	return Outcome{Next: Done}, nil
}

func (c *lease) take(ctx context.Context, id string, step record.Step) error {
	return c.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if c.run, err = record.Get[record.Run](ctx, c.DB, id); err != nil {
			return err
		}
		if c.run.Step != step || (c.run.Lease.Blocks(c.holder, c.Now()) && !c.Exclusive) {
			return nil
		}
		// The try is counted now, because a worker that is killed cannot count it afterwards.
		c.run.Tries++
		c.run.Status = ""
		c.renew(c.run)
		tx.Put(c.run)
		return nil
	})
}

func (c *lease) renew(run *record.Run) {
	life := leaseLife
	if !c.deadline.IsZero() {
		life = time.Until(c.deadline) + flow.CleanupTime
	}
	run.Lease, run.Touched = record.Lease{Holder: c.holder, Until: c.Now().Add(life)}, c.Now()
}

// update changes the run, and whatever else change puts, only while this worker holds the lease.
func (c *lease) update(ctx context.Context, change func(*record.Tx, *record.Run) error) error {
	var run *record.Run
	err := c.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if run, err = record.Get[record.Run](ctx, c.DB, c.run.ID); err != nil {
			return err
		}
		if run.Lease.Holder != c.holder {
			return errLeaseLost
		}
		c.renew(run)
		tx.Put(run)
		return change(tx, run)
	})
	if err == nil {
		c.run = run
	}
	return err
}

// exhausted reports whether the step has failed too often to be tried again.
func (c *lease) exhausted() bool { return c.run.Tries > maxTries }

// interrupted gives the lease back after a step that did not finish, and works out what the driver should do.
func (c *lease) interrupted(ctx context.Context, cause error) (Outcome, error) {
	if errors.Is(cause, errLeaseLost) {
		return Outcome{Next: Continue}, nil
	}
	outcome, failure := Outcome{Next: Continue}, error(nil)
	_, paused := errors.AsType[*switches.OffError](cause)
	later, postponed := errors.AsType[*flow.RetryAt](cause)
	switch {
	case paused:
		outcome.Next = Done
	case postponed:
		outcome = Outcome{Next: Wait, Until: later.At}
	case !errors.Is(cause, errDeadlineNear):
		failure = cause
	}
	tidying, stop := flow.CleanupContext(ctx)
	defer stop()
	err := c.update(tidying, func(_ *record.Tx, run *record.Run) error {
		run.Lease, run.Error = record.Lease{}, escape.Cut(cause.Error(), flow.MaxErrorLength)
		if failure == nil || errors.Is(cause, context.Canceled) {
			run.Tries = 0
		}
		if paused {
			run.Status = briefing.Paused
		}
		return nil
	})
	if failure != nil {
		return Outcome{}, failure
	}
	return outcome, err
}

// advance hands a run on to its next step.
func advance(run *record.Run) { flow.Advance(run, After(run.Step)) }
