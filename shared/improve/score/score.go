// Package score defines what a scorer and a search exchange: cases, runs and their traces.
package score

import (
	"context"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
)

// Split says what a case may be used for.
type Split string

// The splits.
const (
	Tune    Split = "tune"    // proposers may see these, and how they went
	Heldout Split = "heldout" // only the gate sees these
	Test    Split = "test"    // scored once, when a search is over
)

// Case is one problem of a suite.
type Case struct {
	ID    string `json:"id"`
	Split Split  `json:"split"`
	// Text is what a candidate must not copy. So is Solution, which no proposer is shown.
	Text     string `json:"text"`
	Solution string `json:"-"`
}

// Run is one attempt at one case.
type Run struct {
	Case    string  `json:"case"`
	Repeat  int     `json:"repeat"`
	Quality float64 `json:"quality"` // from 0 to 1
	// Cost is what a search tries to lower, in a unit of the suite's choosing. Spent is what the run was billed.
	Cost  float64      `json:"cost"`
	Spent money.Amount `json:"spent,omitempty"`
	// Measures are parts of quality, such as precision, each from 0 to 1 where more is better.
	Measures map[string]float64 `json:"measures,omitempty"`
	Habits   Habits             `json:"habits,omitempty"`
	Trace    []Step             `json:"trace,omitempty"`
	// Error says why the attempt broke. Its quality still counts.
	Error string `json:"error,omitempty"`
}

// Habits says, for each working habit that applied to a run, whether it was kept.
type Habits map[string]bool

// Step is one thing that happened in a run, unabridged.
type Step struct {
	Actor  string `json:"actor"` // a stage, a tool or a judge
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"` // the step itself reported an error
}

// Scorer measures harnesses. It is safe for concurrent use.
type Scorer interface {
	Cases() []Case
	// Incumbent is the current version of the files that a search may change.
	Incumbent() []harness.File
	// Score runs each case repeats times, with candidate in place of the incumbent. It identifies a case by its ID alone,
	// since cases move between splits. At the dollar cap it returns budget.ErrExceeded.
	Score(ctx context.Context, candidate []harness.File, cases []Case, repeats int) ([]Run, error)
}

// Updatable is a Scorer that runs a program which may be updated while a search waits to resume.
type Updatable interface {
	// Program changes when runs made before can no longer be compared with new ones.
	Program() string
}

// Prober is a Scorer that can tell a fault of its own from a candidate's.
type Prober interface {
	// Probe runs the incumbent once on a case, without using any cache.
	Probe(ctx context.Context, c Case) error
}

// Ranker is a Scorer for work that has no reference answer. Its Score is the share of debates won against the incumbent.
type Ranker interface {
	Scorer
	// Rank has the candidates' outputs meet in judged debates.
	Rank(ctx context.Context, candidates [][]harness.File, cases []Case) (Standings, error)
}

// Standings is the outcome of a tournament.
type Standings struct {
	Elo     []float64 `json:"elo"` // in the order of the candidates
	Debates []Debate  `json:"debates"`
}

// Debate is one debate between two candidates, which are identified by their index in the tournament.
type Debate struct {
	Case    string `json:"case"`
	Between [2]int `json:"between"`
	Trace   []Step `json:"trace"`
}

// Only returns the cases of one split.
func Only(split Split, cases []Case) []Case {
	var kept []Case
	for _, c := range cases {
		if c.Split == split {
			kept = append(kept, c)
		}
	}
	return kept
}
