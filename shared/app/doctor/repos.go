package doctor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

// App is the stack's GitHub App. A repository is named as owner/name.
type App interface {
	// Check returns nil if the App is installed on the repository with all that its roles need.
	Check(ctx context.Context, repo string) error
	HasWorkflow(ctx context.Context, repo, workflow string) (bool, error)
}

// atOnce is well under GitHub's limit on concurrent calls.
const atOnce = 4

func (s Stack) eachRepo(check func(repo string) []Result) []Result {
	results := make([][]Result, len(s.Settings.Repos))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, repo := range s.Settings.Repos {
		group.Go(func() error {
			results[i] = check(repo.Name)
			return nil
		})
	}
	_ = group.Wait() // none returns an error
	return slices.Concat(results...)
}

func (s Stack) installations(ctx context.Context) []Result {
	app, err := s.GitHub(ctx)
	if errors.Is(err, vault.ErrNotSet) || len(s.Settings.Repos) == 0 {
		return nil
	} else if err != nil {
		return failed(err.Error(), "run saturday setup --replace github-app")
	}
	return orOK(s.eachRepo(func(repo string) []Result {
		if err := app.Check(ctx, repo); err != nil {
			return failure(err, "check that GitHub can be reached, and try again")
		}
		return nil
	}), "the App has the permissions that it needs on every repository")
}

func (s Stack) workflows(ctx context.Context) []Result {
	app, err := s.GitHub(ctx)
	if err != nil || len(s.Settings.Repos) == 0 {
		return nil
	}
	results := append(s.workflow(ctx, app, s.Workflow, "a Yes cannot build"), s.workflow(ctx, app, s.ReproduceWorkflow, "no finding is reproduced by a test")...)
	if on, _ := s.Switches.On(ctx, switches.Evolve); on { // the switches check reports a switch that cannot be read
		results = append(results, s.workflow(ctx, app, s.SearchWorkflow, "no search can run")...)
	}
	return results
}

func (s Stack) workflow(ctx context.Context, app App, file, loss string) []Result {
	return orOK(s.eachRepo(func(repo string) []Result {
		switch has, err := app.HasWorkflow(ctx, repo, file); {
		case err != nil:
			return warning(repo+" could not be read", "fix the github check first; the cause was: "+err.Error())
		case !has:
			return warning(repo+" has no .github/workflows/"+file+", so "+loss+" there", "run saturday init --github in its checkout, and push to the default branch")
		}
		return nil
	}), "every repository has %s", file)
}

// Budget checks that the monthly cap covers the scouts of the schedule's busiest month. It takes their past costs
// from the known repositories.
func Budget(owner settings.Settings, known []*record.Repo, slots stack.Schedule, now time.Time) []Result {
	var need money.Amount
	scouts, caps := 0, owner.Caps
	for _, repo := range owner.Repos {
		past := &record.Repo{}
		if i := slices.IndexFunc(known, func(r *record.Repo) bool { return strings.EqualFold(r.Name, repo.Name) }); i >= 0 {
			past = known[i]
		}
		first, cost := slots.Next(now), record.ScoutCost(past, known, caps.Scout)
		// Subtract half a day so that a slot still counts when daylight saving moves it earlier.
		for slot := first; slot.Before(first.AddDate(0, 0, 31)); slot = slots.Next(slot.Add(max(repo.Every-12*time.Hour, 0))) {
			scouts, need = scouts+1, need+cost
		}
	}
	basis := "their cap of " + caps.Scout.String() + " each"
	if need < money.Amount(scouts)*caps.Scout {
		basis, need = "the highest of their recent costs", max(need, caps.Scout)
	}
	detail := fmt.Sprintf("a month has up to %d scouts, or %s at %s, and its cap is %s", scouts, need, basis, caps.Month)
	raise := fmt.Sprintf("raise it with saturday setup --month-cap %.0f, or lower --scout-cap", math.Ceil((need + caps.Build).Float()))
	switch {
	case need > caps.Month:
		return warning(detail+", which cannot fund the schedule", raise)
	case need+caps.Build > caps.Month:
		return warning(detail+", which may leave too little for a build", raise)
	}
	return ok("%s", detail)
}
