package fix

import (
	"context"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// AlreadyFixed is the outcome of a job that read its finding again, and found the defect gone.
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
