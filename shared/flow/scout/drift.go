package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
)

const (
	maxDoubts  = 5    // that one run gives to the second pass
	maxDoubted = 1000 // that a repository remembers
)

func (q *researchRun) checkDrift(ctx context.Context) error {
	if q.Drift != nil || q.run.Digests || q.Skips(topic.Drift) {
		return nil
	}
	q.report(flow.Progress{Doing: "drift: checking the docs against the code"})
	stored, err := earlier(ctx, q.Env, q.run)
	if err != nil {
		return err
	}
	query := drift.Query{Code: q.Code, History: q.checker.History, Ignore: q.Config.Ignore, Within: q.run.Aim.Filter()}
	for _, f := range stored {
		if f.Key != "" {
			query.Known = append(query.Known, f.Finding)
		}
	}
	inBase, err := q.driftInBase(ctx, query)
	if err != nil {
		return err
	}
	query.Known = append(query.Known, inBase...)
	result, err := q.with.Drift.Check(ctx, query)
	if err != nil {
		return err
	}
	unwanted := func(f finding.Finding) bool {
		return !slices.ContainsFunc(f.Paths(), query.Within) || slices.ContainsFunc(inBase, func(old finding.Finding) bool { return old.Key == f.Key })
	}
	result.Findings, result.Doubts = slices.DeleteFunc(result.Findings, unwanted), slices.DeleteFunc(result.Doubts, unwanted)
	q.Drift = &result
	return nil
}

// driftInBase lists what was already broken in the commit that a branch under review started from.
func (q *researchRun) driftInBase(ctx context.Context, query drift.Query) ([]finding.Finding, error) {
	if query.Code = q.before(ctx, q.run.Aim.Base); query.Code == nil {
		return nil, nil
	}
	query.History = q.with.Code.OpenHistory(ctx, q.repo, query.Code.Commit())
	result, err := q.with.Drift.Check(ctx, query)
	return slices.Concat(result.Findings, result.Doubts), err
}

// chooseDoubts keeps the first few doubts that no second pass has had. A run that does not use a model anyway keeps none.
func (q *researchRun) chooseDoubts() {
	if q.Drift == nil {
		return
	}
	doubts := slices.DeleteFunc(q.Drift.Doubts, func(f finding.Finding) bool {
		return len(q.Passes) == 0 || slices.Contains(q.repo.Doubted, doubtID(f))
	})
	q.Drift.Doubts = doubts[:min(len(doubts), maxDoubts)]
}

// doubts lists the run's claims that come from drift, and not from a model.
func (w *Checkpoint) doubts() []finding.Finding {
	if w.Drift == nil {
		return nil
	}
	return w.Drift.Doubts
}

// noteDoubts records the run's doubts as dealt with. Any that the second pass did not reach are carried over like other claims.
func (w *Checkpoint) noteDoubts(repo *record.Repo) {
	for _, f := range w.doubts() {
		repo.Doubted = append(repo.Doubted, doubtID(f))
	}
	repo.Doubted = repo.Doubted[max(len(repo.Doubted)-maxDoubted, 0):]
}

// doubtID is short, and holds none of the repository's text.
func doubtID(f finding.Finding) string { return record.NewID("", f.Key) }
