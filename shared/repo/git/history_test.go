package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/history/historytest"
)

func historyOf(t *testing.T, dir, head string) history.Source {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo.History(head)
}

func TestHistory(t *testing.T) {
	historytest.Run(t, func(dir, head string) history.Source { return historyOf(t, dir, head) })
}

func TestAnIncompleteCloneGivesNoWrongHistory(t *testing.T) {
	origin := gittest.Init(t)
	first := origin.Commit(map[string]string{"a": "one\ntwo\n"})
	head := origin.Commit(map[string]string{"a": "one\n2\n"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	for _, option := range []string{"--depth=1", "--filter=blob:none", "--filter=tree:0"} {
		dir := t.TempDir()
		origin.Git("clone", "--quiet", option, "file://"+filepath.ToSlash(origin.Dir), dir)
		source := historyOf(t, dir, head)
		_, blame := source.Blame(t.Context(), "a")
		failures := []error{blame}
		if option != "--filter=blob:none" { // which has all that these need
			_, log := source.Log(t.Context(), history.Query{Path: "a", Limit: 5})
			_, activity := history.Activity(t.Context(), source)
			_, changes := source.Changes(t.Context(), head)
			_, open := source.Open(t.Context(), first)
			failures = append(failures, log, activity, changes, open)
		}
		for i, err := range failures {
			if !errors.Is(err, history.ErrUnavailable) {
				t.Errorf("%s, question %d: got %v", option, i, err)
			}
		}
	}
}

func TestSettingsDoNotChangeHistory(t *testing.T) {
	repo := gittest.Init(t)
	first := repo.Commit(map[string]string{"a": "one\ntwo\n", ".gitattributes": "a diff=convert\n"})
	head := repo.Commit(map[string]string{"a": "one\n2\n"})
	repo.Git("config", "diff.convert.textconv", "touch ran; cat")
	repo.Git("config", "blame.ignoreRevsFile", "missing")
	other := repo.Git("commit-tree", "-m", "Unrelated", "HEAD^{tree}")
	info := filepath.Join(repo.Dir, ".git", "info")
	if err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "grafts"), []byte(first+" "+other+"\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	source := historyOf(t, repo.Dir, head)
	if runs, err := source.Blame(t.Context(), "a"); err != nil || len(runs) != 2 || runs[0].Commit.ID != first {
		t.Errorf("got %+v, %v", runs, err)
	}
	if _, err := os.Stat(filepath.Join(repo.Dir, "ran")); err == nil {
		t.Error("blame ran the repository's program")
	}
	if _, err := source.Commit(t.Context(), other); !errors.Is(err, history.ErrUnknownCommit) {
		t.Errorf("a graft led to another commit: %v", err)
	}
}
