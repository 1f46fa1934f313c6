package fix

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	// poll is how often something that may change at any moment is looked at.
	poll = time.Minute
	// slowPoll is the same for what waits on a person.
	slowPoll = time.Hour
	// maxJobs bounds how often a build can be stopped and started again.
	maxJobs = 10
)

// Starter gets builds ready for their jobs. Its two performers, Here and Dispatch, differ in where a job runs.
type Starter struct {
	flow.Env
	Code  flow.Code
	Mask  redact.Masker
	Drift flow.Drift
	Caps  repoconfig.Caps
}

// do performs record.RunBuild. Tend looks after a build that is starting or running.
func (s Starter) do(tend func(context.Context, *record.Build) error) func(context.Context, *record.Effect) (flow.Result, error) {
	return perform(s.Env, record.BuildFailed, func(ctx context.Context, b *record.Build) error {
		switch b.State {
		case record.BuildQueued:
			return s.prepare(ctx, b)
		case record.BuildCapped:
			return s.lapse(ctx, b)
		default:
			return tend(ctx, b)
		}
	}, record.BuildQueued, record.BuildStarting, record.BuildRunning, record.BuildCapped)
}

// prepare waits for the build's turn, then checks its evidence at today's head before anything is spent.
func (s Starter) prepare(ctx context.Context, seen *record.Build) error {
	queue, err := s.DB.BuildQueue(ctx, seen.Repo)
	switch {
	case err != nil:
		return err
	case slices.Index(queue.Builds, seen.ID) != 0:
		return &flow.RetryAt{At: s.Now().Add(poll)}
	case seen.Jobs >= maxJobs:
		return conclude(ctx, s.Env, seen, record.BuildFailed, fmt.Sprintf("It was started %d times, and never finished.", maxJobs))
	}
	code, release, err := s.OpenHead(ctx, s.Code, seen.Repo)
	if err != nil {
		return err
	}
	defer release()
	today, conf, err := flow.NewRechecker(ctx, code, s.Mask, s.Drift)
	if err != nil {
		return err
	}
	fresh, holds, err := today.StillValid(ctx, seen.Finding)
	switch {
	case err != nil:
		return err
	case !holds:
		return conclude(ctx, s.Env, seen, record.BuildOutdated, fmt.Sprintf("Its evidence was gone at commit %.7s, so the build did not go on.", code.Commit()))
	case seen.Approval.Exact() && len(fresh.Edits) == 0:
		return conclude(ctx, s.Env, seen, record.BuildFailed, "The fix is not an exact edit in today's code, and this Yes allowed no model.")
	case !seen.Approval.Exact():
		fresh.Edits = nil // the Yes was to an audited fix, and an exact edit would skip the audits
	}
	return amend(ctx, s.Env, seen, func(tx *record.Tx, b *record.Build) error {
		if b.Checkpoint == "" { // work already done stays on the commit that it began with
			b.Base, b.Finding = code.Commit(), fresh
		}
		if !b.Approval.Extended {
			b.Approval.Most = repoconfig.Caps{Build: b.Approval.Most}.Lower(conf.Caps).Build
		}
		b.Limits = limitsOf(b, s.Caps, conf, code.Commit())
		return s.open(ctx, tx, b)
	})
}

// open holds the build's cap, leaving enough for the month's scouts, and lets one job claim it.
func (s Starter) open(ctx context.Context, tx *record.Tx, b *record.Build) error {
	b.Cap = b.Spent
	if want := b.Approval.Most - b.Spent; want > 0 {
		spare, err := s.MonthBudget(ctx, record.Month(s.Now()), s.Caps)
		if err != nil {
			return err
		}
		held := spare.Hold(b.ID, want)
		if held == 0 {
			return move(ctx, s.Env, tx, b, record.BuildFailed, nothingLeft(spare, want))
		}
		b.Month, b.Cap = spare.Ledger.Month, b.Spent+held
		tx.Put(spare.Ledger)
	}
	b.Job, b.Jobs = record.Job{}, b.Jobs+1
	return move(ctx, s.Env, tx, b, record.BuildStarting, "")
}
