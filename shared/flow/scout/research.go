package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
)

func (s Scout) research(ctx context.Context, run string) (Outcome, error) {
	return s.modelStep(ctx, run, record.Research, func(*Checkpoint) bool { return true }, (*researchRun).research)
}

func (q *researchRun) research(ctx context.Context) error {
	if err := q.checkDrift(ctx); err != nil {
		return err
	}
	choice, err := q.with.Models(ctx, settings.Research)
	if err != nil {
		return err
	}
	if !q.Planned {
		if err := q.pruneTranscripts(ctx); err != nil {
			q.Notes = append(q.Notes, "Old transcripts could not be deleted: "+err.Error()+".")
		}
		if err := q.plan(ctx, choice); err != nil {
			return err
		}
		if err := q.lintHarness(ctx, choice != nil); err != nil {
			return err
		}
	}
	q.chooseDoubts()
	if len(q.Passes) > 0 && choice == nil {
		return errNoModel
	}
	if err := q.recheck(ctx); err != nil {
		return err
	}
	// The review of changes goes first with part of the money, and comes back for what the topic leaves.
	if len(q.Passes) > 1 {
		if err := q.read(ctx, q.Passes[0], choice, changesShare); err != nil {
			return err
		}
	}
	for _, p := range slices.Backward(q.Passes) {
		if err := q.read(ctx, p, choice, researchShare); err != nil {
			return err
		}
	}
	return nil
}
