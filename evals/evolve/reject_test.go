package evolve_test

import (
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
)

func TestARejectionFromElsewhereClosesThePullRequest(t *testing.T) {
	r := newRig(t, append(useless(), bullet(cure))...)
	r.after(time.Hour)
	p := r.search(forPattern, record.ProposalOpen)
	check(t, learn.Patterns{Env: r.Env}.Reject(t.Context(), p.ID, "Some of those files are written too."))
	r.after(time.Hour)
	if pull, err := r.client.PullRequest(t.Context(), p.Repo, p.Change.Pull); err != nil || pull.Open || pull.Merged {
		t.Errorf("the pull request is %+v: %v", pull, err)
	}
	contains(t, r.latest(forPattern, record.ProposalRejected).Why, "written too")
}
