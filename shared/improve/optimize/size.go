package optimize

import (
	"cmp"
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/holdout"
	"github.com/saturday/saturday/shared/improve/stats"
	"github.com/saturday/saturday/shared/llm/model"
)

const (
	// A search is never cut below these. It would then seldom find a change, or seldom prove one.
	leastTune    = 8
	leastHeldout = 25
	// fittedRounds is how many rounds a search is sized to pay for. It runs more if money is left.
	fittedRounds = 2
	// spareShare is the percentage that is added to an estimate, since runs differ in cost.
	spareShare = 10
)

// Size is how many runs a search makes.
type Size struct {
	Rounds  int `json:"rounds"`
	Repeats int `json:"repeats"`
	Tune    int `json:"tune_cases"`
	Heldout int `json:"heldout_cases"`
	Test    int `json:"test_cases"`
}

func (z Size) String() string {
	return fmt.Sprintf("%d tune, %d held-out and %d test cases, with %s of each", z.Tune, z.Heldout, z.Test, briefing.Count(z.Repeats, "run", "runs"))
}

// Quote is the size of a search that its cap can pay for, and what that should cost.
type Quote struct {
	Size
	// Runs and Estimate assume that nothing stops early. Estimate includes a model's proposals.
	Runs     int          `json:"runs"`
	Estimate money.Amount `json:"estimate,omitempty"`
	// Reduced is set if the cap has cut the repeats or the cases.
	Reduced bool `json:"reduced"`
	// Needs is the cap that the smallest search takes, if the present one is too low.
	Needs money.Amount `json:"needs,omitempty"`
}

// Quote sizes the search for runs that each cost about perRun. If that is 0, it gives the full size. It records nothing.
func (s Search) Quote(ctx context.Context, perRun money.Amount) (Quote, error) {
	splits, err := s.usage().Peek(ctx)
	return s.fit(splits, perRun, s.Budget.Left()), err
}

// fit shrinks the search until funds pay for it.
func (s Search) fit(splits holdout.Splits, perRun, funds money.Amount) Quote {
	full := Size{s.Rounds, s.Repeats, min(len(splits.Tune), s.TuneCases), len(splits.Heldout), len(splits.Test)}
	if perRun == 0 {
		return Quote{Size: full, Runs: s.runs(full)}
	}
	fits := func(z Size) bool { return s.estimate(z, perRun).Percent(100+spareShare)+s.Headroom <= funds }
	z := full
	for z.Rounds = min(z.Rounds, fittedRounds); !fits(z); {
		if !s.shrink(&z) {
			break
		}
	}
	for z.Rounds = full.Rounds; z.Rounds > 1 && !fits(z); {
		z.Rounds--
	}
	q := Quote{Size: z, Runs: s.runs(z), Estimate: s.estimate(z, perRun)}
	if need := q.Estimate + s.Headroom; need > funds {
		q.Needs = need
	}
	z.Rounds = full.Rounds
	q.Reduced = z != full
	return q
}

// shrink gives up what is worth least, and reports false if nothing is left to give. A case is worth more than a
// repeat, and the test split decides nothing.
func (s Search) shrink(z *Size) bool {
	fewerTune, fewerHeldout := !s.FixedTune && z.Tune > leastTune, z.Heldout > s.heldoutNeeded()
	switch {
	case z.Repeats > 1 && !s.FixedRepeats:
		z.Repeats--
	case z.Test > 0:
		z.Test = 0
	case fewerTune && (!fewerHeldout || z.Tune*leastHeldout > z.Heldout*leastTune):
		z.Tune--
	case fewerHeldout:
		z.Heldout--
	default:
		return false
	}
	return true
}

// heldoutNeeded is higher for a saving, which must be shown to lose less than the margin.
func (s Search) heldoutNeeded() int {
	cases := leastHeldout
	for s.Goal == Cost && cases < len(s.Scorer.Cases()) && 100*stats.Unseen(cases) >= cmp.Or(s.Gate.Margin, gate.Delta) {
		cases++
	}
	return cases
}

// runs counts the incumbent, any degenerate harness and every candidate on the tune cases, and then the incumbent and
// the leader on the others.
func (s Search) runs(z Size) int {
	onTune := 1 + z.Rounds*s.K
	if !s.RunsHarness {
		onTune++
	}
	return z.Repeats * (onTune*z.Tune + 2*(z.Heldout+z.Test))
}

func (s Search) estimate(z Size, perRun money.Amount) money.Amount {
	total := perRun * money.Amount(s.runs(z))
	if s.Analyst != nil { // a proposal, or the analysis of one failure, reads about this much
		total += s.Analyst.Choice.Price.Cost(model.Usage{Input: 25_000, Output: 3_000}) * money.Amount(z.Rounds*(s.K+shownFailures))
	}
	return total
}
