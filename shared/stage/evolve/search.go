package evolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/improve/stats"
)

const (
	// MostRuns is the most dev runs in a pattern's search, including the baseline's.
	MostRuns = 40
	// Batch is how many dev cases each edit is scored on. It lets the baseline, every edit and one combination fit in
	// MostRuns.
	Batch = MostRuns / (MostEdits + 2)
	// PruningBatch is larger, since a section may matter to few cases.
	PruningBatch = 10
	// PruningQueries is how many removals may be tested on the held-out cases.
	PruningQueries = 3
)

// Rule is what a change must show to be admitted.
type Rule struct {
	Pruning bool `json:"diet,omitempty"`
	// Margin is the loss in points that pruning may risk. Own lists the ids of the pattern's own cases.
	Margin float64  `json:"margin,omitempty"`
	Own    []string `json:"own,omitempty"`
}

// DevCases is how many dev cases each change is scored on.
func (r Rule) DevCases() int {
	if r.Pruning {
		return PruningBatch
	}
	return Batch
}

// Concerns reports whether a case can show what the change is for: one of the pattern's own, or any when pruning.
func (r Rule) Concerns(id string) bool { return r.Pruning || slices.Contains(r.Own, id) }

// Trial is how a change did on the dev cases, or why it was not scored.
type Trial struct {
	Edits   []edit.Edit `json:"edits"`
	Refused string      `json:"refused,omitempty"`
	// Gain is in points, and Cost is a share of the baseline's.
	Gain float64 `json:"gain"`
	Cost float64 `json:"cost"`

	files []harness.File
	cases []gate.Case
}

// Result is what a search found. Edits and Scores belong to the last change that was tested on held-out cases, if any.
type Result struct {
	Trials []Trial     `json:"trials,omitempty"`
	Runs   int         `json:"runs"`
	Edits  []edit.Edit `json:"edits,omitempty"`
	Scores []gate.Case `json:"scores,omitempty"`
	// StoppedShortOf is how many held-out cases there were, if that test was hopeless and did not run them all.
	StoppedShortOf int `json:"stopped_short_of,omitempty"`
}

// Search tries edits on a batch of dev cases, and takes the best to the gate.
type Search struct {
	Screen
	Rule
	Runner       search.Runner
	Dev, Heldout []score.Case
	// Repeats is how often the gate runs each case, and Queries how many changes it may judge.
	Repeats, Queries int
	// Query records the nth query of the held-out cases, before it is run.
	Query func(ctx context.Context, n int) error
}

// Run tries each edit alone, then the best two together if they are in different files. It takes the winners
// to the gate, best first, until one is admitted. With an error it returns what it had found so far.
func (s Search) Run(ctx context.Context, edits []edit.Edit) (r Result, err error) {
	if len(edits) == 0 {
		return r, nil
	}
	s.Runner.RefuseBroken, s.Runner.StopEarly = true, true
	baseline, err := s.Runner.Baseline(ctx, s.Incumbent, s.Dev, 1)
	if r.Runs = len(baseline); err != nil {
		return r, err
	}
	if err := s.round(ctx, &r, baseline, slices.Collect(slices.Chunk(edits, 1))...); err != nil {
		return r, err
	}
	best := s.winners(r.Trials)
	if i := slices.IndexFunc(best, func(t Trial) bool { return t.Edits[0].Path != best[0].Edits[0].Path }); i > 0 {
		if err := s.round(ctx, &r, baseline, slices.Concat(best[0].Edits, best[i].Edits)); err != nil {
			return r, err
		}
		best = s.winners(r.Trials)
	}
	for n, t := range best[:min(len(best), s.Queries)] {
		if err := s.Query(ctx, n+1); err != nil {
			return r, err
		}
		heldout, err := s.Runner.Heldout(ctx, s.Incumbent, t.files, s.Heldout, s.Repeats, s.stopping())
		if err != nil {
			return r, err
		}
		if r.Edits, r.Scores, r.StoppedShortOf = t.Edits, slices.Concat(t.cases, heldout), 0; len(heldout) < len(s.Heldout) {
			r.StoppedShortOf = len(s.Heldout)
		}
		if s.Decide(r).Admit {
			break
		}
	}
	return r, nil
}

// stopping tells gate.Hopeless whether a change can pass without a gain: as a removal, or as equivalent.
func (s Search) stopping() gate.Options {
	if s.Pruning || 100*stats.Unseen(len(s.Heldout)) < gate.Delta {
		return gate.Options{Margin: cmp.Or(s.Margin, gate.Delta)}
	}
	return gate.Options{}
}

// round screens the changes, scores on the dev cases as many as MostRuns allows, and adds their trials to r.
func (s Search) round(ctx context.Context, r *Result, baseline []score.Run, changes ...[]edit.Edit) error {
	var passed [][]edit.Edit
	var files [][]harness.File
	for _, edits := range changes {
		if !s.Pruning && r.Runs+(len(passed)+1)*len(s.Dev) > MostRuns {
			break
		}
		if changed, refusal := s.Check(edits...); refusal != nil {
			r.Trials = append(r.Trials, Trial{Edits: edits, Refused: refusal.Error()})
		} else {
			passed, files = append(passed, edits), append(files, changed)
		}
	}
	trials := make([]Trial, len(passed))
	err := s.Runner.Round(ctx, files, search.Bar{Cases: s.Dev, Repeats: 1, Runs: baseline}, func(i int, runs []score.Run, err error) error {
		cases := gate.Pair(score.Tune, baseline, runs)
		trials[i] = Trial{Edits: passed[i], Gain: gate.Judge(cases, gate.Options{}).Gain, Cost: 1, files: files[i], cases: cases}
		if ratio, _ := gate.Cheaper(cases); ratio != nil {
			trials[i].Cost = ratio.Mean
		}
		return err
	})
	for _, t := range trials {
		if len(t.cases) > 0 {
			r.Trials, r.Runs = append(r.Trials, t), r.Runs+len(t.cases)
		}
	}
	return err
}

// winners returns the trials that are worth a held-out query, best first. A change must gain on the dev cases,
// or else remove text and be cheaper at the same quality.
func (s Search) winners(trials []Trial) []Trial {
	var won []Trial
	for _, t := range trials {
		if t.Refused == "" && (t.Gain > 0 || (t.Gain == 0 && t.Cost < 1 && size(t.files) < size(s.Incumbent))) {
			won = append(won, t)
		}
	}
	slices.SortStableFunc(won, func(a, b Trial) int { return cmp.Or(cmp.Compare(b.Gain, a.Gain), cmp.Compare(a.Cost, b.Cost)) })
	return won
}

func size(files []harness.File) (bytes int) {
	for _, f := range files {
		bytes += len(f.Text)
	}
	return bytes
}

// Verdict is the gate's report, with Admit and Reason adjusted by the Rule.
type Verdict struct {
	gate.Report
	// OwnChange is in points, over the pattern's OwnCases that are held out.
	OwnCases  int
	OwnChange float64
}

// Decide judges a search's result. It refuses one whose held-out test was stopped.
func (r Rule) Decide(result Result) Verdict {
	v := r.Judge(result.Scores)
	if result.StoppedShortOf > 0 {
		v.Report = v.StoppedEarly(result.StoppedShortOf)
	}
	return v
}

// Judge admits a pattern's change only if it is better or equivalent, and either helps the pattern's own cases or is
// equivalent and cheaper. It admits a removal only if it is cheaper and loses less than the margin.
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
			v.Admit, v.Reason = false, fmt.Sprintf("it is %s on %d held-out cases, with a change of %+.1f points (p = %.2g, needed %g); more answers and commits bring more cases",
				v.Verdict, v.Heldout, v.Change, v.P, gate.Level)
		}
	case equivalent && helps:
		v.Admit, v.Reason = true, fmt.Sprintf("it is equivalent overall, and gains %.1f points on the pattern's own held-out cases", v.OwnChange)
	case !helps && (!equivalent || !v.Cheaper):
		v.Admit, v.Reason = false, "the pattern's own held-out cases do not improve"
	}
	return v
}
