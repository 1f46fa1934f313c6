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
	"slices"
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
	// FixedRepeats and FixedTune are set if the owner chose those numbers, which are then never lowered to fit the cap.
	FixedRepeats bool `json:"fixed_repeats,omitempty"`
	FixedTune    bool `json:"fixed_tune,omitempty"`
	// Floor is the least quality on a candidate's worst case. Nil means gate.Delta under the incumbent's worst.
	Floor  *float64     `json:"floor,omitempty"`
	Growth int          `json:"growth,omitempty"` // see edit.Screen
	Gate   gate.Options `json:"gate"`
	// Task tells proposers what the harness is for, and Folders are where they may add and delete files.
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
	// RunsHarness is set for a scorer that is known to run the candidate, as Saturday's own do. It is then not checked:
	// on a few noisy cases, the check would often refuse a sound suite.
	RunsHarness bool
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

func (s Search) usage() holdout.Usage { return holdout.Usage{DB: s.DB, Cases: s.Scorer.Cases()} }

func (s *session) scoreIncumbent(ctx context.Context) error {
	if len(s.Candidates) > 0 {
		return nil
	}
	incumbent := &Candidate{Name: "incumbent", Files: harness.New(s.Scorer.Incumbent()...).Files()}
	size, runs, err := s.chooseSize(ctx, incumbent.Files)
	if err != nil {
		return err
	}
	splits, err := s.usage().Assign(ctx, size.Tune)
	if err != nil {
		return err
	}
	s.Tune, s.Reserved, s.Reduced = splits.Tune, Reserved{Heldout: size.Heldout, Test: size.Test}, size.Reduced
	s.Repeats, s.Plan.Repeats = size.Repeats, size.Repeats
	s.Log(s.describeSize(size, splits.Left))
	if s.Repeats > 1 {
		runs = nil // the suite's cache keeps them
	}
	scored := score.ByCase(runs)
	rest, err := s.runner().Baseline(ctx, incumbent.Files, slices.DeleteFunc(slices.Clone(s.Tune), func(c score.Case) bool { return scored[c.ID] != nil }), s.Repeats)
	if err != nil {
		return fmt.Errorf("scoring the incumbent: %w", err)
	}
	incumbent.setRuns(append(runs, rest...), s.Goal)
	s.Candidates, s.QualityFloor = []*Candidate{incumbent}, max(incumbent.Tune.Worst-gate.Delta/100, 0)
	if s.Floor != nil {
		s.QualityFloor = *s.Floor
	}
	s.Log("incumbent: " + incumbent.Outcome())
	return nil
}

// chooseSize runs a paid suite's incumbent once on a few cases, and fits the search to its cap from what they cost. If
// even the smallest search does not fit, it stops before spending more.
func (s *session) chooseSize(ctx context.Context, incumbent []harness.File) (Quote, []score.Run, error) {
	const few = 4
	splits, err := s.usage().Peek(ctx)
	funds := s.Budget.Left()
	switch {
	case err != nil:
		return Quote{}, nil, err
	case len(splits.Tune) == 0:
		return Quote{}, nil, errors.New("the suite has no tune cases; add some under cases/tune")
	case s.Headroom == 0:
		return s.fit(splits, 0, funds), nil, nil
	}
	sample, err := s.usage().Assign(ctx, min(few, s.TuneCases))
	if err != nil {
		return Quote{}, nil, err
	}
	runs, err := s.runner().Baseline(ctx, incumbent, sample.Tune, 1)
	if err != nil {
		return Quote{}, nil, fmt.Errorf("scoring the incumbent: %w", err)
	}
	perRun := spentOn(runs) / money.Amount(len(runs))
	q := s.fit(splits, perRun, funds)
	if q.Needs > 0 {
		s.Log(fmt.Sprintf("A run costs about %s, so the smallest search needs a cap of about %s. It has one round, on %s.", perRun, s.Budget.Spent()+q.Needs, q.Size))
		return q, nil, budget.ErrExceeded
	}
	return q, runs, nil
}

func (s *session) describeSize(q Quote, queries int) string {
	says := fmt.Sprintf("%s; the held-out set has %d queries left. %s", q.Size, queries, gate.Reach(q.Heldout, q.Repeats))
	if q.Reduced {
		says = "To fit the cap, it uses " + says
	}
	if least := 100 * stats.Unseen(q.Heldout); s.Goal == Cost && q.Heldout >= gate.Fewest && least >= cmp.Or(s.Gate.Margin, gate.Delta) {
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
