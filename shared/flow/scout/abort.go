package scout

import (
	"context"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Abort records a run that could not start, and briefs it, so that the failure is on the dashboard and in an email.
// The cause is stable from run to run, as for any incomplete run. It needs only the fields of the brief step.
func (s Scout) Abort(ctx context.Context, order flow.Order, cause string, why error) (briefing.Briefing, error) {
	order.Slot = time.Time{} // the slot is still owed a run
	run, err := s.Start(ctx, order)
	if err != nil {
		return briefing.Briefing{}, err
	}
	reason := briefing.IncompleteReason{Cause: cause, Text: "The run could not start: " + strings.TrimSuffix(escape.Cut(s.Mask.Mask(why.Error()), flow.MaxErrorLength), ".") + "."}
	if run.Step != record.Research || run.Checkpoint != "" { // an earlier run keeps its work, to go on with later
		return s.Briefing(ctx, run.ID)
	}
	_, err = step(ctx, s.Env, run.ID, record.Research, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		b.incomplete(reason)
		return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
			flow.Advance(run, record.Brief)
			return nil
		})
	})
	if err != nil {
		return briefing.Briefing{}, err
	}
	return s.Run(ctx, run.ID)
}
