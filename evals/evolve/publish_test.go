package evolve_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
)

// passed runs a search whose edit passes, and returns the effects that publish it with the App's token.
func passed(t *testing.T) (*rig, flow.Effects) {
	r := newRig(t, append(useless(), bullet(cure))...)
	r.repo.Commit(map[string]string{".github/workflows/ci.yml": "on: push\n"})
	r.after(time.Hour)
	r.approve(r.latest(forPattern, record.ProposalOffered))
	check(t, r.work())
	options := github.Options{APIURL: r.hub.URL, Now: r.Now}
	credentials, err := github.ParseCredentials(r.hub.AppSecret())
	check(t, err)
	app, err := github.NewApp(options, credentials)
	check(t, err)
	options.Token = app.Tokens(codehost.Publish)
	client := github.New(options)
	r.now = r.now.Add(10 * time.Minute)
	return r, flow.Effects{Env: r.Env, Handlers: learn.Publisher{Env: r.Env, Code: r, Mask: mask(), Branches: client, Pulls: client}.Performers()}
}

func TestAProposalMovesToTheHeadIfAWorkflowChangesBeforeItsBranchExists(t *testing.T) {
	r, effects := passed(t)
	r.hub.Fail(codehosttest.Fault{Path: "/git/refs", First: func() { r.repo.Commit(map[string]string{".github/workflows/ci.yml": "on: pull_request\n"}) }})
	check(t, flow.Sweep(t.Context(), effects))
	if parent := r.repo.Git("rev-parse", r.latest(forPattern, record.ProposalOpen).Change.Branch+"^"); parent != r.repo.Head("") {
		t.Errorf("the branch starts from %s", parent)
	}
}

func TestAProposalThatIsGivenUpClosesThePullRequestThatItNeverHeardOf(t *testing.T) {
	r, effects := passed(t)
	down := codehosttest.Fault{Path: "/pulls", Status: http.StatusBadGateway, Times: 1_000}
	r.hub.Fail(codehosttest.Fault{Method: http.MethodPost, Path: "/pulls", Status: http.StatusBadGateway, After: true, First: func() { r.hub.Fail(down) }})
	for range 7 {
		r.now = r.now.Add(time.Hour)
		_ = flow.Sweep(t.Context(), effects)
	}
	r.latest(forPattern, record.ProposalFailed)
	if !r.repo.PullRequests()[0].Open {
		t.Fatal("the pull request was closed during the outage")
	}

	r.hub.Heal()
	r.now = r.now.Add(2 * time.Hour)
	check(t, flow.Sweep(t.Context(), effects))
	if pull := r.repo.PullRequests()[0]; pull.Open || len(pull.Comments) != 1 {
		t.Errorf("the pull request is %+v", pull)
	}
}
