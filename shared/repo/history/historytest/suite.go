// Package historytest is the behaviour that every history.Source must have.
package historytest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/history"
)

// fixture is a repository whose commits go by their subjects.
type fixture struct {
	history.Source
	ids map[string]string
}

// Run tests an adapter. Open returns the history of head in the checkout at dir, which has later commits and other branches too.
func Run(t *testing.T, open func(dir, head string) history.Source) {
	repo, f := gittest.Init(t), fixture{ids: map[string]string{}}
	name := func(message string) {
		repo.Git("commit", "--quiet", "--amend", "--message="+message)
		f.ids[history.Commit{Message: message}.Subject()] = repo.Git("rev-parse", "HEAD")
	}
	commit := func(message string, files map[string]string) { repo.Commit(files); name(message) }
	commit("Start", map[string]string{"app.py": "one\ntwo\nthree\n", "guard.py": "check()\n", "docs/año 1.md": "# Guide\n", "old/a/b": "b\n", "empty": "", "*.py": "star\n"})
	commit("Fix the limit\n\nIt was too high.", map[string]string{"app.py": "one\n2\nthree\n"})
	repo.Git("checkout", "--quiet", "-b", "side")
	commit("Add a prefix", map[string]string{"side.py": "side\n"})
	repo.Git("checkout", "--quiet", "-b", "unmerged")
	commit("Unmerged", map[string]string{"app.py": "unmerged\n"})
	repo.Git("checkout", "--quiet", "main")
	repo.Remove("guard.py", "old")
	name("Delete")
	repo.Git("merge", "--quiet", "--no-edit", "side")
	name("Merge")
	repo.Git("mv", "docs/año 1.md", "docs/guide.md")
	commit("Rename", nil)
	commit("Later", map[string]string{"app.py": "later\n", "later.py": "later\n"})
	f.Source = open(repo.Dir, f.ids["Rename"])

	t.Run("log", f.log)
	t.Run("only ancestors are seen", f.confined)
	t.Run("blame", f.blame)
	t.Run("open", f.open)
	t.Run("activity", f.activity)
	t.Run("removed", f.removed)
}

func (f fixture) log(t *testing.T) {
	for q, want := range map[history.Query]string{
		{Limit: 20}:                 "Add a prefix, Delete, Fix the limit, Merge, Rename, Start",
		{Limit: 2}:                  "Merge, Rename",
		{Limit: 20, Path: "app.py"}: "Fix the limit, Start",
		{Limit: 20, Path: "app.py", Recent: true}:          "Fix the limit, Start",
		{Limit: 20, Path: "docs"}:                          "Rename, Start",
		{Limit: 20, Path: "*.py"}:                          "Start",
		{Limit: 20, Path: "later.py"}:                      "",
		{Limit: 20, Since: f.ids["Delete"][:7]}:            "Add a prefix, Merge, Rename",
		{Limit: 20, Since: f.ids["Start"], Path: "app.py"}: "Fix the limit",
		{Limit: 20, Since: f.ids["Rename"]}:                "",
	} {
		commits, err := f.Log(t.Context(), q)
		var got []string
		for _, c := range commits {
			got = append(got, c.Subject())
		}
		if slices.Sort(got); err != nil || strings.Join(got, ", ") != want { // commits of one second have no fixed order
			t.Errorf("%+v: got %q, %v; want %s", q, got, err, want)
		}
	}
	c, err := f.Commit(t.Context(), f.ids["Fix the limit"][:8])
	if err != nil || c.ID != f.ids["Fix the limit"] || c.Message != "Fix the limit\n\nIt was too high." ||
		!slices.Equal(c.Parents, []string{f.ids["Start"]}) || time.Since(c.At).Abs() > time.Hour {
		t.Errorf("got %+v, %v", c, err)
	}
}

func (f fixture) confined(t *testing.T) {
	for _, id := range []string{f.ids["Later"], f.ids["Unmerged"], f.ids["Later"][:7], strings.Repeat("a", 40), "main", "HEAD", "--all", f.ids["Start"] + "..main"} {
		_, commit := f.Commit(t.Context(), id)
		_, open := f.Open(t.Context(), id)
		_, changes := f.Changes(t.Context(), id)
		_, log := f.Log(t.Context(), history.Query{Since: id, Limit: 1})
		for _, err := range []error{commit, open, changes, log} {
			if !errors.Is(err, history.ErrUnknownCommit) || err.Error() != history.ErrUnknownCommit.Error() {
				t.Errorf("%s: got %v", id, err)
			}
		}
	}
}

func (f fixture) blame(t *testing.T) {
	for path, want := range map[string]string{
		"app.py": "1-1 Start;2-2 Fix the limit;3-3 Start;", "docs/guide.md": "1-1 Start;", "side.py": "1-1 Add a prefix;", "later.py": "", "empty": "",
	} {
		runs, err := f.Blame(t.Context(), path)
		got := ""
		for _, r := range runs {
			got += fmt.Sprintf("%d-%d %s;", r.From, r.To, r.Commit.Subject())
			if r.Commit.ID != f.ids[r.Commit.Subject()] {
				t.Errorf("%s: wrong id in %+v", path, r)
			}
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
}

func (f fixture) open(t *testing.T) {
	code, err := f.Open(t.Context(), f.ids["Start"][:7])
	if err != nil || code.Commit() != f.ids["Start"] {
		t.Fatalf("got %v, %v", code, err)
	}
	defer code.Close()
	for path, want := range map[string]string{"guard.py": "check()\n", "app.py": "one\ntwo\nthree\n", "empty": ""} {
		if got, err := code.Text(t.Context(), path); got != want || err != nil {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
}

func (f fixture) activity(t *testing.T) {
	got, err := history.Activity(t.Context(), f)
	delete(got, "guard.py") // an adapter may leave out files that are gone
	delete(got, "old/a/b")
	delete(got, "docs/año 1.md")
	once := history.FileActivity{Commits: 1}
	want := map[string]history.FileActivity{"app.py": {Commits: 2, Fixes: 1}, "side.py": once, "docs/guide.md": once, "empty": once, "*.py": once}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func (f fixture) removed(t *testing.T) {
	removals, err := f.Removals(t.Context(), []string{"guard.py", "docs/año 1.md", "old", "never.md", "g*.py"})
	got := map[string]string{}
	for path, c := range removals {
		got[path] = c.Subject()
		if c.ID != f.ids[c.Subject()] || len(c.Parents) != 1 {
			t.Errorf("%s: got %+v", path, c)
		}
	}
	if want := map[string]string{"guard.py": "Delete", "old": "Delete", "docs/año 1.md": "Rename"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	changes, err := f.Changes(t.Context(), f.ids["Rename"])
	if want := []history.Change{{Before: "docs/año 1.md", After: "docs/guide.md"}}; err != nil || !slices.Equal(changes, want) {
		t.Errorf("got %v, %v", changes, err)
	}
	for path, want := range map[string]string{"docs/año 1.md": "# Guide\n", "side.py": ""} {
		if data, err := f.File(t.Context(), f.ids["Start"], path); string(data) != want || err != nil {
			t.Errorf("%s: got %q, %v", path, data, err)
		}
	}
}
