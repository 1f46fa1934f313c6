package fix_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// submitted runs a build's job, and leaves the patch to be published with the App's token.
func (r *rig) submitted() (id string) {
	id = r.yes(r.defect())
	must(r.job().Run(r.Context(), r.api(), id))
	options := github.Options{APIURL: r.hub.URL, Now: r.Now}
	options.Token = must(github.NewApp(options, must(github.ParseCredentials(r.hub.AppSecret())))).Tokens(codehost.Publish)
	r.client = github.New(options)
	return id
}

func TestABranchRuleThatWantsSignedCommitsIsMet(t *testing.T) {
	r := newRig(t, nil)
	r.repo.Configure(func(s *codehosttest.Settings) { s.SignedOnly = true })
	id := r.submitted()
	r.after(0)
	r.want(id, record.BuildChecking, finding.Accepted)
}

func TestAPatchMovesToTheHeadIfAWorkflowChangedDuringTheBuild(t *testing.T) {
	r := newRig(t, files{".github/workflows/ci.yml": "on: push\n"})
	id := r.submitted()
	head := r.repo.Commit(files{".github/workflows/ci.yml": "on: pull_request\n"})
	r.after(0)
	b := r.want(id, record.BuildChecking, finding.Accepted)
	equal(r, r.repo.Git("rev-parse", b.Change.Branch+"^"), head)
	r.repo.Check(b.Change.Commit, "test", "success")
	r.after(5 * time.Minute)
	r.want(id, record.BuildMerged, finding.Shipped)
}

func TestAPatchThatNoLongerAppliesIsNotForcedOntoTheHead(t *testing.T) {
	r := newRig(t, files{".github/workflows/ci.yml": "on: push\n"})
	id := r.submitted()
	r.repo.Commit(files{".github/workflows/ci.yml": "on: pull_request\n", "total.go": "package shop\n"})
	r.after(0)
	r.want(id, record.BuildFailed, finding.Waiting, "total.go")
	equal(r, len(r.repo.PullRequests()), 0)
}

func TestABranchThatIsForbiddenAtTheHeadFailsTheBuild(t *testing.T) {
	r := newRig(t, nil)
	id := r.submitted()
	r.hub.Fail(codehosttest.Fault{Path: "/git/refs", Status: http.StatusForbidden, Times: 1_000})
	r.after(0)
	r.want(id, record.BuildFailed, finding.Waiting, "403")
}
