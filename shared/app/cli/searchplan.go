package cli

import (
	"fmt"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/score"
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
	Rounds int `json:"rounds"`
	Runs   int `json:"runs"`
	runPrice
	Cap money.Amount `json:"cap"`
}

func (p *program) planSearch(s optimize.Search, suite *eval.Suite) error {
	plan := searchPlan{Rounds: s.Rounds, Runs: s.MostRuns(s.Rounds), Cap: s.Budget.Left()}
	if plan.runPrice = priceRuns(suite, plan.Runs); p.json {
		return emit(p, plan)
	}
	p.say("With all %d rounds and no candidate dropped, the search makes about %d runs. %s", plan.Rounds, plan.Runs, plan.sentence())
	if s.Rounds > 1 {
		p.say("With one round it makes %d. %s", s.MostRuns(1), priceRuns(suite, s.MostRuns(1)).sentence())
	}
	p.say("Proposals are extra, and it stops at the cap of %s. To spend less, lower --repeats, --tune-cases, --rounds or -k.\n%s",
		plan.Cap, gate.Reach(len(score.Only(score.Heldout, suite.Cases())), s.Repeats))
	return nil
}
