package github_test

import (
	"fmt"
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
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

func TestDriftCostsNoRequestForEachBrokenLink(t *testing.T) {
	code, page := files{}, ""
	for i := range 60 {
		code[fmt.Sprintf("docs/page%d.md", i)] = fmt.Sprintf("# Page %d\n", i)
		page += fmt.Sprintf("[a](docs/page%d.md)\n", i)
	}
	code["README.md"] = page
	r, local := newRig(t, readme()), gittest.New(t, code)
	r.hub.Configure(func(c *codehosttest.Config) { c.PageSize = 100 })
	local.Git("mv", "docs", "manual")
	head := local.Commit(nil)
	r.repo.Git("fetch", "--quiet", local.Dir, "+refs/heads/main:refs/heads/moved")
	today := must(must(git.Open(t.Context(), local.Dir)).ok(t).Snapshot(t.Context(), head)).ok(t)
	defer today.Close()
	found := must(docdrift.Engine{}.Check(t.Context(), drift.Query{Code: today, History: r.History(r.repo.ID, head)})).ok(t).Findings
	equal(t, len(found), 1)
	equal(t, found[0].Introduced.ID, head)
	equal(t, len(found[0].Edits), 60)
	equal(t, len(r.hub.Requests()), 6) // two queries, the page's log, the page as it was, and two for the commit's changes
}
