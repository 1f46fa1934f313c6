package fix

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// AlreadyFixed is the outcome of a job that checked its finding again, and found the defect gone.
const AlreadyFixed build.Outcome = "already fixed"

// recheck is the first phase of a build whose finding's code has changed. It ends the build if the defect is gone.
// If it cannot tell, the build goes on, and the plan's audits check the finding.
func (w *work) recheck(ctx context.Context, b build.Builder) (err error) {
	if w.Changes == "" || w.Approval.Exact() || w.State.Conversation != nil || len(w.State.Past) > 0 {
		return nil
	}
	judge := secondpass.Judge{
		Evidence: evidence.Checker{Code: b.Base, Mask: w.Mask}, Explorer: repotools.Of(b.Base, w.Mask),
		Harness: harness.New(secondpass.Prompts()...).With(b.Harness.Files()...), Agent: b.Auditor,
	}
	if w.Recheck == nil {
		if settled, err := w.retest(ctx, b, judge.Evidence); settled || err != nil {
			return err
		}
		if w.Recheck, err = judge.BeginRecheck(ctx, w.Finding, w.Changes); err != nil {
			return err
		}
	}
	if err := judge.Run(ctx, w.Recheck); err != nil {
		return err
	}
	switch ruling := w.Recheck.Ruling(); {
	case ruling.Refuted:
		w.State.Outcome, w.State.Why = AlreadyFixed, ruling.Reason
	case ruling.Upheld:
		w.State.Finding, err = judge.Restate(ctx, w.Recheck, w.LastHeld, nil)
	default:
		w.State.Finding, err = judge.Evidence.Follow(ctx, w.Finding, w.LastHeld, nil)
	}
	return err
}

// retest settles a reproduced finding by running its test, which costs nothing, if tests can run here.
func (w *work) retest(ctx context.Context, b build.Builder, today evidence.Checker) (settled bool, err error) {
	if b.Tests == nil || w.Finding.Proof.State != finding.Reproduced {
		return false, nil
	}
	suite, err := b.Tests(ctx)
	if _, unavailable := errors.AsType[*testrun.Unavailable](err); unavailable {
		return false, nil
	} else if err != nil {
		return false, err
	}
	outcome, err := proof.Recheck(ctx, suite, today, w.Finding)
	switch {
	case err != nil:
	case outcome == proof.StillFails:
		w.State.Finding, err = today.Follow(ctx, w.Finding, w.LastHeld, nil)
	case outcome == proof.Passes:
		w.State.Outcome, w.State.Why = AlreadyFixed, "Its test now passes."
	}
	return outcome != proof.CannotTell, err
}
