package eval

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
)

// Result is how the incumbent, and perhaps a candidate, did on one split.
type Result struct {
	Split     score.Split    `json:"split"`
	Baseline  score.Summary  `json:"baseline"`
	Candidate *score.Summary `json:"candidate,omitempty"`
	// Broken counts the runs that did not finish.
	Broken int `json:"broken"`

	BaselineRuns  []score.Run `json:"-"`
	CandidateRuns []score.Run `json:"-"`
}

// Measure scores the incumbent on one split, and then the candidate unless it is nil.
func (s *Suite) Measure(ctx context.Context, split score.Split, candidate []harness.File, repeats int) (Result, error) {
	r, cases := Result{Split: split}, score.Only(split, s.cases)
	var err error
	if r.BaselineRuns, err = s.Score(ctx, nil, cases, repeats); err != nil {
		return r, err
	}
	r.Baseline = score.Summarise(r.BaselineRuns)
	if candidate != nil {
		if r.CandidateRuns, err = s.Score(ctx, candidate, cases, repeats); err != nil {
			return r, err
		}
		r.Candidate = new(score.Summarise(r.CandidateRuns))
	}
	for _, run := range slices.Concat(r.BaselineRuns, r.CandidateRuns) {
		if run.Error != "" {
			r.Broken++
		}
	}
	return r, nil
}

// Paired returns the results as the gate's input. The gate never sees the test split.
func Paired(results []Result) (cases []gate.Case) {
	for _, r := range results {
		if r.Split != score.Test {
			cases = append(cases, gate.Pair(r.Split, r.BaselineRuns, r.CandidateRuns)...)
		}
	}
	return cases
}
