package cli

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
)

// runPrice is what some runs of a suite would cost. Estimate is absent where only the suite's run cap is known.
type runPrice struct {
	Estimate money.Amount `json:"estimate,omitempty"`
	Most     money.Amount `json:"most"`

	kind eval.Kind
}

func priceRuns(suite *eval.Suite, runs int) runPrice {
	return runPrice{Estimate: suite.UsualRun * money.Amount(runs), Most: suite.RunCap * money.Amount(runs), kind: suite.Kind}
}

func (r runPrice) sentence() string {
	switch {
	case r.Estimate > 0:
		return fmt.Sprintf("They should cost about %s.", r.Estimate)
	case r.Most > 0:
		return fmt.Sprintf("They cost at most %s, by the suite's run_cap.", r.Most)
	case r.kind == eval.Command:
		return "They cost nothing."
	}
	return "No model with a price is named, so there is no cost to give."
}

// searchPlan is what optimize --plan prints.
type searchPlan struct {
	optimize.Quote
	Most money.Amount `json:"most"`
	Cap  money.Amount `json:"cap"`
}

func (p *program) planSearch(ctx context.Context, s optimize.Search, suite *eval.Suite) error {
	q, err := s.Quote(ctx, suite.UsualRun)
	if err != nil {
		return err
	}
	price, limit := priceRuns(suite, q.Runs), s.Budget.Left()
	if price.Estimate = q.Estimate; p.json {
		return emit(p, searchPlan{q, price.Most, limit})
	}
	switch {
	case q.Needs > 0:
		p.say("No search fits the cap of %s. The smallest needs a --cap of about %s, and uses %s.", limit, q.Needs, q.Size)
	case q.Reduced:
		p.say("To fit the cap of %s, the search uses %s. A higher --cap allows more.", limit, q.Size)
	default:
		p.say("The search uses %s, and stops at the cap of %s.", q.Size, limit)
	}
	p.say("With %s and nothing stopped early, it makes %d runs. %s", briefing.Count(q.Rounds, "round", "rounds"), q.Runs, price.sentence())
	if s.Headroom > 0 {
		p.say("Its final size depends on what its first four runs cost, so that it fits the cap.")
	}
	p.say("%s", gate.Reach(q.Heldout, q.Repeats))
	return nil
}
