package flow_test

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob/dir"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	repoID = "github.com/acme/shop"
	week   = 7 * 24 * time.Hour
)

// The rules take long to load, so the tests share them.
var mask = sync.OnceValue(gitleaks.New)

// rig is the flow over real git, SQLite and files, with a scripted model, Resend's stand-in and a clock that tests move.
type rig struct {
	*testing.T
	flow.Env
	git     *gittest.Repo
	resend  *mailtest.Resend
	clock   atomic.Int64
	keys    signing.Keys
	caps    repoconfig.Caps
	tracker decision.Tracker
	code    flow.Code
	tests   testrun.Opener

	// Either script may be nil. Without a researcher, no model is named.
	researcher, judge modeltest.Script
	price             model.Price
	parallel          int
	mu                sync.Mutex
	requests          []model.Request
}

func newRig(t *testing.T, files map[string]string) *rig {
	t.Parallel()
	r := &rig{T: t, git: gittest.New(t, files), keys: signing.NewKeys(), caps: repoconfig.DefaultCaps(), code: checkout{}}
	r.clock.Store(time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC).Unix())
	home := t.TempDir()
	backend := must(sqlite.Open(t.Context(), filepath.Join(home, "saturday.db")))
	t.Cleanup(func() { _ = backend.Close() })
	r.Env = flow.Env{
		DB: record.Open(backend), Blobs: dir.New(home), Switches: switches.Stored(backend),
		Now: func() time.Time { return time.Unix(r.clock.Load(), 0).UTC() },
	}
	r.resend = mailtest.Serve(t, mailtest.Options{Now: r.Now})
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) wait(d time.Duration) { r.clock.Add(int64(d / time.Second)) }

type checkout struct{ flow.History } // these tests build nothing, so nothing is Copied

func (checkout) Head(ctx context.Context, repo *record.Repo) (string, error) {
	opened, err := git.Open(ctx, repo.Dir)
	if err != nil {
		return "", err
	}
	if repo.Branch != "" {
		return opened.BranchHead(ctx, repo.Branch)
	}
	return opened.Head(ctx)
}

func (checkout) Contains(ctx context.Context, repo *record.Repo, commit, earlier string) (bool, error) {
	return must(git.Open(ctx, repo.Dir)).Contains(ctx, commit, earlier)
}

func (checkout) OpenHistory(ctx context.Context, repo *record.Repo, commit string) history.Source {
	opened, err := git.Open(ctx, repo.Dir)
	if err != nil {
		return nil
	}
	return opened.History(commit)
}

func (checkout) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := must(git.Open(ctx, repo.Dir)).Snapshot(ctx, commit)
	return code, func() { _ = code.Close() }, err
}

func (r *rig) models(_ context.Context, stage settings.Stage) (*model.Choice, error) {
	script := r.researcher
	switch {
	case r.researcher == nil || stage == settings.Brief:
		return nil, nil
	case stage == settings.SecondPass && r.judge != nil:
		script = r.judge
	case stage == settings.SecondPass:
		script = rules(ruling{Verdict: "confirmed", Reason: "Nothing guards it."})
	}
	recorded := modeltest.Script(func(request model.Request) modeltest.Turn {
		r.mu.Lock()
		r.requests = append(r.requests, request)
		r.mu.Unlock()
		return script(request)
	})
	return &model.Choice{Model: recorded, Name: "compatible/script", Price: r.price, Parallel: r.parallel}, nil
}

func (r *rig) post() notify.Mailer {
	return notify.Mailer{
		Env: r.Env, From: "saturday@example.com", To: []string{"owner@example.com"},
		Linker: func(context.Context) (signing.Linker, error) {
			return signing.Linker{Base: "http://127.0.0.1:7878", Keys: r.keys, Life: 2 * week}, nil
		},
		Sender: func(context.Context) (mail.Sender, error) {
			return resend.New(&http.Client{}, r.resend.URL, "key"), nil
		},
	}
}

func (r *rig) effects() flow.Effects {
	return flow.Effects{Env: r.Env, Handlers: map[record.EffectKind]flow.EffectHandler{
		record.SendMail:  r.post().Handler(),
		record.Accept:    decision.Acceptor{Env: r.Env, Code: r.code, Drift: docdrift.Engine{}, Mask: mask()}.Handler(),
		record.OpenIssue: decision.Issues(r.Env, r.tracker),
	}}
}

func (r *rig) decider() decision.Decider {
	return decision.Decider{Env: r.Env, Tracker: r.tracker, Effects: r.effects()}
}

func (r *rig) steps() scout.Scout {
	return scout.Scout{
		Env: r.Env, Code: r.code, Drift: docdrift.Engine{}, Mask: mask(), Models: r.models, Tests: r.tests,
		Caps: r.caps, History: checkout{}, Mailer: r.post(), Effects: r.effects(),
		Sleep: func(_ context.Context, until time.Time) error {
			r.clock.Store(until.Unix() + 1)
			return nil
		},
	}
}

func (r *rig) order(topic string) flow.Order {
	return flow.Order{Repo: repoID, Name: "shop", Dir: r.git.Dir, Topic: topic}
}

// scout makes one whole run. Afterwards r.requests holds that run's requests.
func (r *rig) scout(topic string) briefing.Briefing {
	r.Helper()
	return r.aimed(topic, record.Aim{})
}

func (r *rig) aimed(topic string, aim record.Aim) briefing.Briefing {
	r.Helper()
	order := r.order(topic)
	order.Aim = aim
	r.requests = nil
	r.wait(time.Second)
	told, err := r.steps().Run(r.Context(), must(r.Start(r.Context(), order)).ID)
	if err != nil {
		r.Fatal(err)
	}
	return told
}

func (r *rig) turn(topic string) coverage.TopicDue {
	return *coverage.Find(must(r.DB.Repo(r.Context(), repoID)).Topics, topic)
}

func (r *rig) finding(id string) *record.Finding {
	return must(record.Get[record.Finding](r.Context(), r.DB, id))
}

// want checks a run's status, its verdicts in order, and how many emails have gone in all.
func (r *rig) want(told briefing.Briefing, status briefing.Status, emails int, verdicts ...finding.Verdict) {
	r.Helper()
	var got []finding.Verdict
	for _, j := range told.Findings {
		got = append(got, j.Verdict)
	}
	if sent := len(r.resend.Sent()); told.Status != status || sent != emails || !slices.Equal(got, verdicts) {
		r.Fatalf("got %s, %d emails, %v; want %s, %d, %v\n%s", told.Status, sent, got, status, emails, verdicts, told.Markdown())
	}
}

func (r *rig) contains(text, want string) {
	r.Helper()
	if !strings.Contains(text, want) {
		r.Errorf("%q is not in:\n%s", want, text)
	}
}
