package github_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
)

func TestAnIssueWhoseAnswerWasLostIsFound(t *testing.T) {
	const marker = "<!-- f1 -->"
	r := newRig(t, readme())
	r.repo.OpenIssue("Too old", marker)
	r.pass(time.Hour)
	r.propose(t, "fix", codehosttest.Change{Write: files{"a": "a"}}, marker)
	for range 7 {
		r.repo.OpenIssue("Quotes it", "see "+marker)
	}
	equal(t, must(r.FindIssue(t.Context(), r.repo.ID, marker, r.now())).ok(t), "")

	r.hub.Fail(codehosttest.Fault{Status: codehosttest.Drop, After: true})
	must(r.OpenIssue(t.Context(), r.repo.ID, "Title", marker+"\nBody")).fails(t)
	equal(t, must(r.FindIssue(t.Context(), r.repo.ID, marker, r.now())).ok(t), "https://github.com/acme/shop/issues/10")

	r.hub.Fail(codehosttest.Fault{})
	r.hub.Fail(codehosttest.Fault{Status: 500}) // on the second page
	must(r.FindIssue(t.Context(), r.repo.ID, marker, r.now())).fails(t, "500")
}

func TestLongIssuesAreCutAndIssuesCanBeOff(t *testing.T) {
	r := newRig(t, nil)
	long := strings.Repeat("é", 70_000)
	must(r.OpenIssue(t.Context(), r.repo.ID, long, long)).ok(t)
	issue := r.repo.Issues()[0]
	equal(t, []int{utf8.RuneCountInString(issue.Title), utf8.RuneCountInString(issue.Body)}, []int{200, 60_000})

	r.repo.Configure(func(s *codehosttest.Settings) { s.IssuesOff = true })
	equal(t, must(r.OpenIssue(t.Context(), r.repo.ID, "Title", "")).fails(t, "turn on Issues").Final, true)
}

func TestRecent(t *testing.T) {
	r := newRig(t, readme())
	head := r.repo.Head("")
	for _, age := range []string{"old", "new"} {
		r.pass(time.Hour)
		for _, n := range []string{" 1", " 2", " 3", " 4"} {
			r.repo.OpenIssue(age+n, "")
		}
		r.repo.Merge(r.propose(t, age, codehosttest.Change{Write: files{age: age}}, "").Number)
		r.repo.AddRun(head, age, "failure")
		r.repo.AddRun(head, "green", "success")
		r.repo.Release(age, "notes")
	}
	list := func(kind codehost.ItemKind, limit int) (got []string) {
		for _, item := range must(r.as(t, codehost.Read).Recent(t.Context(), r.repo.ID, kind, r.now(), limit)).ok(t) {
			got = append(got, item.Title+": "+item.State)
		}
		return got
	}
	equal(t, list(codehost.Issues, 9), []string{"new 4: open", "new 3: open", "new 2: open", "new 1: open"})
	equal(t, list(codehost.Issues, 1), []string{"new 4: open"})
	equal(t, list(codehost.PullRequests, 9), []string{"Propose new: merged"})
	equal(t, list(codehost.FailedRuns, 9), []string{"new: failure"})
	equal(t, list(codehost.Releases, 9), []string{"new: released"})
	must(r.Recent(t.Context(), r.repo.ID, "gossip", r.now(), 1)).fails(t, "choose issues")
}
