package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

const (
	// slowPoll is how often to look at something that waits on a person.
	slowPoll = time.Hour
	// maxJobs bounds how often a build can be stopped and started again, apart from waits for the model's provider.
	maxJobs = 10
)

// Starter gets builds ready for their jobs. Its two handlers of record.RunBuild differ in where a job runs.
type Starter struct {
	flow.Env
	Code  flow.Code
	Mask  redact.Masker
	Drift flow.Drift
	Caps  repoconfig.Caps
	// History is nil where there are no local branches.
	History flow.History
	// Host says whether a repository is public. It is nil where no pull request can be opened.
	Host codehost.Describer
}

// InProcess runs the job in this process. A job that was killed goes on from its checkpoint.
func (s Starter) InProcess(j Job, lock job.Lock) flow.EffectHandler {
	return builds(s.Env).InProcess(lock, s.prepare, func(ctx context.Context, caller job.Caller, id string) error {
		_, err := j.Run(ctx, NewGatekeeper(s.Env, s.Mask).For(caller), id)
		if errors.Is(err, agent.ErrBusy) {
			err = &flow.RetryAt{At: s.Now().Add(busyWait), Cause: err}
		}
		if awaitsProvider(err) {
			_, uncounted := builds(s.Env).Update(ctx, id, func(_ *record.Tx, b *record.Build) error {
				b.Waits, b.Why = b.Waits+1, sentence(escape.Cut("It waits, because "+err.Error(), job.MaxWhy))
				return nil
			})
			return errors.Join(err, uncounted)
		}
		return err
	})
}

// Dispatch runs the job in GitHub Actions.
func (s Starter) Dispatch(workflows job.Workflows) flow.EffectHandler {
	return builds(s.Env).Dispatch(workflows, s.prepare)
}

// prepare waits for the build's turn, and for any earlier fix of the same code. Then it begins the build.
func (s Starter) prepare(ctx context.Context, seen *record.Build) error {
	if seen.State == record.BuildCapped {
		return s.expireCapped(ctx, seen)
	}
	queue, err := s.DB.BuildQueue(ctx, seen.Repo)
	if err != nil {
		return err
	}
	if seen.After == "" && slices.Index(queue.Builds, seen.ID) != 0 {
		return &flow.RetryAt{At: s.Now().Add(job.Poll)}
	}
	switch first, err := s.firstUnmerged(ctx, seen); {
	case err != nil:
		return err
	case first != nil:
		return s.standAside(ctx, seen, first)
	case seen.After != "":
		return s.rejoin(ctx, seen)
	case seen.Jobs-seen.Waits >= maxJobs:
		return builds(s.Env).Conclude(ctx, seen, record.BuildFailed, fmt.Sprintf("It was started %d times, and never finished.", maxJobs))
	}
	return s.begin(ctx, seen)
}

// begin checks the finding at the head of its branch, and fixes the build's base and limits.
func (s Starter) begin(ctx context.Context, seen *record.Build) error {
	f, err := record.Get[record.Finding](ctx, s.DB, seen.Finding.ID)
	if err != nil {
		return err
	}
	f.Finding = seen.Finding
	today, release, err := s.AssessAtHead(ctx, s.Code, s.Mask, s.Drift, f)
	if err != nil {
		return err
	}
	defer release()
	fresh, conf, head := today.Finding, today.Config, today.Evidence.Code.Commit()
	switch {
	case today.Standing == flow.Gone:
		return builds(s.Env).Conclude(ctx, seen, record.BuildOutdated, fmt.Sprintf("It is fixed as of commit %.7s, so the build did not go on.", head))
	case seen.Approval.Exact() && len(fresh.Edits) == 0:
		return builds(s.Env).Conclude(ctx, seen, record.BuildFailed, "The fix is not an exact edit in today's code, and this Yes allowed no model.")
	case seen.Approval.Exact() && !finding.SameEdits(fresh.Edits, seen.Finding.Edits):
		return builds(s.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
			b.Finding = fresh // for the owner to see, when the finding waits again
			return builds(s.Env).Move(ctx, tx, b, record.BuildFailed, flow.EditChanged)
		})
	case !seen.Approval.Exact():
		fresh.Edits = nil // the Yes was to an audited fix, and an exact edit would skip the audits
	}
	changes, addsNoTests := "", s.expectsToWithhold(ctx, seen)
	if today.Standing == flow.InDoubt {
		changes = secondpass.Changes(ctx, today.Evidence, today.Before, today.Changed)
	}
	return builds(s.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		if b.Checkpoint == "" { // work already done stays on the commit that it began with
			b.Base, b.Finding, b.Changes, b.LastHeld = head, fresh, changes, f.Commit
		}
		if !b.Approval.Extended {
			b.Approval.Most = repoconfig.Caps{Build: b.Approval.Most}.Lower(conf.Caps).Build
		}
		b.Limits, b.AddsNoTests = limitsOf(b, s.Caps, conf, head), addsNoTests
		return s.holdCap(ctx, tx, b)
	})
}

// expectsToWithhold reports whether a build is headed for a pull request that may not show its finding.
// It only guides the model, so a failure to ask is no reason to stop: the Publisher asks again.
func (s Starter) expectsToWithhold(ctx context.Context, b *record.Build) bool {
	if staysLocal := s.History != nil && !b.Approval.Pull; staysLocal || s.Host == nil {
		return false
	}
	withheld, err := withholds(ctx, s.Host, b)
	return withheld && err == nil
}

// holdCap holds the build's cap, leaving enough for the month's scouts, and lets one job claim it.
func (s Starter) holdCap(ctx context.Context, tx *record.Tx, b *record.Build) error {
	b.Cap, b.Interrupted, b.Reserved = b.Spent, b.Interrupted+b.Reserved, 0
	if want := b.Approval.Most - b.Spent; want > 0 {
		spare, err := s.MonthBudget(ctx, record.Month(s.Now()), s.Caps)
		if err != nil {
			return err
		}
		held := spare.Hold(b.ID, want)
		if held == 0 {
			return builds(s.Env).Move(ctx, tx, b, record.BuildFailed, nothingLeft(spare, want))
		}
		b.Month, b.Cap = spare.Ledger.Month, b.Spent+held
		tx.Put(spare.Ledger)
	}
	b.Job, b.Jobs = record.Job{}, b.Jobs+1
	return builds(s.Env).Move(ctx, tx, b, record.BuildStarting, "")
}
