package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
)

func (r *rig) propose(t *testing.T, branch string, change codehosttest.Change, body string) codehost.PullRequest {
	t.Helper()
	r.repo.Push(branch, change)
	return must(r.OpenPullRequest(t.Context(), r.repo.ID, codehost.NewPullRequest{Branch: branch, Title: "Propose " + branch, Body: body})).ok(t)
}

func (r *rig) proposeFix(t *testing.T) codehost.PullRequest {
	t.Helper()
	return r.propose(t, "fix", codehosttest.Change{Write: files{"README.md": "# Fixed\n"}}, "")
}

func TestABranchGetsOnePullRequest(t *testing.T) {
	r := newRig(t, readme())
	r.proposeFix(t)
	head := r.repo.Push("saturday/a", codehosttest.Change{Write: files{"a": "a"}})
	must(r.FindPullRequest(t.Context(), r.repo.ID, "saturday/a")).is(t, codehost.ErrNotFound)
	ask := codehost.NewPullRequest{Branch: "saturday/a", Title: "Title", Body: "Body", Draft: true}
	r.hub.Fail(codehosttest.Fault{Method: "POST", First: func() { _, _ = github.New(r.options).OpenPullRequest(t.Context(), r.repo.ID, ask) }})
	equal(t, must(r.OpenPullRequest(t.Context(), r.repo.ID, ask)).ok(t), codehost.PullRequest{
		Number: 2, URL: "https://github.com/acme/shop/pull/2", Title: "Title", Body: "Body",
		Branch: "saturday/a", Head: head, Base: "main", Open: true, Draft: true, ChangedFiles: 1,
	})
	r.repo.Close(2)
	again := must(r.OpenPullRequest(t.Context(), r.repo.ID, ask)).ok(t)
	equal(t, []bool{again.Open, again.Merged, again.ClosedAt.Equal(r.now())}, []bool{false, false, true})
	equal(t, len(r.repo.PullRequests()), 2)
}

func TestMergeableIsUnknownUntilGitHubSays(t *testing.T) {
	r := newRig(t, readme())
	number := r.proposeFix(t).Number
	read := func() *bool { return must(r.PullRequest(t.Context(), r.repo.ID, number)).ok(t).Mergeable }
	equal(t, read(), nil)
	equal(t, read(), new(true))
	r.repo.Commit(files{"README.md": "# Clash\n"})
	equal(t, read(), nil)
	equal(t, read(), new(false))
	r.hub.Configure(func(c *codehosttest.Config) { c.Undecided = 1000 })
	equal(t, read(), nil)
}

func TestFiles(t *testing.T) {
	r := newRig(t, files{"migrations/001.sql": "create table t;\n", "a.txt": "one\n", "gone.txt": "bye\n"})
	pull := r.propose(t, "fix", codehosttest.Change{
		Delete: []string{"migrations/001.sql", "gone.txt"},
		Write:  files{"docs/001.sql": "create table t;\n", "a.txt": "two\n", "logo.png": "\x00\x01"},
	}, "")
	list := func() result[codehost.Files] { return must(r.Files(t.Context(), r.repo.ID, pull.Number)) }
	equal(t, list().ok(t), codehost.Files{Head: pull.Head, Stated: 4, List: []codehost.File{
		{Path: "a.txt", Status: "modified", Added: 1, Deleted: 1, Patch: "@@ -1 +1 @@\n-one\n+two"},
		{Path: "docs/001.sql", Previous: "migrations/001.sql", Status: "renamed", NoPatch: true},
		{Path: "gone.txt", Status: "removed", Deleted: 1, Patch: "@@ -1 +0,0 @@\n-bye"},
		{Path: "logo.png", Status: "added", NoPatch: true},
	}})

	r.hub.Configure(func(c *codehosttest.Config) { c.FileLimit = 3 })
	equal(t, list().ok(t).Complete(), false)
	r.hub.Fail(codehosttest.Fault{Path: "/files", First: func() { r.repo.Push("fix", codehosttest.Change{Write: readme()}) }})
	equal(t, list().fails(t, "changed while").Final, false)
}

func TestChecks(t *testing.T) {
	type repo = *codehosttest.Repo
	r := newRig(t, nil)
	for i, c := range []struct {
		name, want string
		set        func(r repo, sha string)
	}{
		{"no CI started", "", func(repo, string) {}},
		{"green on another commit", "", func(r repo, _ string) { r.Check(strings.Repeat("f", 40), "test", "success") }},
		{"passed on a re-run", "test passed", func(r repo, sha string) { r.Check(sha, "test", "failure"); r.Check(sha, "test", "success") }},
		{"running again", "test pending", func(r repo, sha string) { r.Check(sha, "test", "success"); r.Check(sha, "test", "queued") }},
		{"replaced by a later run", "test passed", func(r repo, sha string) {
			r.Check(sha, "test", "cancelled")
			r.AddRun(sha, "CI", "queued")
			r.Check(sha, "test", "success")
		}},
		{"one name in two workflows", "test failed", func(r repo, sha string) {
			r.CheckIn(sha, "API", "test", "failure")
			r.CheckIn(sha, "Web", "test", "success")
		}},
		{"a status hides no check run", "test failed", func(r repo, sha string) { r.Check(sha, "test", "timed_out"); r.Status(sha, "test", "success") }},
		{"held for approval", "CI held", func(r repo, sha string) { r.AddRun(sha, "CI", "action_required") }},
		{"a broken workflow", "CI failed", func(r repo, sha string) { r.AddRun(sha, "CI", "startup_failure") }},
		{"a run with no jobs is not green", "", func(r repo, sha string) { r.AddRun(sha, "test", "success") }},
		{"pages of check runs", "a failed, b skipped, c held, d unknown", func(r repo, sha string) {
			for i, word := range []string{"failure", "neutral", "waiting", "novel"} {
				r.Check(sha, "abcd"[i:i+1], word)
			}
		}},
		{"pages of statuses", "a passed, b pending, c unknown, d failed", func(r repo, sha string) {
			for i, word := range []string{"success", "pending", "novel", "error"} {
				r.Status(sha, "abcd"[i:i+1], word)
			}
		}},
	} {
		sha := fmt.Sprintf("%040x", i)
		c.set(r.repo, sha)
		var got []string
		for _, check := range must(r.Checks(t.Context(), r.repo.ID, sha)).ok(t) {
			got = append(got, check.Name+" "+string(check.State))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	r.hub.Fail(codehosttest.Fault{Path: "/check-runs", Status: 403})
	must(r.Checks(t.Context(), r.repo.ID, strings.Repeat("f", 40))).fails(t, "fine-grained")
}

func TestACommentLeavesAVerdictStanding(t *testing.T) {
	r := newRig(t, readme())
	pull := r.proposeFix(t)
	r.repo.Review(pull.Number, "author", codehost.ChangesRequested, "")
	r.repo.Review(pull.Number, "owner", codehost.Approved, "")
	r.repo.Review(pull.Number, "author", codehost.Approved, "")
	r.repo.Review(pull.Number, "owner", codehost.ChangesRequested, "")
	r.repo.Review(pull.Number, "owner", codehost.Commented, "")
	r.repo.Review(pull.Number, "owner", "pending", "")
	equal(t, must(r.Reviews(t.Context(), r.repo.ID, pull.Number)).ok(t), []codehost.Review{
		{Author: "author", State: codehost.Approved, Commit: pull.Head, At: r.now()},
		{Author: "owner", State: codehost.ChangesRequested, Commit: pull.Head, At: r.now()},
	})
}

func TestComments(t *testing.T) {
	r := newRig(t, readme())
	client, number := r.as(t, codehost.Publish), r.proposeFix(t).Number
	r.repo.Comment(number, "owner", "README.md", "on a line")
	r.pass(time.Second)
	r.repo.Review(number, "owner", codehost.ChangesRequested, "in a review")
	r.repo.Review(number, "owner", codehost.Approved, "")
	r.pass(time.Second)
	r.repo.Comment(number, codehosttest.Stranger, "", "in passing")
	r.hub.Fail(codehosttest.Fault{Method: "POST", Path: "/comments", Status: 502, After: true})
	done(client.Comment(t.Context(), r.repo.ID, number, "waits", "It waits.")).fails(t)
	done(client.Comment(t.Context(), r.repo.ID, number, "waits", "It waits.")).ok(t)

	var got []string
	for _, c := range must(client.Comments(t.Context(), r.repo.ID, number)).ok(t) {
		got = append(got, fmt.Sprintf("%s member=%v bot=%v [%s] %s", c.Author, c.Member, c.Bot, c.Path, c.Body))
	}
	equal(t, got, []string{
		"owner member=true bot=false [README.md] on a line",
		"owner member=true bot=false [] in a review",
		"stranger member=false bot=false [] in passing",
		"saturday-test[bot] member=false bot=true [] <!-- saturday:waits -->\n\nIt waits.",
	})
}
