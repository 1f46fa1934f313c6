package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestCommitAddsOnlyObjects(t *testing.T) {
	ctx, at := t.Context(), time.Unix(1_800_000_000, 0)
	repo := gittest.New(t, map[string]string{"run": "a\n", "gone": "a\n", "kept": "a\n", ".gitattributes": "*.txt text filter=loud\n"})
	repo.Git("update-index", "--chmod=+x", "run")
	repo.Git("commit", "-qm", "Make it executable")
	base := repo.Git("rev-parse", "HEAD")
	ran := filepath.Join(t.TempDir(), "ran")
	write := func(name, text string) {
		name = filepath.Join(repo.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	write("kept", "staged\n")
	repo.Git("add", "kept")
	status := repo.Git("status", "--porcelain=v2", "--branch")
	for _, hook := range []string{"post-index-change", "reference-transaction"} {
		write(".git/hooks/"+hook, "#!/bin/sh\ntouch '"+ran+"'\n")
	}
	repo.Git("config", "filter.loud.clean", "touch '"+ran+"'")
	repo.Git("config", "commit.gpgSign", "true")

	r, err := git.Open(ctx, repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	changes := []snapshot.Change{{Path: "run", Data: []byte("b\n")}, {Path: "gone", Delete: true}, {Path: "-é/a, b.txt", Data: []byte("x\r\ny")}}
	commit, tree, err := r.Commit(ctx, base, changes, "Fix it", at)
	again, _, _ := r.Commit(ctx, base, changes, "Fix it\n", at.In(time.FixedZone("", 3600)))
	if err != nil || again != commit {
		t.Fatalf("%s, then %s: %v", commit, again, err)
	}
	if err := errors.Join(r.Branch(ctx, "saturday/fix", commit), r.Branch(ctx, "saturday/fix", commit)); err != nil {
		t.Fatal(err)
	}
	if err := r.Branch(ctx, "main", commit); !errors.Is(err, git.ErrBranchExists) {
		t.Errorf("moving a branch: %v", err)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a hook or a filter ran")
	}
	if got, err := r.ReadCommit(ctx, "saturday/fix"); got.Tree != tree {
		t.Errorf("the branch has the tree %s, want %s: %v", got.Tree, tree, err)
	}
	for got, want := range map[string]string{
		repo.Git("status", "--porcelain=v2", "--branch"):                              status,
		repo.Git("-c", "core.quotePath=false", "diff", "--name-status", base, commit): "A\t-é/a, b.txt\nD\tgone\nM\trun",
		repo.Git("cat-file", "blob", commit+":-é/a, b.txt"):                           "x\r\ny",
		strings.Fields(repo.Git("ls-tree", commit, "run"))[0]:                         "100755",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	swap := []snapshot.Change{{Path: "-é"}, {Path: "-é/a, b.txt", Delete: true}}
	if _, _, err := r.Commit(ctx, commit, swap, "Put a file in a folder's place", at); err != nil {
		t.Error(err)
	}
	for _, path := range []string{".git/config", "../x", "kept/x", ""} {
		if _, _, err := r.Commit(ctx, base, []snapshot.Change{{Path: path}}, "Fix it", at); err == nil {
			t.Errorf("wrote %q", path)
		}
	}
}
