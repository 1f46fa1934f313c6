package gatekeeper_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/drift"
	"github.com/saturday/saturday/shared/finding"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/forge/forgetest"
	"github.com/saturday/saturday/shared/forge/github"
	"github.com/saturday/saturday/shared/gatekeeper"
	"github.com/saturday/saturday/shared/identity"
	"github.com/saturday/saturday/shared/identity/identitytest"
	"github.com/saturday/saturday/shared/identity/oidc"
	"github.com/saturday/saturday/shared/money"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/seal"
	"github.com/saturday/saturday/shared/secret/gitleaks"
	"github.com/saturday/saturday/shared/store"
	"github.com/saturday/saturday/shared/switches"
	"github.com/saturday/saturday/shared/wire/cloud/hub"
)

const (
	buildID  = "abcdef-12345678"
	theRun   = 41
	modelKey = "the owner's key"
)

// rig is a gatekeeper that watches two repositories, with one build that waits for its job.
type rig struct {
	*testing.T
	flow.Desk
	issuer      *identitytest.Issuer
	repo, other *forgetest.Repo
	github      *github.Client
	binary      *gatekeeper.Binary
	url         string
	// lose is how many of the next answers are lost on their way back.
	lose, submitted atomic.Int64
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	host, backend := forgetest.Serve(t), store.Memory()
	r := &rig{
		T: t, issuer: identitytest.Serve(t), github: github.New(github.Options{APIURL: host.URL, Token: host.Tokens, Now: time.Now}),
		Desk: flow.Desk{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: time.Now},
		repo: host.Add("acme/shop", map[string]string{"a.txt": "old\n"}), other: host.Add("acme/blog", nil),
	}
	r.binary = &gatekeeper.Binary{Blobs: r.Blobs, Now: time.Now, Link: func(_ context.Context, key string, _ time.Duration) (string, error) { return key, nil }}
	verifier := oidc.New(r.issuer.URL, &http.Client{}, time.Now)
	builds := gatekeeper.Builds{
		Keeper: building.Gatekeeper{Desk: r.Desk, Mask: gitleaks.New()}, Submitted: func(context.Context) { r.submitted.Add(1) },
		Access: func(context.Context) (gatekeeper.Access, error) { return gatekeeper.Access{Key: modelKey}, nil },
	}
	handler := gatekeeper.Server{Log: slog.New(slog.DiscardHandler), Failed: func(_ context.Context, err error) { t.Log(err) }, Door: &gatekeeper.Door{
		Verify: func(ctx context.Context, token string) (identity.Job, error) {
			return verifier.Verify(ctx, token, r.url)
		},
		Watched:    func(name string) (string, bool) { return "github.com/" + name, strings.HasPrefix(name, "acme/") },
		Repository: r.github.Repository,
	}}.Handler(append(builds.Endpoints(), r.binary.Endpoint(building.Workflow), gatekeeper.DryRuns{Blobs: r.Blobs}.Endpoint(building.Workflow))...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.lose.Add(-1) >= 0 {
			w.WriteHeader(http.StatusGatewayTimeout)
			w = httptest.NewRecorder()
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + gatekeeper.Path

	f, head := finding.Finding{ID: "f", Repo: r.repo.ID, Title: "It is old"}, r.repo.Head("")
	r.ok(r.DB.Update(t.Context(), func(tx *record.Tx) error {
		tx.Put(&record.Repo{ID: r.repo.ID}, &record.Finding{Finding: f, State: finding.Accepted, Build: buildID}, &record.Build{
			ID: buildID, Repo: r.repo.ID, Finding: f, State: record.BuildStarting, Base: head, Cap: money.Dollar, Job: record.Job{Run: theRun},
			Leave: record.Leave{Most: money.Dollar, Writer: record.Model{Name: "compatible/m"}}, Terms: record.Terms{Commit: head, Files: 10, Lines: 500},
		})
		return nil
	}))
	return r
}

func (r *rig) ok(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) job() identity.Job {
	return identitytest.Dispatched(r.repo.Name, r.repo.Number, building.Workflow, theRun)
}

func (r *rig) with(token func(context.Context, string) (string, error)) *gatekeeper.Gate {
	return &gatekeeper.Gate{Client: gatekeeper.Client{URL: r.url, HTTP: &http.Client{}, Token: token, Sleep: func(context.Context, time.Duration) error { return nil }}}
}

// as gets its tokens the way that a job does.
func (r *rig) as(job identity.Job) *gatekeeper.Gate {
	env := r.issuer.Env(job)
	source, err := identity.NewSource(&http.Client{}, func(name string) string { return env[name] })
	r.ok(err)
	return r.with(source.Token)
}

func (r *rig) build() *record.Build {
	b, err := record.Get[record.Build](r.Context(), r.DB, buildID)
	r.ok(err)
	return b
}

func (r *rig) publish() {
	r.ok(flow.Sweep(r.Context(), flow.Effects{Desk: r.Desk, Performers: building.Publisher{
		Desk: r.Desk, Code: hub.Code{Client: r.github}, Drift: drift.Engine{}, Mask: gitleaks.New(), Caps: config.DefaultCaps(), Branches: r.github, Pulls: r.github,
		Keys: func(context.Context) (seal.Keys, error) { return seal.NewKeys(), nil },
	}.Performers()}))
}
