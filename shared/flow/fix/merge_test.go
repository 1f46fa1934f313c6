package fix_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestYesIsMergedOnceTheNamedChecksPass(t *testing.T) {
	r := newRig(t, nil)
	id, pull := r.pull()
	r.holds(pull.Body, "Every bill is wrong", "## Plan", "| audit-aftermath |", "It cost $", "To undo")
	if said := pull.Body + r.repo.Git("log", "-1", "--format=%B", pull.Head); strings.Contains(said, "Closes #1") || strings.Contains(said, " @someone") {
		t.Errorf("a model's text is live: %s", said)
	}
	for _, step := range [][3]string{{"lint", "success", "has not reported"}, {"test", "failure", "failed"}} {
		r.repo.Check(pull.Head, step[0], step[1])
		r.after(time.Minute)
		r.want(id, record.BuildChecking, finding.Accepted, step[2])
	}
	r.wantMail()

	r.repo.Commit(files{"other.txt": "The base moves on.\n"})
	r.repo.Check(pull.Head, "test", "success")
	r.after(time.Minute)
	b := r.want(id, record.BuildMerged, finding.Shipped)
	r.holds(r.repo.Git("show", "main:total.go"), "a + b")
	equal(r, len(b.Phases), 8)
	equal(r, b.Spent, money.Amount(r.calls.Load())*10*money.Cent)
	equal(r, r.ledger().Spent, b.Spent)
	r.wantRest()
	r.wantMail("Done and merged")
}

func TestWhatLeavesAPullRequestToAPerson(t *testing.T) {
	push := func(r *rig, pull codehosttest.PullRequest) {
		// It borrows the sealed message, and its checks pass.
		change := codehosttest.Change{Message: r.repo.Git("log", "-1", "--format=%B", pull.Head), Write: files{"total.go": broken + "// more\n"}}
		r.repo.Check(r.repo.Push(pull.Branch, change), "test", "success")
	}
	for why, spoil := range map[string]func(*rig, codehosttest.PullRequest){
		"seal does not match": push,
		"asked for changes": func(r *rig, p codehosttest.PullRequest) {
			r.repo.Review(p.Number, "owner", codehost.ChangesRequested, "No.")
		},
		"merge switch is off": func(r *rig, _ codehosttest.PullRequest) { r.turn(switches.Merge, false) },
		"total.go": func(r *rig, _ codehosttest.PullRequest) {
			r.repo.Commit(files{repoconfig.File: "checks: [test]\nprotected: [total.go]\n"})
		},
		"a branch rule": func(r *rig, _ codehosttest.PullRequest) {
			r.repo.Configure(func(s *codehosttest.Settings) { s.MergeRefusal = "a branch rule" })
		},
		"is not the commit that Saturday sealed": func(r *rig, p codehosttest.PullRequest) {
			r.hub.Fail(codehosttest.Fault{Method: http.MethodPut, Path: "/merge", First: func() { push(r, p) }})
		},
	} {
		t.Run(why, func(t *testing.T) {
			r := newRig(t, nil)
			id, pull := r.pull()
			r.repo.Check(pull.Head, "test", "success")
			spoil(r, pull)
			r.after(time.Minute)
			r.after(time.Minute)
			r.want(id, record.BuildWaiting, finding.Accepted, why)
			equal(r, r.repo.PullRequests()[0].MergeCommit, "")
			if strings.Contains(why, "seal") || why == "total.go" {
				r.wantMail("The pull request has changed, or the write policy no longer allows it")
			} else {
				r.wantMail("A pull request waits for you")
			}
		})
	}
}

func TestWithNoChecksItSaysWhyOnceAndRecordsAPersonsMerge(t *testing.T) {
	r := newRig(t, nil)
	id, pull := r.pull()
	r.after(2 * time.Hour)
	r.repo.Check(pull.Head, "test", "success") // too late: the owner has been told that it is theirs
	r.after(day)
	r.after(day)
	r.want(id, record.BuildWaiting, finding.Accepted, "no check has reported")
	equal(r, len(r.repo.PullRequests()[0].Comments), 1)

	r.repo.Merge(pull.Number)
	r.wantRest()
	r.want(id, record.BuildMerged, finding.Shipped)
	r.wantMail("A pull request waits for you")
}

func TestAYesGivenWhileMergingWasOffIsNeverMerged(t *testing.T) {
	r := newRig(t, nil)
	r.turn(switches.Merge, false)
	f := r.defect()
	r.holds(must(r.decider().Offer(t.Context(), f, finding.Yes)).Promise, "only you will merge")
	id := r.yes(f)
	r.turn(switches.Merge, true)
	r.work()
	r.want(id, record.BuildWaiting, finding.Accepted, "off when you said Yes")

	r.repo.Close(1)
	r.wantRest()
	r.want(id, record.BuildClosed, finding.Waiting)
}

func TestAChangeToAnExistingTestWaitsForAPerson(t *testing.T) {
	r := newRig(t, files{"total_test.go": "package shop // want 3\n"})
	r.script = buildtest.Fix(mend(), buildtest.Edit{Path: "total_test.go", Old: "3", New: "4"})
	id, _ := r.pull()
	r.want(id, record.BuildWaiting, finding.Accepted, "total_test.go")
}

func TestLostAnswersRepeatNothing(t *testing.T) {
	r := newRig(t, nil)
	id := r.yes(r.defect())
	must(r.job().Run(t.Context(), r.api(), id))
	for _, path := range []string{"/git/refs", "/pulls"} {
		r.hub.Fail(codehosttest.Fault{Method: http.MethodPost, Path: path, Status: http.StatusBadGateway, After: true})
	}
	r.hub.Fail(codehosttest.Fault{Method: http.MethodPut, Path: "/merge", Status: http.StatusBadGateway, After: true})
	for range 6 {
		r.clock.Add(300)
		_ = flow.Sweep(t.Context(), r.effects())
		for _, pull := range r.repo.PullRequests() {
			r.repo.Check(pull.Head, "test", "success")
		}
	}
	r.want(id, record.BuildMerged, finding.Shipped)
	equal(r, len(r.repo.PullRequests()), 1)
	equal(r, r.repo.Git("rev-list", "--count", "main"), "2")
	r.wantMail("Done and merged")
}
