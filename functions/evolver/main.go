// Evolver runs once a day. It gathers corrections and cases, finds patterns, and offers searches and pruning.
// Its model reads what reviewers wrote, so it holds no link key and no token that can write: the sweeper mails its
// offers and dispatches their jobs, and the gatekeeper opens and observes their pull requests.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/models"
)

// workTime ends before the function's timeout, so that what the model has cost is settled.
const workTime = 14 * time.Minute

func main() { cloud.Serve("evolver", wire) }

type nothing struct{}

type evolver struct {
	*cloud.Function
	env    flow.Env
	mask   redact.Masker
	github githubapp.Access
}

func wire(f *cloud.Function) (cloud.Handler[nothing, nothing], error) {
	e := evolver{f, storage.New(f), gitleaks.New(), githubapp.New(f, codehost.Read)}
	return func(ctx context.Context, _ nothing) (nothing, error) {
		return nothing{}, f.UnlessBeforeSetup(ctx, e.round(ctx))
	}, nil
}

// round takes the repositories in a new order each day, so that running out of time does not always skip the same ones.
func (e evolver) round(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, workTime)
	defer stop()
	owner, err := e.Params.Settings(ctx)
	if err != nil {
		return err
	}
	repos := slices.Clone(owner.Repos)
	rand.Shuffle(len(repos), func(i, j int) { repos[i], repos[j] = repos[j], repos[i] })
	var failures []error
	for _, repo := range repos {
		if err := e.learn(ctx, owner, github.RepoID(owner.GitHub.APIURL, repo.Name)); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", repo.Name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	e.Report(ctx, "made its round", metric.Figure{Name: metric.EvolverRounds, Value: 1})
	return errors.Join(failures...)
}

// learn collects corrections even while evolution is off, since that is free and reviews are read for only 60 days.
func (e evolver) learn(ctx context.Context, owner settings.Settings, repo string) error {
	if off := switches.Allow(ctx, e.env.Switches, switches.All); off != nil {
		return errors.Unwrap(off) // a switch that is off is no failure; one that cannot be read is
	}
	client := e.github.Client(owner)
	peopleKey := func(ctx context.Context) (string, error) { return e.Vault.Get(ctx, vault.PeopleKey) }
	harvested := learn.Collector{Env: e.env, Mask: e.mask, Reviews: client, PeopleKey: peopleKey}.Collect(ctx, repo)
	if off := switches.Allow(ctx, e.env.Switches, switches.Evolve); off != nil {
		return errors.Join(harvested, errors.Unwrap(off))
	}
	named := models.Named{Settings: owner, Vault: e.Vault, HTTP: e.HTTP}
	sorted := learn.Labeler{Env: e.env, Models: named.For, Caps: owner.Caps}.Label(ctx, repo)
	if short, ok := errors.AsType[*learn.MonthCapError](sorted); ok { // reaching the cap is not a failure
		e.Log.InfoContext(ctx, "left corrections unread", "repo", repo, "why", short.Error())
		sorted = nil
	}
	_, offered := learn.Planner{Env: e.env, Code: githubapp.Code{Client: client}, Settings: owner}.Offer(ctx, repo)
	return errors.Join(harvested, sorted, offered)
}
