package github_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func (r *rig) app(t *testing.T) *github.App {
	return must(github.NewApp(r.options, must(github.ParseCredentials(r.hub.AppSecret())).ok(t))).ok(t)
}

// as returns a client that holds only a role's tokens.
func (r *rig) as(t *testing.T, role codehost.Role) *github.Client {
	o := r.options
	o.Token = r.app(t).Tokens(role)
	return github.New(o)
}

func TestEachRoleCanDoItsJobAndNoOther(t *testing.T) {
	r := newRig(t, files{".github/workflows/build.yml": buildWorkflow})
	ctx, id, head := t.Context(), r.repo.ID, r.repo.Head("")
	for role, want := range map[codehost.Role]string{
		codehost.Read:    "read",
		codehost.Brief:   "read commit",
		codehost.Approve: "read issue dispatch",
		codehost.Publish: "read commit pull checks",
	} {
		c := r.as(t, role)
		r.repo.Push(string(role), codehosttest.Change{Write: readme()})
		var could []string
		for _, job := range []struct {
			name string
			err  error
		}{
			{"read", must(c.Head(ctx, id)).err},
			{"commit", must(c.CommitBrief(ctx, id, "a.md", nil)).err},
			{"issue", must(c.OpenIssue(ctx, id, "Title", "")).err},
			{"dispatch", must(c.Dispatch(ctx, id, "build.yml", files{"id": "b1"})).err},
			{"pull", must(c.OpenPullRequest(ctx, id, codehost.NewPullRequest{Branch: string(role), Title: "Title"})).err},
			{"checks", must(c.Checks(ctx, id, head)).err},
			{"workflow", must(c.CreateTree(ctx, id, head, []snapshot.Change{{Path: ".github/workflows/new.yml"}})).err},
		} {
			if job.err == nil {
				could = append(could, job.name)
			} else {
				equal(t, done(job.err).fails(t, "403", "the call needs ").Final, true)
			}
		}
		equal(t, strings.Join(could, " "), want)
	}
}

func TestATokenReachesOneRepositoryForAnHour(t *testing.T) {
	r := newRig(t, readme())
	other := r.hub.Add("acme/other", readme())
	app := r.app(t)
	token := must(app.Token(t.Context(), r.repo.ID, codehost.Read)).ok(t)
	repos, permissions := r.hub.Grant(token.Value)
	equal(t, repos, []string{r.repo.ID})
	equal(t, permissions, codehost.Read.Permissions())
	equal(t, strings.Contains(fmt.Sprintf("%+v", token), token.Value), false)
	must(app.Token(t.Context(), r.repo.ID, "admin")).fails(t, "not a role")

	o := r.options
	o.Token = func(context.Context, string) (string, error) { return token.Value, nil }
	must(github.New(o).Head(t.Context(), other.ID)).is(t, codehost.ErrNoAccess)

	tokens := app.Tokens(codehost.Read)
	next := func(repo string) string { return must(tokens(t.Context(), repo)).ok(t) }
	first := next(r.repo.ID)
	equal(t, []bool{next(r.repo.ID) == first, next(other.ID) == first}, []bool{true, false})
	r.pass(50 * time.Minute)
	equal(t, next(r.repo.ID) == first, false)
	r.pass(10 * time.Minute)
	must(github.New(o).Head(t.Context(), r.repo.ID)).fails(t, "expired")
}

func TestCheckNamesWhatIsMissing(t *testing.T) {
	r := newRig(t, nil)
	app := r.app(t)
	check := func() result[struct{}] { return done(app.Check(t.Context(), r.repo.ID)) }
	check().ok(t)
	r.hub.Configure(func(c *codehosttest.Config) { c.Granted["issues"] = codehost.ReadAccess; delete(c.Granted, "checks") })
	check().fails(t, "lacks checks: read, issues: write", "/settings/installations/")
	must(app.Token(t.Context(), r.repo.ID, codehost.Read)).ok(t)
	r.hub.Configure(func(c *codehosttest.Config) { c.Suspended = true })
	check().fails(t, "suspended")
	r.repo.Configure(func(s *codehosttest.Settings) { s.NotInstalled = true })
	check().fails(t, "/installations/new")
	must(r.as(t, codehost.Read).Head(t.Context(), r.repo.ID)).is(t, codehost.ErrNoAccess)
}

func TestCredentials(t *testing.T) {
	r := newRig(t, nil)
	code := r.hub.ManifestCode()
	r.hub.Fail(codehosttest.Fault{Status: codehosttest.Drop})
	equal(t, strings.Contains(must(github.ConvertManifest(t.Context(), r.options, code)).fails(t).Message, code), false)
	credentials := must(github.ConvertManifest(t.Context(), r.options, code)).ok(t)
	must(github.ConvertManifest(t.Context(), r.options, code)).fails(t, "works once")
	equal(t, must(github.ParseCredentials(credentials.Encode())).ok(t), credentials)
	equal(t, fmt.Sprintf("%+v", credentials), "GitHub App 4242")
	done(must(github.NewApp(r.options, credentials)).ok(t).Check(t.Context(), r.repo.ID)).ok(t)

	revoked := must(github.ParseCredentials(codehosttest.New(t).AppSecret())).ok(t)
	done(must(github.NewApp(r.options, revoked)).ok(t).Check(t.Context(), r.repo.ID)).fails(t, "key was revoked")
	must(github.NewApp(r.options, github.Credentials{ID: 1, PEM: "text"})).fails(t, "not an RSA key")
	must(github.ParseCredentials(credentials.PEM)).fails(t, "saturday setup")
}

func TestTheManifestAsksForWhatTheRolesNeedAndNoMore(t *testing.T) {
	var manifest struct {
		Public      bool
		Hook        json.RawMessage      `json:"hook_attributes"`
		Permissions codehost.Permissions `json:"default_permissions"`
	}
	done(json.Unmarshal(must(os.ReadFile("../../../../infra/github-app.json")).ok(t), &manifest)).ok(t)
	equal(t, manifest.Permissions, codehost.AppPermissions())
	if manifest.Public || manifest.Hook != nil || manifest.Permissions["workflows"] != "" {
		t.Errorf("the App must be private, with no webhook and no power over workflows: %+v", manifest)
	}
}
