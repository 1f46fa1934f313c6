package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/saturday/saturday/shared/gate"
	"github.com/saturday/saturday/shared/harness"
	"github.com/saturday/saturday/shared/trial"
)

// Result is how the incumbent, and perhaps a candidate, did on one split.
type Result struct {
	Split     trial.Split    `json:"split"`
	Baseline  trial.Summary  `json:"baseline"`
	Candidate *trial.Summary `json:"candidate,omitempty"`
	// Broken counts the runs that did not finish.
	Broken int `json:"broken"`

	BaselineRuns  []trial.Run `json:"-"`
	CandidateRuns []trial.Run `json:"-"`
}

// Measure scores the incumbent on one split, and then the candidate unless it is nil.
func (s *Suite) Measure(ctx context.Context, split trial.Split, candidate []harness.File, repeats int) (Result, error) {
	r, cases := Result{Split: split}, trial.Only(split, s.cases)
	var err error
	if r.BaselineRuns, err = s.Score(ctx, nil, cases, repeats); err != nil {
		return r, err
	}
	r.Baseline = trial.Summarise(r.BaselineRuns)
	if candidate != nil {
		if r.CandidateRuns, err = s.Score(ctx, candidate, cases, repeats); err != nil {
			return r, err
		}
		r.Candidate = new(trial.Summarise(r.CandidateRuns))
	}
	for _, run := range slices.Concat(r.BaselineRuns, r.CandidateRuns) {
		if run.Error != "" {
			r.Broken++
		}
	}
	return r, nil
}

// WriteScores writes the lines that the gate reads. The test split is no business of the gate's, and is left out.
func WriteScores(out io.Writer, results []Result) error {
	type line struct {
		Case          string      `json:"case"`
		Split         trial.Split `json:"split"`
		Baseline      []float64   `json:"baseline"`
		Candidate     []float64   `json:"candidate"`
		BaselineCost  []float64   `json:"baseline_cost"`
		CandidateCost []float64   `json:"candidate_cost"`
	}
	for _, r := range results {
		if r.Split == trial.Test {
			continue
		}
		for _, c := range gate.Pair(r.Split, r.BaselineRuns, r.CandidateRuns) {
			if err := json.NewEncoder(out).Encode(line{c.Name, c.Split, c.Baseline, c.Candidate, c.BaselineCost, c.CandidateCost}); err != nil {
				return fmt.Errorf("writing the scores: %w", err)
			}
		}
	}
	return nil
}
