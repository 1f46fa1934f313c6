package github_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestRepositoryAndHead(t *testing.T) {
	r := newRig(t, nil)
	must(r.Head(t.Context(), r.repo.ID)).is(t, codehost.ErrEmpty)
	r.repo.Configure(func(s *codehosttest.Settings) { s.DefaultBranch = "release/v2" })
	head := r.repo.Commit(readme())
	equal(t, must(r.Head(t.Context(), r.repo.ID)).ok(t), head)
	equal(t, must(r.Repository(t.Context(), r.repo.ID)).ok(t), codehost.Repository{
		ID: r.repo.Number, OwnerID: r.repo.OwnerID, Name: "acme/shop", DefaultBranch: "release/v2", Private: true, HasIssues: true, URL: "https://github.com/acme/shop",
	})
}

func TestReadFile(t *testing.T) {
	r := newRig(t, files{"docs/café #1?.md": "old\r\n"})
	old := r.repo.Head("")
	r.repo.Commit(files{"docs/café #1?.md": "new"})
	equal(t, string(must(r.ReadFile(t.Context(), r.repo.ID, old, "docs/café #1?.md")).ok(t)), "old\r\n")
	must(r.ReadFile(t.Context(), r.repo.ID, "", "nope")).is(t, codehost.ErrNotFound)
}

func TestSnapshotIsPinnedAndKnowsWhatTheArchiveLeftOut(t *testing.T) {
	r := newRig(t, files{".gitattributes": "tests export-ignore\n", "src/café.go": "old\n", "tests/a_test.go": "test\n"})
	commit := r.repo.Head("")
	r.repo.Commit(files{"src/café.go": "new\n"})
	code := must(r.Snapshot(t.Context(), r.repo.ID, commit, t.TempDir())).ok(t)
	defer code.Close()
	equal(t, must(code.Text(t.Context(), "src/café.go")).ok(t), "old\n")
	must(code.Text(t.Context(), "tests/a_test.go")).is(t, snapshot.ErrUnavailable)
	equal(t, code.Truncated(), false)
	must(r.Snapshot(t.Context(), r.repo.ID, "main", t.TempDir())).fails(t, "not a full commit id")

	r.hub.Configure(func(c *codehosttest.Config) { c.TreeLimit = 1 })
	cut := must(r.Snapshot(t.Context(), r.repo.ID, commit, t.TempDir())).ok(t)
	defer cut.Close()
	equal(t, must(cut.Text(t.Context(), "src/café.go")).ok(t), "old\n")
	equal(t, cut.Truncated(), true)
}

func TestTheArchiveLinkGetsNoTokenAndIsNeverTold(t *testing.T) {
	r := newRig(t, readme())
	elsewhere := httptest.NewServer(r.hub)
	defer elsewhere.Close()
	r.hub.Configure(func(c *codehosttest.Config) { c.DownloadURL = elsewhere.URL })
	for _, status := range []int{codehosttest.Drop, 404, 200} { // the last is a body that is no archive
		r.hub.Fail(codehosttest.Fault{Path: "/codeload/", Status: status})
		failure := must(r.Snapshot(t.Context(), r.repo.ID, r.repo.Head(""), t.TempDir())).fails(t, "could not download acme/shop")
		requests := r.hub.Requests()
		last := requests[len(requests)-1]
		secret, isLink := strings.CutPrefix(last.Path, "/codeload/")
		if !isLink || last.Token != "" || strings.Contains(fmt.Sprint(failure.Message, failure.Cause), secret) || failure.Final {
			t.Errorf("after %+v: %#v", last, failure)
		}
	}
}

func TestCreateCommit(t *testing.T) {
	r := newRig(t, files{"old.txt": "old", "docs/a.md": "a"})
	base := r.repo.Push("", codehosttest.Change{Write: files{"tools/bin/run": "old"}, Modes: files{"tools/bin/run": "100755"}})
	r.hub.Configure(func(c *codehosttest.Config) { c.TreeLimit = 1 })
	change := codehost.NewCommit{Base: base, Message: "Fix it\n\nBecause.\n", At: r.start, Changes: []snapshot.Change{
		{Path: "tools/bin/run", Data: []byte("first")},
		{Path: "tools/bin/run", Data: []byte("caf\xe9\r\n")},
		{Path: "new/empty"},
		{Path: "old.txt", Delete: true},
		{Path: "never.txt", Delete: true},
	}}
	commit := must(r.CreateCommit(t.Context(), r.repo.ID, change)).ok(t)
	equal(t, commit, codehost.Commit{ID: commit.ID, Tree: r.repo.Git("rev-parse", commit.ID+"^{tree}"), Parents: []string{base}, Message: "Fix it\n\nBecause."})
	equal(t, r.repo.Paths(commit.ID), []string{"docs/a.md", "new/empty", "tools/bin/run"})
	equal(t, string(must(r.ReadFile(t.Context(), r.repo.ID, commit.ID, "tools/bin/run")).ok(t)), "caf\xe9\r\n")
	equal(t, r.repo.Git("ls-tree", commit.ID, "tools/bin/run")[:6], "100755")
	equal(t, r.repo.Head(""), base)

	r.pass(time.Hour)
	equal(t, must(r.CreateCommit(t.Context(), r.repo.ID, change)).ok(t).Tree, commit.Tree)
	equal(t, must(r.CreateTree(t.Context(), r.repo.ID, base, change.Changes)).ok(t), commit.Tree)
	equal(t, must(r.Commit(t.Context(), r.repo.ID, commit.ID)).ok(t), commit)

	for path, words := range (files{"docs": "is a folder", "../up": "not a path", "docs/a.md/b": "is a file"}) {
		change.Changes = []snapshot.Change{{Path: path}}
		must(r.CreateCommit(t.Context(), r.repo.ID, change)).fails(t, words)
	}
}

func TestCustomPropertiesOfAnyTypeAreIgnoredAndTextAboutThemIsKept(t *testing.T) {
	const text = `{"custom_properties":["a"]}`
	r := newRig(t, files{"a.json": text})
	equal(t, must(r.Repository(t.Context(), r.repo.ID)).ok(t).Name, "acme/shop")
	equal(t, string(must(r.ReadFile(t.Context(), r.repo.ID, "", "a.json")).ok(t)), text)
	r.repo.Push("fix", codehosttest.Change{Write: files{"b": "b"}})
	equal(t, must(r.OpenPullRequest(t.Context(), r.repo.ID, codehost.NewPullRequest{Branch: "fix", Title: "Fix", Body: text})).ok(t).Body, text)
}

func TestCreateBranchNeverMovesOne(t *testing.T) {
	r := newRig(t, readme())
	first, second := r.repo.Head(""), r.repo.Commit(files{"a": "a"})
	r.hub.Fail(codehosttest.Fault{Status: 504, After: true})
	equal(t, done(r.CreateBranch(t.Context(), r.repo.ID, "saturday/fix", first)).fails(t).Unknown, true)
	done(r.CreateBranch(t.Context(), r.repo.ID, "saturday/fix", first)).ok(t)
	done(r.CreateBranch(t.Context(), r.repo.ID, "saturday/fix", second)).is(t, codehost.ErrBranchTaken)
	equal(t, r.repo.Head("saturday/fix"), first)
	done(r.CreateBranch(t.Context(), r.repo.ID, "main/fix", first)).fails(t, "a part of its name")
}

func TestBriefsGoOnAnOrphanBranchOnce(t *testing.T) {
	r := newRig(t, files{".github/workflows/ci.yml": "on: push"})
	brief := func(path string) result[string] {
		return must(r.CommitBrief(t.Context(), r.repo.ID, path, []byte(path)))
	}
	equal(t, brief("2026/one.md").ok(t), "https://github.com/acme/shop/blob/saturday/briefs/2026/one.md")
	r.hub.Fail(codehosttest.Fault{Method: "PATCH", Status: codehosttest.Drop, After: true})
	brief("2026/two.md").fails(t)
	r.pass(time.Hour)
	brief("2026/two.md").ok(t)
	brief("2026/one.md").ok(t)
	equal(t, r.repo.Paths(codehost.BriefBranch), []string{"2026/one.md", "2026/two.md"})
	equal(t, r.repo.Git("log", "--format=%b", codehost.BriefBranch), "[skip ci]\n\n[skip ci]")

	r.repo.Configure(func(s *codehosttest.Settings) { s.Protected = []string{codehost.BriefBranch} })
	equal(t, brief("2026/three.md").fails(t, "branch rule").Final, true)
}

func TestRacingBriefsAreAllKept(t *testing.T) {
	r := newRig(t, readme())
	const writers = 3
	var arrived, running sync.WaitGroup
	arrived.Add(writers)
	r.hub.Fail(codehosttest.Fault{Method: "POST", Path: "/git/refs", Times: writers, First: func() { arrived.Done(); arrived.Wait() }})
	for i := range writers {
		running.Go(func() {
			if _, err := github.New(r.options).CommitBrief(t.Context(), r.repo.ID, fmt.Sprint(i, ".md"), []byte("quiet")); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	equal(t, r.repo.Paths(codehost.BriefBranch), []string{"0.md", "1.md", "2.md"})
	equal(t, r.repo.Git("rev-list", "--count", codehost.BriefBranch), "3")
}
