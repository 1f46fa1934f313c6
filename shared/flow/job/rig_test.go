package job_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/stage/build"
)

const (
	id     = "abcdef-12345678"
	repo   = "github.com/acme/shop"
	month  = "2027-01"
	theRun = 41
	theCap = money.Dollar

	inProcess = "in process"
	overHTTP  = "over HTTP"
)

func credential() job.Credential {
	return job.Credential{ID: id, Token: "a token that the job made up"}
}

// kind is what the suite must know of a kind of job.
type kind[A jobapi.Assignment, P, R any] struct {
	gatekeeper func(flow.Env) job.Gatekeeper[A, P, R]
	dispatch   func(flow.Env, job.Workflows) flow.EffectHandler
	// seed returns the records of one task that waits for its job.
	seed        func(context.Context, flow.Env) ([]record.Record, error)
	status      func(context.Context, *record.DB) (state, why string, err error)
	layer       switches.Name
	lease, life time.Duration
	progress    P
	// result leaves the task in the state ends.
	result R
	ends   string
}

func starting[S ~string]() record.Task[S] {
	return record.Task[S]{ID: id, Repo: repo, State: "starting", Month: month}
}

type unmasked struct{}

func (unmasked) Mask(text string) string { return text }

func buildKind() kind[fix.Assignment, fix.Report, fix.Submission] {
	return kind[fix.Assignment, fix.Report, fix.Submission]{
		gatekeeper: func(env flow.Env) fix.Gatekeeper { return fix.NewGatekeeper(env, unmasked{}) },
		dispatch:   func(env flow.Env, w job.Workflows) flow.EffectHandler { return fix.Starter{Env: env}.Dispatch(w) },
		seed: func(context.Context, flow.Env) ([]record.Record, error) {
			f, approval := finding.Finding{ID: "f", Repo: repo}, record.Approval{Writer: record.Model{Name: "compatible/m"}}
			return []record.Record{&record.Finding{Finding: f}, &record.Build{Task: starting[record.BuildState](), Finding: f, Approval: approval, Cap: theCap}}, nil
		},
		status: status[record.Build, *record.Build, record.BuildState], layer: switches.Build, lease: 30 * time.Minute, life: 6 * time.Hour,
		progress: fix.Report{Phase: "plan", Checkpoint: []byte("{}")}, result: fix.Submission{Outcome: build.Objected}, ends: "objected",
	}
}

func searchKind() kind[learn.Assignment, learn.Report, learn.Submission] {
	return kind[learn.Assignment, learn.Report, learn.Submission]{
		gatekeeper: func(env flow.Env) learn.Gatekeeper { return learn.NewGatekeeper(env, unmasked{}) },
		dispatch:   func(env flow.Env, w job.Workflows) flow.EffectHandler { return learn.Starter{Env: env}.Dispatch(w) },
		seed: func(ctx context.Context, env flow.Env) ([]record.Record, error) {
			key, err := record.Add(ctx, env.Blobs, "proposals/"+id, learn.Assignment{Repo: repo})
			return []record.Record{&record.Proposal{Task: starting[record.ProposalState](), Quote: record.Estimate{Most: theCap}, Assignment: key}}, err
		},
		status: status[record.Proposal, *record.Proposal, record.ProposalState], layer: switches.Evolve, lease: 2 * time.Hour, life: 24 * time.Hour,
		ends: "refused",
	}
}

func reproductionKind() kind[prove.Assignment, prove.Report, prove.Report] {
	return kind[prove.Assignment, prove.Report, prove.Report]{
		gatekeeper: func(env flow.Env) prove.Gatekeeper { return prove.NewGatekeeper(env, unmasked{}) },
		dispatch:   prove.Dispatch,
		seed: func(ctx context.Context, env flow.Env) ([]record.Record, error) {
			r, err := prove.Request(ctx, env, "run", prove.Assignment{Repo: repo, Cap: theCap})
			r.Task = starting[record.ReproductionState]()
			return []record.Record{r}, err
		},
		status: status[record.Reproduction, *record.Reproduction, record.ReproductionState], layer: switches.Research, lease: 30 * time.Minute, life: time.Hour,
		result: prove.Report{Failure: "there are no tests"}, ends: "done",
	}
}

func toyKind() kind[toyAssignment, struct{}, toyResult] {
	return kind[toyAssignment, struct{}, toyResult]{
		gatekeeper: toyGatekeeper,
		dispatch:   func(env flow.Env, w job.Workflows) flow.EffectHandler { return toys(env).Dispatch(w, nil) },
		seed: func(context.Context, flow.Env) ([]record.Record, error) {
			return []record.Record{&toy{Proposal: record.Proposal{Task: starting[record.ProposalState]()}, Claim: "Total subtracts"}}, nil
		},
		status: status[toy, *toy, record.ProposalState], layer: switches.Build, lease: 10 * time.Minute, life: time.Hour,
		result: toyResult{Reproduced: true}, ends: "reproduced",
	}
}

// actions stands in for GitHub Actions. Its one run has ended once it has a conclusion.
type actions struct {
	dispatches int
	conclusion string
	err        error
}

func (a *actions) Dispatch(context.Context, string, string, map[string]string) (int64, error) {
	a.dispatches++
	return theRun, a.err
}

func (a *actions) Run(_ context.Context, _ string, run int64) (codehost.Run, error) {
	return codehost.Run{ID: run, Done: a.conclusion != "", Conclusion: a.conclusion}, nil
}

const runEffect record.EffectKind = "run the job"

// rig holds one task whose cap is held and whose job has not been dispatched yet.
type rig[A jobapi.Assignment, P, R any] struct {
	*testing.T
	flow.Env
	kind[A, P, R]
	actions actions
	handler flow.EffectHandler
	server  *httptest.Server

	elapsed, keysLent atomic.Int64
}

func newRig[A jobapi.Assignment, P, R any](t *testing.T, k kind[A, P, R], transport string) *rig[A, P, R] {
	t.Parallel()
	r, backend := &rig[A, P, R]{T: t, kind: k}, store.Memory()
	r.Env = flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: func() time.Time {
		return time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC).Add(time.Duration(r.elapsed.Load()))
	}}
	r.handler = k.dispatch(r.Env, &r.actions)
	r.ok(r.Switches.Set(t.Context(), k.layer, true))
	records, err := k.seed(t.Context(), r.Env)
	r.ok(err)
	ledger := &record.Ledger{Month: month}
	ledger.Hold(id, theCap, theCap)
	r.ok(r.DB.Update(t.Context(), func(tx *record.Tx) error {
		tx.Put(append(records, ledger, record.NewEffect(runEffect, repo, id, r.Now()))...)
		return nil
	}))
	if transport == overHTTP {
		r.serve()
	}
	return r
}

// serve takes a token for the caller's repository and run. Real tokens are tested in package jobapi.
func (r *rig[A, P, R]) serve() {
	gatekeeper := r.gatekeeper(r.Env)
	server := jobapi.Server{
		Log: slog.New(slog.DiscardHandler), Failed: func(_ context.Context, err error) { r.Error(err) }, Submitted: func(context.Context) {},
		Access: func(context.Context) (jobapi.Access, error) {
			r.keysLent.Add(1)
			return jobapi.Access{}, nil
		},
		Auth: &jobapi.Authenticator{
			Verify: func(_ context.Context, token string) (jobidentity.Job, error) {
				var name string
				var run int64
				_, err := fmt.Sscan(token, &name, &run)
				return jobidentitytest.Dispatched(name, 1, gatekeeper.Workflow, run), err
			},
			Watched: func(name string) (string, bool) { return name, true },
			Repository: func(_ context.Context, name string) (codehost.Repository, error) {
				return codehost.Repository{ID: 1, Name: name, DefaultBranch: "main"}, nil
			},
		},
	}
	r.server = httptest.NewServer(server.Handler(jobapi.Endpoints(server, gatekeeper)...))
	r.Cleanup(r.server.Close)
}

// as returns the API as a workflow run of a repository reaches it.
func (r *rig[A, P, R]) as(repo string, run int64) job.API[A, P, R] {
	gatekeeper := r.gatekeeper(r.Env)
	if r.server == nil {
		return gatekeeper.For(job.Caller{Repo: repo, Run: run, Attempt: 1})
	}
	return &jobapi.Remote[A, P, R]{Route: gatekeeper.Route, Client: jobapi.Client{
		URL: r.server.URL + jobapi.Path, HTTP: r.server.Client(), Sleep: func(context.Context, time.Duration) error { return nil },
		Token: func(context.Context, string) (string, error) { return fmt.Sprint(repo, " ", run), nil },
	}}
}

func (r *rig[A, P, R]) ok(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig[A, P, R]) sweep(ctx context.Context, wait time.Duration) error {
	r.elapsed.Add(int64(wait))
	return flow.Sweep(ctx, flow.Effects{Env: r.Env, Handlers: map[record.EffectKind]flow.EffectHandler{runEffect: r.handler}})
}

// after lets time pass, and sweeps.
func (r *rig[A, P, R]) after(wait time.Duration) {
	r.Helper()
	r.ok(r.sweep(r.Context(), wait))
}

// claim dispatches the job, and claims the task as that run.
func (r *rig[A, P, R]) claim() job.API[A, P, R] {
	r.Helper()
	r.after(0)
	api := r.as(repo, theRun)
	_, err := api.Claim(r.Context(), credential())
	r.ok(err)
	return api
}

func (r *rig[A, P, R]) report(api job.API[A, P, R], spent money.Amount) job.Reply {
	r.Helper()
	reply, err := api.Report(r.Context(), credential(), spent, r.progress)
	r.ok(err)
	return reply
}

func (r *rig[A, P, R]) wantState(want string, words ...string) {
	r.Helper()
	state, why, err := r.status(r.Context(), r.DB)
	if r.ok(err); state != want {
		r.Fatalf("it is %s, want %s: %s", state, want, why)
	}
	for _, word := range words {
		if !strings.Contains(why, word) {
			r.Errorf("no %q in: %s", word, why)
		}
	}
}

func (r *rig[A, P, R]) wantLedger(spent money.Amount, holds int) {
	r.Helper()
	ledger, err := r.DB.Ledger(r.Context(), month)
	if r.ok(err); ledger.Spent != spent || len(ledger.Held) != holds {
		r.Errorf("the ledger is %+v, want %s spent and %d held", ledger, spent, holds)
	}
}

func (r *rig[A, P, R]) wantNoEffect() {
	r.Helper()
	if left, err := record.Find[record.Effect](r.Context(), r.DB, record.EffectKey(runEffect, id)); left != nil || err != nil {
		r.Errorf("left to do: %+v, %v", left, err)
	}
}
