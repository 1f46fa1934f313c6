package learn

import (
	"testing"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/stage/evolve"
)

func TestADefaultSearchFitsALoneOwnersBudget(t *testing.T) {
	quote := func(model string, heldout int, budget money.Amount) record.Estimate {
		p := Planner{Settings: settings.Settings{Model: model, Evolution: settings.Evolution{Budget: budget}}}
		q := p.quote(subject{}, casesOf(20, heldout), evolve.Rule{}, evolve.MostEdits, 1)
		t.Logf("%s, %d held out: %d cases × %d, %d runs, about %s, at most %s", model, heldout, q.Heldout, q.Repeats, q.Runs, q.Estimate, q.Most)
		return q
	}
	for _, heldout := range []int{10, 23, 200} {
		if q := quote("anthropic/claude-sonnet-5-6", heldout, 0); q.Estimate == 0 || q.Most > 25*money.Dollar || q.Heldout < min(heldout, leastHeldout) {
			t.Errorf("Sonnet: %+v", q)
		}
		if q := quote("anthropic/claude-opus-5-6", heldout, 0); q.Most > repoconfig.DefaultCaps().Month/3 || q.Heldout < min(heldout, leastHeldout) {
			t.Errorf("Opus: %+v", q)
		}
	}
	if q := quote("anthropic/claude-sonnet-5-6", 200, 60*money.Dollar); q.Heldout != mostHeldout {
		t.Errorf("with a larger budget: %+v", q)
	}
}

func TestADefaultSearchOnTheOwnersAgentFitsThatBudgetToo(t *testing.T) {
	const sonnet = "claude-code/claude-sonnet-5-6"
	set := casesOf(60, 60)
	for i := range set.all {
		set.all[i].Task, set.all[i].Patch = true, []byte("diff")
	}
	q := Planner{Settings: settings.Settings{Model: sonnet}}.quote(subject{agent: record.Model{Name: sonnet}}, set, evolve.Rule{}, evolve.MostEdits, 1)
	t.Logf("%d tasks × %d, %d runs, about %s, at most %s", q.Heldout, q.Repeats, q.Runs, q.Estimate, q.Most)
	if !q.OnAgent() || q.Estimate < 10*money.Dollar || q.Most > 25*money.Dollar || q.Heldout < leastTasks {
		t.Errorf("%+v", q)
	}
}
