package evolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

const (
	// MostRuns bounds a pattern's search, the baseline's runs included and the gate's aside.
	MostRuns = 40
	// Batch is how many dev cases each edit meets: as many as let the baseline, every edit and one merger fit.
	Batch = MostRuns / (MostEdits + 2)
	// PruningBatch is larger, since a section may matter to few cases.
	PruningBatch = 10
	// PruningQueries is how many removals may meet the gate.
	PruningQueries = 3
)

// Rule is what the gate asks of a change.
type Rule struct {
	Pruning bool `json:"diet,omitempty"`
	// Margin is the owner's, for the diet. Own names the pattern's own cases.
	Margin float64  `json:"margin,omitempty"`
	Own    []string `json:"own,omitempty"`
}

// Trial is how a change did on the dev cases, or why it never met them.
type Trial struct {
	Edits   []Edit `json:"edits"`
	Refused string `json:"refused,omitempty"`
	// Gain is in points, and Cost is a share of the baseline's.
	Gain float64 `json:"gain"`
	Cost float64 `json:"cost"`

	files []harness.File
	cases []gate.Case
}

// Result is what a search found. Edits and Scores are those of the last change to meet the gate, if any did.
type Result struct {
	Trials []Trial     `json:"trials,omitempty"`
	Runs   int         `json:"runs"`
	Edits  []Edit      `json:"edits,omitempty"`
	Scores []gate.Case `json:"scores,omitempty"`
}

// Search tries edits on a batch of dev cases, and takes the best to the gate.
type Search struct {
	Screen
	Rule
	Scorer       score.Scorer
	Dev, Heldout []score.Case
	// Repeats is how often the gate runs each case, and Queries how many changes it may judge.
	Repeats, Queries int
	// Query records the nth query of the held-out cases, before it is run.
	Query func(ctx context.Context, n int) error
}

// Run returns what it has found so far along with any error.
func (s Search) Run(ctx context.Context, edits []Edit) (r Result, err error) {
	winners, err := s.tryAll(ctx, edits, &r)
	if err != nil {
		return r, err
	}
	var baseline []score.Run
	for n, best := range winners[:min(len(winners), s.Queries)] {
		if err := s.Query(ctx, n+1); err != nil {
			return r, err
		}
		if baseline == nil {
			if baseline, err = s.baseline(ctx, s.Heldout, s.Repeats); err != nil {
				return r, err
			}
		}
		runs, err := s.Scorer.Score(ctx, best.files, s.Heldout, s.Repeats)
		if err != nil {
			return r, err
		}
		r.Edits, r.Scores = best.Edits, slices.Concat(best.cases, gate.Pair(score.Heldout, baseline, runs))
		if s.Judge(r.Scores).Admit {
			break
		}
	}
	return r, nil
}

// baseline refuses runs of which many broke. Beside those any change loses nothing, and one that does less is cheaper.
func (s Search) baseline(ctx context.Context, cases []score.Case, repeats int) ([]score.Run, error) {
	runs, err := s.Scorer.Score(ctx, s.Incumbent, cases, repeats)
	broken := slices.DeleteFunc(slices.Clone(runs), func(r score.Run) bool { return r.Error == "" })
	if err == nil && 2*len(broken) > len(runs) {
		err = fmt.Errorf("%d of %d runs broke with the harness as it stands, so nothing can be measured: %s", len(broken), len(runs), broken[0].Error)
	}
	return runs, err
}

// tryAll returns the winners, best first.
func (s Search) tryAll(ctx context.Context, edits []Edit, r *Result) (winners []Trial, err error) {
	if len(edits) == 0 {
		return nil, nil
	}
	baseline, err := s.baseline(ctx, s.Dev, 1)
	r.Runs += len(baseline)
	try := func(edits ...Edit) {
		if err != nil || (!s.Pruning && r.Runs+len(s.Dev) > MostRuns) {
			return
		}
		var t Trial
		if t, err = s.try(ctx, baseline, edits); err == nil {
			r.Trials, r.Runs = append(r.Trials, t), r.Runs+len(t.cases)
		}
		if err == nil && s.wins(t) {
			winners = append(winners, t)
			slices.SortStableFunc(winners, func(a, b Trial) int { return cmp.Or(cmp.Compare(b.Gain, a.Gain), cmp.Compare(a.Cost, b.Cost)) })
		}
	}
	for _, e := range edits {
		try(e)
	}
	if i := slices.IndexFunc(winners, func(t Trial) bool { return t.Edits[0].Path != winners[0].Edits[0].Path }); i > 0 {
		try(winners[0].Edits[0], winners[i].Edits[0])
	}
	return winners, err
}

func (s Search) try(ctx context.Context, baseline []score.Run, edits []Edit) (Trial, error) {
	files, refusal := s.Check(edits...)
	if refusal != nil {
		return Trial{Edits: edits, Refused: refusal.Error()}, nil //nolint:nilerr // the refusal is the answer
	}
	runs, err := s.Scorer.Score(ctx, files, s.Dev, 1)
	t := Trial{Edits: edits, Cost: 1, files: files, cases: gate.Pair(score.Tune, baseline, runs)}
	t.Gain = gate.Judge(t.cases, gate.Options{}).Gain
	if ratio, _ := gate.Cheaper(t.cases); ratio != nil {
		t.Cost = ratio.Mean
	}
	return t, err
}

// wins spares the held-out cases a change that shows nothing. Only one that takes text away may win on cost alone.
func (s Search) wins(t Trial) bool {
	return t.Refused == "" && (t.Gain > 0 || (t.Gain == 0 && t.Cost < 1 && size(t.files) < size(s.Incumbent)))
}

func size(files []harness.File) (bytes int) {
	for _, f := range files {
		bytes += len(f.Text)
	}
	return bytes
}

// Verdict is the gate's report, with Admit and Reason as evolution's further conditions leave them.
type Verdict struct {
	gate.Report
	// OwnChange is in points, over the pattern's OwnCases that are held out.
	OwnCases  int
	OwnChange float64
}

// Judge passes a pattern's change only if it is better or equivalent, and either helps the pattern's own
// cases or is equivalent and cheaper. It passes the diet's only if that is cheaper at no real loss.
func (r Rule) Judge(scores []gate.Case) Verdict {
	if r.Pruning {
		v := Verdict{Report: gate.Judge(scores, gate.Options{Margin: r.Margin})}
		if v.Admit && !v.Cheaper {
			v.Admit, v.Reason = false, "it is not shown to be cheaper"
		}
		return v
	}
	var own []float64
	for _, c := range scores {
		if c.Split == score.Heldout && slices.Contains(r.Own, c.Name) {
			own = append(own, stats.Mean(c.Candidate)-stats.Mean(c.Baseline))
		}
	}
	v := Verdict{Report: gate.Judge(scores, gate.Options{}), OwnCases: len(own), OwnChange: 100 * stats.Mean(own)}
	helps, equivalent := v.OwnChange > stats.Tiny, v.Verdict == gate.Equivalent
	switch {
	case len(v.Slipped) > 0:
	case v.Verdict != gate.Better && !equivalent:
		if v.Admit {
			v.Admit, v.Reason = false, fmt.Sprintf("it is %s on %d held-out cases, with a change of %+.1f points (p = %.2g, needed %g); more answers bring more cases",
				v.Verdict, v.Heldout, v.Change, v.P, gate.Level)
		}
	case equivalent && helps:
		v.Admit, v.Reason = true, fmt.Sprintf("it is equivalent overall, and gains %.1f points on the pattern's own held-out cases", v.OwnChange)
	case !helps && (!equivalent || !v.Cheaper):
		v.Admit, v.Reason = false, "the pattern's own held-out cases do not improve"
	}
	return v
}
