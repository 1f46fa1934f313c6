package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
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
		if err := q.plan(ctx, choice); err != nil {
			return err
		}
		if err := q.lintHarness(ctx, choice != nil); err != nil {
			return err
		}
	}
	if len(q.Passes) > 0 && choice == nil {
		return errNoModel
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

func (q *researchRun) checkDrift(ctx context.Context) error {
	if q.Drift != nil || q.run.Digests || q.Skips(topic.Drift) {
		return nil
	}
	q.report(flow.Progress{Doing: "drift: checking the docs against the code"})
	found, documents, err := q.with.Drift.Check(ctx, q.Code, q.Config.Ignore)
	if err != nil {
		return err
	}
	var old []finding.Finding
	if base := q.before(ctx, q.run.Aim.Base); base != nil {
		if old, _, err = q.with.Drift.Check(ctx, base, q.Config.Ignore); err != nil {
			return err
		}
	}
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		return !slices.ContainsFunc(f.Paths(), q.run.Aim.Includes) || slices.ContainsFunc(old, func(o finding.Finding) bool { return o.Key == f.Key })
	})
	q.Drift = &flow.DriftResult{Documents: documents, Findings: found}
	return nil
}
