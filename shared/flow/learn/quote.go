package learn

import (
	"cmp"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	// RunCap is the most that one run may cost.
	RunCap = 2 * money.Dollar
	// usualBudget is what a search is sized to fit, unless the owner sets another.
	usualBudget = 25 * money.Dollar
	// usualRun is the assumed cost of a build, and of any run of a model with no known price.
	usualRun = 50 * money.Cent
	// usualSource is the assumed size in bytes of the files that a finding cites.
	usualSource = 12 << 10
	// gateRuns is how many held-out runs of each harness to aim for, by repeating each case up to three times.
	gateRuns = 60
	// leastHeldout is as far as the held-out cases are cut to save money. On fewer, the gate would seldom pass anything.
	// A task costs more, so those are cut further.
	leastHeldout = 25
	leastTasks   = 20
)

// UsualAttempt is the assumed size of a coding agent's work on one small task: about fifteen calls, on a context that
// grows to 30,000 tokens.
func UsualAttempt() model.Usage {
	return model.Usage{CacheWrite: 30_000, CacheRead: 350_000, Output: 5_000}
}

func usualTicket() model.Usage { return model.Usage{Input: 5_000, Output: 600} }

// quote sizes a search to its budget. It gives up repeats first, since a case is worth more than a repeat.
// The smallest useful search is quoted even if it does not fit.
func (p Planner) quote(s subject, d caseSet, rule evolve.Rule, edits, queries int) record.Estimate {
	dev, heldout := d.pick(rule)
	q := record.Estimate{Heldout: len(heldout), Repeats: min(max(gateRuns/len(heldout), 1), 3), Models: p.models(), Agent: s.agent, TopicsOnly: s.topicsOnly}
	least := max(leastHeldout, heldoutNeeded(rule))
	if s.isAgent() {
		least = max(leastTasks, heldoutNeeded(rule))
	}
	for {
		_, heldout = d.pickUpTo(rule, q.Heldout)
		// The baseline, each edit and one combination run on the dev cases.
		onDev, onHeldout := edits+2, (1+queries)*q.Repeats
		q.Runs = onDev*len(dev) + onHeldout*q.Heldout
		if p.free(q) {
			return q
		}
		q.Estimate = money.Amount(onDev)*p.cost(q, dev) + money.Amount(onHeldout)*p.cost(q, heldout)
		if writer, _ := p.Settings.Price(q.Models[string(settings.Evolve)].Name); s.isAgent() {
			q.Estimate += money.Amount(len(dev)+q.Heldout) * writer.Cost(usualTicket())
		}
		// A run holds its whole cap while it lasts, so the last needs that much room.
		q.Most = min((q.Estimate.Percent(125)+evolve.Allowance+RunCap)/money.Dollar*money.Dollar+money.Dollar, repoconfig.MaxRun)
		switch {
		case q.Most <= cmp.Or(p.Settings.Evolution.Budget, usualBudget):
			return q
		case q.Repeats > 1:
			q.Repeats--
		case q.Heldout > least:
			q.Heldout--
		default:
			return q
		}
	}
}

// models names each stage's model. A stage without one uses the proposer's.
func (p Planner) models() map[string]record.Model {
	models := map[string]record.Model{}
	for _, stage := range []settings.Stage{settings.Evolve, settings.Research, settings.SecondPass, settings.Build, settings.Audit} {
		named := p.Settings.For(stage)
		models[string(stage)] = record.Model{Name: cmp.Or(named.Model, p.Settings.For(settings.Evolve).Model), Effort: named.Effort}
	}
	return models
}

func (p Planner) free(q record.Estimate) bool {
	if price, known := p.Settings.Price(q.Agent.Name); q.OnAgent() && (!known || price != model.Price{}) {
		return false
	}
	for _, m := range q.Models {
		if !model.ProviderOf(m.Name).OwnServer || p.Settings.Prices[m.Name] != (model.Price{}) {
			return false
		}
	}
	return true
}

// cost is about what it takes to run each case once.
func (p Planner) cost(q record.Estimate, cases []record.Case) (sum money.Amount) {
	reader, readerKnown := p.Settings.Price(q.Models[string(settings.Research)].Name)
	judge, _ := p.Settings.Price(q.Models[string(settings.SecondPass)].Name)
	agent, agentKnown := p.Settings.Price(q.Agent.Name)
	for _, c := range cases {
		switch {
		case c.Task && agentKnown:
			sum += min(agent.Cost(UsualAttempt()), RunCap)
		case readerKnown && len(c.Patch) == 0:
			sum += min(scout.SliceCost(reader, judge, usualSource), RunCap)
		default:
			sum += usualRun
		}
	}
	return sum
}
