package evolve_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

var mask = sync.OnceValue(gitleaks.New)

// rig is a repository on GitHub, whose searches are dispatched as a stack's are.
type rig struct {
	*testing.T
	flow.Env
	brain
	now      time.Time
	settings settings.Settings
	hub      *codehosttest.Server
	repo     *codehosttest.Repo
	client   *github.Client
	first    string
	journal  blob.Store
}

func newRig(t *testing.T, ideas ...edit.Edit) *rig {
	t.Parallel()
	r := &rig{T: t, now: time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC), settings: settings.Settings{Model: "anthropic/scripted", Caps: repoconfig.DefaultCaps()}}
	backend, hub := store.Memory(), codehosttest.Serve(t)
	r.Env = flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: func() time.Time { return r.now }}
	hub.Configure(func(c *codehosttest.Config) { c.Now = r.Now })
	files := shop()
	files[".github/workflows/"+learn.Workflow] = "on:\n  workflow_dispatch:\n    inputs:\n      id:\n        required: true\n"
	r.ideas, r.hub, r.repo = ideas, hub, hub.Add("acme/shop", files)
	r.client, r.first = github.New(github.Options{APIURL: hub.URL, Token: hub.Tokens, Now: r.Now}), r.repo.Head("")
	check(t, r.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(&record.Repo{ID: r.repo.ID, Name: r.repo.Name}); return nil }))
	check(t, r.Switches.Set(t.Context(), switches.Evolve, true))
	r.answer(finding.No, 0, 22)
	r.answer(finding.Yes, 0, 8)
	return r
}

func (r *rig) answer(a finding.Answer, from, to int) {
	answer(r.T, r.Env, r.repo.ID, r.first, a, from, to)
}

func (r *rig) Head(ctx context.Context, repo *record.Repo) (string, error) {
	return r.client.Head(ctx, repo.ID)
}

func (r *rig) OpenHistory(context.Context, *record.Repo, string) history.Source { return nil }

func (r *rig) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := r.client.Snapshot(ctx, repo.ID, commit, r.TempDir())
	return code, func() { _ = code.Close() }, err
}

func (r *rig) model(context.Context, record.Model) (*model.Choice, error) {
	return &model.Choice{Model: modeltest.Script(r.script), Name: r.settings.Model, Price: model.Price{Input: money.Dollar, Output: money.Dollar}}, nil
}

func (r *rig) patterns() learn.Patterns {
	return learn.Patterns{Env: r.Env, Settings: r.settings.Evolution}
}

func (r *rig) collector() learn.Collector {
	return learn.Collector{Env: r.Env, Mask: mask(), Reviews: r.client, PeopleKey: func(context.Context) (string, error) { return "key", nil }}
}

func (r *rig) sweep() {
	r.Helper()
	performers := learn.Publisher{Env: r.Env, Code: r, Mask: mask(), Branches: r.client, Pulls: r.client}.Performers()
	performers[record.RunSearch] = learn.Starter{Env: r.Env, Code: r, Settings: r.settings.Evolution}.Dispatch(r.client)
	check(r.T, flow.Sweep(r.Context(), flow.Effects{Env: r.Env, Handlers: performers}))
}

// after moves the clock, and runs the scheduled parts.
func (r *rig) after(wait time.Duration) {
	r.Helper()
	r.now = r.now.Add(wait)
	models := func(ctx context.Context, _ settings.Stage) (*model.Choice, error) {
		return r.model(ctx, record.Model{})
	}
	check(r.T, r.collector().Collect(r.Context(), r.repo.ID))
	check(r.T, learn.Labeler{Env: r.Env, Models: models, Caps: r.settings.Caps}.Label(r.Context(), r.repo.ID))
	r.sweep()
	_, err := learn.Planner{Env: r.Env, Code: r, Settings: r.settings}.Offer(r.Context(), r.repo.ID)
	check(r.T, err)
}

// latest returns the latest proposal for pruning, or else for the pattern, which must be in a state.
func (r *rig) latest(pruning bool, state record.ProposalState) *record.Proposal {
	r.Helper()
	all, err := r.DB.Proposals(r.Context(), r.repo.ID)
	check(r.T, err)
	for _, p := range all {
		if p.Pruning() == pruning {
			if p.State != state {
				r.Fatalf("the proposal is %s, want %s: %s", p.State, state, p.Why)
			}
			return p
		}
	}
	r.Fatal("there is no such proposal")
	return nil
}

func (r *rig) approve(p *record.Proposal) {
	r.Helper()
	check(r.T, r.patterns().Approve(r.Context(), p.ID, p.Quote.Most, r.settings.Caps))
	r.sweep()
}

// work runs the job of the latest dispatch.
func (r *rig) work() error {
	dispatch := r.repo.Dispatches()[len(r.repo.Dispatches())-1]
	return learn.Job{
		Open: func(ctx context.Context, repo, commit string) (*snapshot.Snapshot, func(), error) {
			return r.Open(ctx, &record.Repo{ID: repo}, commit)
		},
		Model: r.model, Scorer: eval.Options{Mask: mask(), Cache: r.Blobs}.FromHistory, Mask: mask(), Journal: r.journal,
	}.Run(r.Context(), learn.NewGatekeeper(r.Env, mask()).For(job.Caller{Repo: r.repo.ID, Run: dispatch.Run}), dispatch.Inputs[job.Input])
}

// search says Yes to an offer, and sees it through.
func (r *rig) search(pruning bool, want record.ProposalState) *record.Proposal {
	r.Helper()
	r.approve(r.latest(pruning, record.ProposalOffered))
	check(r.T, r.work())
	r.now = r.now.Add(10 * time.Minute)
	r.sweep()
	return r.latest(pruning, want)
}

func (r *rig) ledger() *record.Ledger {
	ledger, err := r.DB.Ledger(r.Context(), record.Month(r.now))
	check(r.T, err)
	return ledger
}
