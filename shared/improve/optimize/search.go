// Package optimize searches for a better harness, after Meta-Harness (arXiv 2603.28052). It scores the incumbent and checks that
// the scorer depends on the harness at all. Each round then collects proposals, screens them, scores them on the tune
// cases and updates a quality/cost frontier. After the last round the leader goes to the gate, and the frontier is
// scored on the test split. A proposer receives only a Brief, which is built from tune runs alone.
package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/holdout"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/improve/stats"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
)

// Goal says whether a search optimises for quality or for cost.
type Goal string

// The goals.
const (
	Quality Goal = "quality" // the best, and then the cheapest
	Cost    Goal = "cost"    // the cheapest that holds the incumbent's quality
)

// Options shape a search. With the suite and the proposer's name, they identify it.
type Options struct {
	Goal      Goal `json:"goal"`
	Rounds    int  `json:"rounds"`
	K         int  `json:"k"` // proposals a round
	Repeats   int  `json:"repeats"`
	TuneCases int  `json:"tune_cases"` // the most to run; the rest stay fresh for a rotation
	// Floor is the least quality on a candidate's worst case. Nil means gate.Delta under the incumbent's worst.
	Floor  *float64     `json:"floor,omitempty"`
	Growth int          `json:"growth,omitempty"` // see edit.Screen
	Gate   gate.Options `json:"gate"`
	// Task tells proposers what the harness is for, and Folders are where they may add files.
	Task    string   `json:"task,omitempty"`
	Folders []string `json:"folders,omitempty"`
}

// Search is one search of one suite.
type Search struct {
	Options
	Suite string
	// Models names those that the scores depend on. A change to it starts a new search.
	Models string
	// Version is the scorer's. A change only draws a warning, since a scorer may keep a log among its own files.
	Version  string
	Scorer   score.Scorer
	Proposer Proposer
	// Degenerate is a harness that should score badly. Nil means the incumbent, emptied.
	Degenerate []harness.File
	// Analyst attributes failures to steps. Without one, the scorer's own marks are used.
	Analyst *budget.Model
	// Budget must be unused, and must be the one that the scorer and the models draw on.
	Budget *budget.Shared
	// Headroom is what the scorer reserves for one run. The last run needs that much room beyond its real cost.
	Headroom money.Amount
	DB       *record.DB
	Blobs    blob.Store
	// Again starts afresh if this search has been run before.
	Again bool
	// Allow is called before each stage and round. An error, such as a kill switch, interrupts the search.
	Allow func(context.Context) error
	// Log receives progress, one line at a time.
	Log func(line string)
}

// ID depends only on the search's inputs, so running the same command again finds the saved state.
func (s Search) ID() string {
	return identify(s.Options, s.Suite+s.Models, s.Proposer.Name(), harness.New(s.Scorer.Incumbent()...).Hash(), s.Scorer.Cases())
}

// session is a search under way.
type session struct {
	Search
	*State
	journal *search.Journal
	mu      sync.Mutex // guards State while a round's proposals run
}

// Run runs the search until it ends or is interrupted, and returns its state. Calling it again resumes.
func (s Search) Run(ctx context.Context) (*State, error) {
	run, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	for _, stage := range []func(context.Context) error{run.scoreIncumbent, run.checkScorerUsesHarness, run.rounds, run.checkQualityMoved, run.judge, run.test} {
		if err = s.Allow(ctx); err == nil {
			err = stage(ctx)
		}
		if err = errors.Join(err, run.save(ctx)); err != nil {
			break
		}
	}
	return run.State, err
}

func (s *session) usage() holdout.Usage { return holdout.Usage{DB: s.DB, Cases: s.Scorer.Cases()} }

func (s *session) scoreIncumbent(ctx context.Context) error {
	if len(s.Candidates) > 0 {
		return nil
	}
	splits, err := s.usage().Assign(ctx, s.TuneCases)
	if err != nil {
		return err
	}
	if len(splits.Tune) == 0 {
		return errors.New("the suite has no tune cases; add some under cases/tune")
	}
	s.Tune, s.Reserved = splits.Tune, Reserved{Heldout: len(splits.Heldout), Test: len(splits.Test)}
	s.Log(s.describeSplits(splits))
	incumbent := &Candidate{Name: "incumbent", Files: harness.New(s.Scorer.Incumbent()...).Files()}
	runs, err := s.scoreIfAffordable(ctx, incumbent.Files)
	if err != nil {
		return fmt.Errorf("scoring the incumbent: %w", err)
	}
	incumbent.setRuns(runs, s.Goal)
	s.Candidates, s.QualityFloor = []*Candidate{incumbent}, max(incumbent.Tune.Worst-gate.Delta/100, 0)
	if s.Floor != nil {
		s.QualityFloor = *s.Floor
	}
	s.Log("incumbent: " + incumbent.Outcome())
	return nil
}

// scoreIfAffordable scores a few cases first and estimates the cost of the whole search from them. If the cap cannot pay
// for one round, it stops before spending the rest.
func (s *session) scoreIfAffordable(ctx context.Context, files []harness.File) ([]score.Run, error) {
	const few = 4
	if s.Headroom == 0 || len(s.Tune) <= few {
		return s.runner().Baseline(ctx, files, s.Tune, s.Repeats)
	}
	runs, err := s.runner().Baseline(ctx, files, s.Tune[:few], s.Repeats)
	if err != nil {
		return nil, err
	}
	cases := (1+s.K)*len(s.Tune) - few + 2*(s.Reserved.Heldout+s.Reserved.Test)
	if need := spentOn(runs)*money.Amount(cases)/few + s.Headroom; need > s.Budget.Left() {
		s.Log(fmt.Sprintf("Estimated from %d cases, one round, the gate and the test split would cost about %s more.", few, need))
		return nil, budget.ErrExceeded
	}
	rest, err := s.runner().Baseline(ctx, files, s.Tune[few:], s.Repeats)
	return append(runs, rest...), err
}

func (s *session) describeSplits(splits holdout.Splits) string {
	counts := fmt.Sprintf("%d tune, %d held-out and %d test cases; the held-out set has %d queries left. ",
		len(splits.Tune), len(splits.Heldout), len(splits.Test), splits.Left)
	says, least := counts+gate.Reach(len(splits.Heldout), s.Repeats), 100*stats.Unseen(len(splits.Heldout))
	if s.Goal == Cost && len(splits.Heldout) >= gate.Fewest && least >= cmp.Or(s.Gate.Margin, gate.Delta) {
		says += fmt.Sprintf("\nSo a saving alone cannot be admitted: that takes more held-out cases, or --margin %.0f or wider.", math.Floor(least)+1)
	}
	return says
}

// runner has no journal: the state keeps each candidate's tune runs, along with the traces that proposers need.
func (s *session) runner() search.Runner {
	return search.Runner{Scorer: s.Scorer, StopEarly: s.Headroom > 0}
}

// stopsSearch returns err if it should stop the search, and nil if only this candidate is at fault. It probes the
// scorer, because a broken scorer would otherwise fail every candidate and look like a search that found nothing.
func (s *session) stopsSearch(ctx context.Context, err error) error {
	if _, outage := errors.AsType[*model.Error](err); err == nil || outage || ctx.Err() != nil || errors.Is(err, budget.ErrExceeded) {
		return err
	}
	if prober, ok := s.Scorer.(score.Prober); ok {
		if err := prober.Probe(ctx, s.Tune[0]); err != nil {
			return fmt.Errorf("scoring the incumbent: %w", err)
		}
	}
	return nil
}

// price estimates the dollars for scoring one harness on some cases, from what the incumbent cost.
func (s *session) price(cases int) money.Amount {
	return spentOn(s.Incumbent().Runs) * money.Amount(cases) / money.Amount(len(s.Tune))
}

func spentOn(runs []score.Run) (spent money.Amount) {
	for _, r := range runs {
		spent += r.Spent
	}
	return spent
}

// MostRuns counts the runs of so many rounds in which no candidate is dropped, with the gate, and the test split for the
// incumbent and the leader.
func (s Search) MostRuns(rounds int) int {
	count := func(split score.Split) int { return len(score.Only(split, s.Scorer.Cases())) }
	return s.Repeats * ((2+rounds*s.K)*min(count(score.Tune), s.TuneCases) + 2*count(score.Heldout) + 2*count(score.Test))
}
