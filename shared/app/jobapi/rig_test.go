package jobapi_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/safety/jobidentity/oidc"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
)

const (
	buildID  = "abcdef-12345678"
	theRun   = 41
	modelKey = "the owner's key"
)

type remote = jobapi.Remote[fix.Assignment, fix.Report, fix.Submission]

// rig is a gatekeeper that watches two repositories, with one build that waits for its job.
type rig struct {
	*testing.T
	flow.Env
	issuer      *jobidentitytest.Issuer
	repo, other *codehosttest.Repo
	github      *github.Client
	binary      *jobapi.Binary
	url         string
	// lose is how many of the next answers are lost on their way back.
	lose, submitted atomic.Int64
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	host, backend := codehosttest.Serve(t), store.Memory()
	r := &rig{
		T: t, issuer: jobidentitytest.Serve(t), github: github.New(github.Options{APIURL: host.URL, Token: host.Tokens, Now: time.Now}),
		Env:  flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: time.Now},
		repo: host.Add("acme/shop", map[string]string{"a.txt": "old\n"}), other: host.Add("acme/blog", nil),
	}
	r.binary = &jobapi.Binary{Blobs: r.Blobs, Now: time.Now, Link: func(_ context.Context, key string, _ time.Duration) (string, error) { return key, nil }}
	verifier := oidc.New(r.issuer.URL, &http.Client{}, time.Now)
	api := jobapi.Server{
		Log: slog.New(slog.DiscardHandler), Failed: func(_ context.Context, err error) { t.Log(err) }, Submitted: func(context.Context) { r.submitted.Add(1) },
		Access: func(context.Context) (jobapi.Access, error) { return jobapi.Access{Key: modelKey}, nil },
	}
	api.Auth = &jobapi.Authenticator{
		Verify: func(ctx context.Context, token string) (jobidentity.Job, error) {
			return verifier.Verify(ctx, token, r.url)
		},
		Watched:    func(name string) (string, bool) { return "github.com/" + name, strings.HasPrefix(name, "acme/") },
		Repository: r.github.Repository,
	}
	builds := jobapi.Endpoints(api, fix.NewGatekeeper(r.Env, gitleaks.New()))
	handler := api.Handler(append(builds, r.binary.Endpoint(fix.Workflow), jobapi.DryRuns{Blobs: r.Blobs}.Endpoint(fix.Workflow))...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.lose.Add(-1) >= 0 {
			w.WriteHeader(http.StatusGatewayTimeout)
			w = httptest.NewRecorder()
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + jobapi.Path

	f, head := finding.Finding{ID: "f", Repo: r.repo.ID, Title: "It is old"}, r.repo.Head("")
	r.ok(r.DB.Update(t.Context(), func(tx *record.Tx) error {
		tx.Put(&record.Repo{ID: r.repo.ID}, &record.Finding{Finding: f, State: finding.Accepted, Build: buildID}, &record.Build{
			Task:    record.Task[record.BuildState]{ID: buildID, Repo: r.repo.ID, State: record.BuildStarting, Job: record.Job{Run: theRun}},
			Finding: f, Base: head, Cap: money.Dollar,
			Approval: record.Approval{Most: money.Dollar, Writer: record.Model{Name: "compatible/m"}}, Limits: record.Limits{Commit: head, Files: 10, Lines: 500},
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

func (r *rig) job() jobidentity.Job {
	return jobidentitytest.Dispatched(r.repo.Name, r.repo.Number, fix.Workflow, theRun)
}

func (r *rig) with(token func(context.Context, string) (string, error)) *remote {
	return &remote{Route: fix.Route(), Client: jobapi.Client{URL: r.url, HTTP: &http.Client{}, Token: token, Sleep: func(context.Context, time.Duration) error { return nil }}}
}

// as gets its tokens the way that a job does.
func (r *rig) as(job jobidentity.Job) *remote {
	env := r.issuer.Env(job)
	source, err := jobidentity.NewSource(&http.Client{}, func(name string) string { return env[name] })
	r.ok(err)
	return r.with(source.Token)
}

func (r *rig) build() *record.Build {
	b, err := record.Get[record.Build](r.Context(), r.DB, buildID)
	r.ok(err)
	return b
}

func (r *rig) publish() {
	r.ok(flow.Sweep(r.Context(), flow.Effects{Env: r.Env, Handlers: fix.Publisher{
		Env: r.Env, Code: githubapp.Code{Client: r.github}, Drift: docdrift.Engine{}, Mask: gitleaks.New(), Caps: repoconfig.DefaultCaps(), Branches: r.github, Pulls: r.github,
		Keys: func(context.Context) (signing.Keys, error) { return signing.NewKeys(), nil },
	}.Performers()}))
}
