package doctor

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

func TestBedrock(t *testing.T) {
	builds := map[settings.Stage]settings.StageModel{settings.Build: {Model: "bedrock/m"}}
	labels := map[settings.Stage]settings.StageModel{settings.Evolve: {Model: "bedrock/m"}}
	for _, c := range []struct {
		owner   settings.Settings
		allowed string
		want    []Status
	}{
		{settings.Settings{Model: "anthropic/m"}, "no", nil},
		{settings.Settings{Model: "bedrock/m"}, "no", []Status{Failed, Warning}},
		{settings.Settings{Model: "bedrock/m"}, "yes", []Status{Warning}},
		{settings.Settings{Model: "anthropic/m", Stages: builds}, "no", []Status{Warning}},
		{settings.Settings{Model: "anthropic/m", Stages: labels}, "no", []Status{Failed}},
	} {
		results := Stack{Home: Home{Settings: c.owner}, Outputs: stack.Outputs{Bedrock: c.allowed}}.bedrock(t.Context())
		if !slices.EqualFunc(results, c.want, func(r Result, s Status) bool { return r.Status == s }) {
			t.Errorf("%+v: %+v", c, results)
		}
	}
}

func TestBudgetGoesByWhatScoutsHaveCost(t *testing.T) {
	slots, err := stack.ParseSchedule("cron(0 6 ? * SAT *)", "UTC")
	if err != nil {
		t.Fatal(err)
	}
	owner, now := settings.Settings{Caps: repoconfig.DefaultCaps()}, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range strings.Fields("a b c d") {
		owner.Repos = append(owner.Repos, settings.Repo{Name: "acme/" + name, Every: 7 * 24 * time.Hour})
	}
	if r := Budget(owner, nil, slots, now)[0]; r.Status != Warning || !strings.Contains(r.Remedy, "--month-cap 225") {
		t.Errorf("before any scout: %+v", r)
	}
	known := []*record.Repo{{Name: "Acme/A", Costs: []money.Amount{money.Dollar}}, {Name: "acme/b", Costs: []money.Amount{4 * money.Dollar}}}
	if r := Budget(owner, known, slots, now)[0]; r.Status != OK || !strings.Contains(r.Detail, "$65.00") {
		t.Errorf("after two: %+v", r)
	}
}
