package github_test

import (
	"fmt"
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/history/historytest"
)

func TestHistoryWithTheReadToken(t *testing.T) {
	r := newRig(t, nil)
	historytest.Run(t, func(dir, head string) history.Source {
		r.repo.Git("fetch", "--quiet", dir, "refs/heads/*:refs/heads/*")
		return r.as(t, codehost.Read).History(r.repo.ID, head)
	})
}

func TestActivityCostsNoRequestForEachCommitOrFile(t *testing.T) {
	code := files{}
	for i := range 60 {
		code[fmt.Sprint("file", i)] = ""
	}
	r := newRig(t, code)
	head := r.repo.Commit(files{"file7": "edited"})
	activity := must(history.Activity(t.Context(), r.History(r.repo.ID, head))).ok(t)
	equal(t, len(activity), 60)
	equal(t, activity["file7"].Commits, 2)
	equal(t, len(r.hub.Requests()), 4) // the log, the tree, and two queries
}

func TestAFailedQueryIsNotAnEmptyBlame(t *testing.T) {
	r := newRig(t, readme())
	must(r.History("github.com/acme/hidden", r.repo.Head("")).Blame(t.Context(), "README.md")).fails(t, "Could not resolve")
}
