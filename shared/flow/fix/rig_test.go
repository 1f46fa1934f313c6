package fix_test

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

type files = map[string]string

const (
	broken = "package shop\n\nfunc Total(a, b int) int { return a - b }\n"
	day    = 24 * time.Hour
)

var mask = sync.OnceValue(gitleaks.New)

func mend() buildtest.Edit { return buildtest.Edit{Path: "total.go", Old: "a - b", New: "a + b"} }

// rig is the cloud's half of the flow over SQLite and GitHub's stand-in, with a scripted model and a clock that tests move.
type rig struct {
	*testing.T
	flow.Env
	hub      *codehosttest.Server
	repo     *codehosttest.Repo
	client   *github.Client
	settings settings.Settings
	keys     signing.Keys
	script   modeltest.Script
	// here runs jobs in this process, in place of dispatching them.
	here bool
	// branchOnly opens no pull request.
	branchOnly bool

	clock, calls atomic.Int64
	mails        []mail.Message
	answered     int // dispatches
}

func newRig(t *testing.T, extra files) *rig {
	t.Parallel()
	r := &rig{T: t, hub: codehosttest.Serve(t), keys: signing.NewKeys(), script: buildtest.Fix(mend())}
	r.settings = settings.Settings{Model: "compatible/script", Caps: repoconfig.DefaultCaps()}
	r.clock.Store(time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC).Unix())
	backend := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "saturday.db")))
	t.Cleanup(func() { _ = backend.Close() })
	r.Env = flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: func() time.Time { return time.Unix(r.clock.Load(), 0).UTC() }}
	r.hub.Configure(func(c *codehosttest.Config) { c.Now, c.Undecided = r.Now, 0 })
	code := files{"total.go": broken, repoconfig.File: "checks: [test]\n", ".github/workflows/" + fix.Workflow: "on:\n  workflow_dispatch:\n    inputs:\n      id:\n        required: true\n"}
	maps.Copy(code, extra)
	r.repo = r.hub.Add("acme/shop", code)
	r.client = github.New(github.Options{APIURL: r.hub.URL, Token: r.hub.Tokens, Now: r.Now, Sleep: func(context.Context, time.Duration) error { return nil }})
	r.put(&record.Repo{ID: r.repo.ID, Name: r.repo.Name})
	r.turn(switches.Merge, true)
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ok(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) put(one record.Record) {
	r.ok(r.DB.Update(r.Context(), func(tx *record.Tx) error { tx.Put(one); return nil }))
}

func (r *rig) turn(name switches.Name, on bool) { r.ok(r.Switches.Set(r.Context(), name, on)) }

func (r *rig) Head(ctx context.Context, repo *record.Repo) (string, error) {
	return r.client.Head(ctx, repo.ID)
}

func (r *rig) OpenHistory(context.Context, *record.Repo, string) history.Source { return nil }

func (r *rig) Open(ctx context.Context, _ *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := r.client.Snapshot(ctx, r.repo.ID, commit, r.TempDir())
	return code, func() { _ = code.Close() }, err
}

func (r *rig) Send(_ context.Context, _ string, m mail.Message) (string, error) {
	r.mails = append(r.mails, m)
	return "sent", nil
}

func (r *rig) post() notify.Mailer {
	return notify.Mailer{
		Env: r.Env,
		Linker: func(context.Context) (signing.Linker, error) {
			return signing.Linker{Base: "https://pages.test", Keys: signing.NewKeys(), Life: day}, nil
		},
		Sender: func(context.Context) (mail.Sender, error) { return r, nil },
	}
}

func (r *rig) planner() fix.Planner {
	return fix.Planner{Env: r.Env, Settings: r.settings, Pulls: !r.branchOnly}
}

func (r *rig) effects() flow.Effects {
	publisher := fix.Publisher{
		Env: r.Env, Code: r, Drift: docdrift.Engine{}, Mask: mask(), Caps: r.settings.Caps, Branches: r.client, Pulls: r.client,
		Keys: func(context.Context) (signing.Keys, error) { return r.keys, nil },
	}
	if r.branchOnly {
		publisher.Pulls = nil
	}
	performers := publisher.Performers()
	starter := fix.Starter{Env: r.Env, Code: r, Drift: docdrift.Engine{}, Mask: mask(), Caps: r.settings.Caps, Host: r.client}
	if performers[record.RunBuild] = starter.Dispatch(r.client); r.here {
		performers[record.RunBuild] = starter.InProcess(r.job(), func(string) (func(), bool, error) { return func() {}, true, nil })
	}
	performers[record.SendMail], performers[record.TellOutcome] = r.post().Handler(), r.post().Outcomes()
	performers[record.Accept] = decision.Acceptor{Env: r.Env, Code: r, Drift: docdrift.Engine{}, Mask: mask(), Builds: r.planner()}.Handler()
	performers[record.OpenIssue] = decision.Issues(r.Env, r.client)
	return flow.Effects{Env: r.Env, Handlers: performers}
}

func (r *rig) decider() decision.Decider {
	return decision.Decider{Env: r.Env, Builds: r.planner(), Tracker: r.client, Effects: r.effects()}
}

// api is the gatekeeper as the latest dispatched run reaches it.
func (r *rig) api() fix.API {
	dispatches := r.repo.Dispatches()
	return r.apiFor(dispatches[len(dispatches)-1].Run)
}

func (r *rig) apiFor(run int64) fix.API {
	return fix.NewGatekeeper(r.Env, mask()).For(job.Caller{Repo: r.repo.ID, Run: run, Attempt: 1})
}

// job has a model whose every call costs ten cents.
func (r *rig) job() fix.Job {
	script := modeltest.Script(func(request model.Request) modeltest.Turn {
		r.calls.Add(1)
		turn := r.script(request)
		turn.Usage = &model.Usage{Output: 10_000}
		return turn
	})
	return fix.Job{
		Mask: mask(),
		Open: func(ctx context.Context, _, commit string) (*snapshot.Snapshot, func(), error) {
			return r.Open(ctx, nil, commit)
		},
		Model: func(_ context.Context, m record.Model) (*model.Choice, error) {
			return &model.Choice{Model: script, Name: m.Name, Price: model.Price{Output: 10 * money.Dollar}}, nil
		},
	}
}

// after lets time pass, and sweeps.
func (r *rig) after(d time.Duration) {
	r.Helper()
	r.clock.Add(int64(d / time.Second))
	r.ok(flow.Sweep(r.Context(), r.effects()))
}

// work runs the job of the next dispatch, and sweeps.
func (r *rig) work() build.Outcome {
	r.Helper()
	d := r.repo.Dispatches()[r.answered]
	r.answered++
	outcome, err := r.job().Run(r.Context(), r.apiFor(d.Run), d.Inputs[job.Input])
	r.ok(err)
	r.after(0)
	return outcome
}

func (r *rig) find(title, path, quote string) *record.Finding {
	f := &record.Finding{State: finding.Waiting, Commit: r.repo.Head(""), Finding: finding.Finding{
		ID: record.NewID(r.repo.ID, title), Repo: r.repo.ID, Severity: finding.High, Title: title,
		Body: "Every bill is wrong. Closes #1, says @someone.", Fix: "Add them.", Evidence: []finding.Evidence{{Path: path, Line: 3, Quote: quote}},
	}}
	r.put(f)
	return f
}

func (r *rig) defect() *record.Finding { return r.find("Total subtracts", "total.go", "return a - b") }

// yes answers a finding, and returns the id of its build.
func (r *rig) yes(f *record.Finding) string {
	return must(r.decider().Decide(r.Context(), f.ID, decision.Reply{Answer: finding.Yes, Via: "link"})).Build
}

// pull takes a defect as far as its pull request.
func (r *rig) pull() (id string, pull codehosttest.PullRequest) {
	r.Helper()
	id = r.yes(r.defect())
	r.work()
	return id, r.repo.PullRequests()[0]
}

// scout runs drift, and calls meanwhile whenever the briefing waits.
func (r *rig) scout(meanwhile func()) briefing.Briefing {
	none := func(context.Context, settings.Stage) (*model.Choice, error) { return nil, nil }
	run := must(r.Start(r.Context(), flow.Order{Repo: r.repo.ID}))
	return must(scout.Scout{
		Env: r.Env, Code: r, Drift: docdrift.Engine{}, Mask: mask(), Models: none,
		Caps: r.settings.Caps, Mailer: r.post(), Effects: r.effects(), Shipper: r.planner(),
		Sleep: func(context.Context, time.Time) error {
			r.after(5 * time.Minute)
			meanwhile()
			return nil
		},
	}.Run(r.Context(), run.ID))
}

// want checks a build's state, its finding's, and what it says.
func (r *rig) want(id string, state record.BuildState, of finding.State, words ...string) *record.Build {
	r.Helper()
	b := must(record.Get[record.Build](r.Context(), r.DB, id))
	if f := must(record.Get[record.Finding](r.Context(), r.DB, b.Finding.ID)); b.State != state || f.State != of {
		r.Fatalf("the build is %s and its finding %s, want %s and %s: %s %q", b.State, f.State, state, of, b.Why, b.Change.Reasons)
	}
	r.holds(b.Why+strings.Join(b.Change.Reasons, "\n"), words...)
	return b
}

func (r *rig) holds(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Errorf("no %q in: %s", word, text)
		}
	}
}

// wantMail checks how every subject so far begins.
func (r *rig) wantMail(starts ...string) {
	r.Helper()
	r.after(0)
	var subjects []string
	for _, m := range r.mails {
		subjects = append(subjects, m.Subject)
	}
	if !slices.EqualFunc(subjects, starts, strings.HasPrefix) {
		r.Fatalf("the emails are %q, want %q", subjects, starts)
	}
}

func (r *rig) ledger() *record.Ledger { return must(r.DB.Ledger(r.Context(), "2027-01")) }

// wantRest checks that nothing is left to do, and that no money is held.
func (r *rig) wantRest() {
	r.Helper()
	r.after(2 * time.Hour)
	for _, e := range must(record.List[record.Effect](r.Context(), r.DB, "")) {
		r.Errorf("left to do: %+v", e)
	}
	if held := r.ledger().Held; len(held) > 0 {
		r.Errorf("still held: %v", held)
	}
}

func equal[T comparable](r *rig, got, want T) {
	if r.Helper(); got != want {
		r.Errorf("got %v, want %v", got, want)
	}
}
