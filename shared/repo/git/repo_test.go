package git_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) (*git.Repo, *snapshot.Snapshot) {
	t.Helper()
	repo := must(git.Open(t.Context(), dir))
	s := must(repo.Snapshot(t.Context(), must(repo.Head(t.Context()))))
	t.Cleanup(func() { s.Close() })
	return repo, s
}

func texts(t *testing.T, s *snapshot.Snapshot) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := s.Each(t.Context(), s.Entries(), func(e snapshot.Entry, text string) error {
		all[e.Path] = text
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryShapeOfRepository(t *testing.T) {
	files := map[string]string{"a b/é 日本.md": "one\n", "empty": "", "-n": "two"}
	for _, format := range []string{"sha1", "sha256"} {
		made := gittest.Init(t, "--object-format="+format)
		made.Commit(files)
		made.Link("link", "empty")
		head := made.Submodule("dep")
		write(t, filepath.Join(made.Dir, "empty"), "not committed")
		other := must(filepath.EvalSymlinks(t.TempDir()))
		tree, bare, shallow := filepath.Join(other, "work tree"), filepath.Join(other, "bare.git"), filepath.Join(other, "shallow")
		made.Git("worktree", "add", "--detach", tree)
		made.Git("clone", "--bare", ".", bare)
		made.Git("clone", "--no-local", "--depth=1", ".", shallow)

		for dir, want := range map[string]struct{ root, id, name string }{
			filepath.Join(made.Dir, "a b"): {made.Dir, filepath.Join(made.Dir, ".git"), filepath.Base(made.Dir)},
			tree:                           {tree, filepath.Join(made.Dir, ".git"), filepath.Base(made.Dir)},
			bare:                           {bare, bare, "bare"},
			shallow:                        {shallow, filepath.Join(shallow, ".git"), "shallow"},
		} {
			repo, s := open(t, dir)
			if repo.Root() != want.root || repo.ID() != want.id || repo.Name() != want.name {
				t.Errorf("%s: got %s, %s, %s; want %+v", dir, repo.Root(), repo.ID(), repo.Name(), want)
			}
			if got := texts(t, s); s.Commit() != head || !maps.Equal(got, files) {
				t.Errorf("%s: got %v at %s", dir, got, s.Commit())
			}
			link, _ := s.Stat("link")
			dep, _ := s.Stat("dep")
			stored, _ := s.Stat("-n")
			overlaid, _ := s.With(snapshot.Change{Path: "-n", Data: []byte("two")}).Stat("-n")
			if link.Mode != snapshot.Symlink || dep.Mode != snapshot.Submodule || stored != overlaid {
				t.Errorf("%s: got %+v, %+v; and %+v for %+v", dir, link, dep, overlaid, stored)
			}
		}
	}
}

func TestOriginIsTheIdentity(t *testing.T) {
	made := gittest.New(t, nil)
	made.Git("remote", "add", "origin", "git@github.com:Owner/Name.git")
	if repo := must(git.Open(t.Context(), made.Dir)); repo.ID() != "github.com/owner/name" || repo.Name() != "owner/name" {
		t.Errorf("got %s, %s", repo.ID(), repo.Name())
	}
}

func TestNothingToRead(t *testing.T) {
	plain := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(plain))
	for _, dir := range []string{plain, filepath.Join(plain, "missing"), write(t, filepath.Join(plain, "file"), "")} {
		if _, err := git.Open(t.Context(), dir); !errors.Is(err, git.ErrNotRepository) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	repo := must(git.Open(t.Context(), gittest.New(t, nil).Dir))
	if _, err := repo.Head(t.Context()); !errors.Is(err, git.ErrNoCommits) {
		t.Errorf("got %v", err)
	}
	for _, commit := range []string{strings.Repeat("1", 40), "--all"} {
		if _, err := repo.Snapshot(t.Context(), commit); !errors.Is(err, git.ErrUnknownCommit) {
			t.Errorf("%s: got %v", commit, err)
		}
	}
}

func TestNothingRedirectsARead(t *testing.T) {
	made, decoy := gittest.New(t, map[string]string{"a": "real", "b": "fake"}), gittest.New(t, map[string]string{"a": "decoy"})
	made.Git("replace", made.Git("rev-parse", "HEAD:a"), made.Git("rev-parse", "HEAD:b"))
	t.Setenv("GIT_DIR", filepath.Join(decoy.Dir, ".git"))
	t.Setenv("GIT_WORK_TREE", decoy.Dir)
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(decoy.Dir, ".git", "objects"))
	if repo, s := open(t, made.Dir); repo.Root() != made.Dir || texts(t, s)["a"] != "real" {
		t.Errorf("read %v in %s", texts(t, s), repo.Root())
	}
}

// state describes every file below dir, so that any write shows.
func state(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAStrangersCloneRunsNothingAndIsNotTouched(t *testing.T) {
	origin := gittest.New(t, map[string]string{".gitattributes": "* filter=x diff=x\n", "small": "here", "large": strings.Repeat("x", 2000)})
	origin.Git("config", "uploadpack.allowFilter", "true")
	dir := t.TempDir()
	clone := filepath.Join(dir, "clone")
	origin.Git("clone", "--no-local", "--no-checkout", "--filter=blob:limit=1k", ".", clone)
	program := filepath.ToSlash(write(t, filepath.Join(dir, "program"), "#!/bin/sh\ntouch \"$0.ran\"\nexit 1\n"))
	for _, key := range []string{"core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "diff.x.textconv", "remote.origin.uploadpack"} {
		origin.Git("-C", clone, "config", key, program)
	}
	before := state(t, dir)

	_, s := open(t, clone)
	if e, _ := s.Stat("small"); texts(t, s)["small"] != "here" || e.Size != 4 {
		t.Errorf("got %+v and %v", e, texts(t, s))
	}
	if _, err := s.Text(t.Context(), "large"); !errors.Is(err, snapshot.ErrUnavailable) {
		t.Errorf("a file that the clone lacks: got %v", err)
	}
	if after := state(t, dir); !maps.Equal(before, after) {
		t.Errorf("files changed:\n%v\n%v", before, after)
	}
}

func TestAHugeTreeIsRefusedWithoutListingIt(t *testing.T) {
	made := gittest.New(t, map[string]string{"a": "a"})
	for range 10 { // a million million files in a few objects
		tree := made.Git("rev-parse", "HEAD^{tree}")
		var listing strings.Builder
		for i := range 16 {
			fmt.Fprintf(&listing, "040000 tree %s\t%x\n", tree, i)
		}
		made.Git("update-ref", "HEAD", made.Git("commit-tree", "-m", "Grow", made.Feed(listing.String(), "mktree")))
	}
	repo := must(git.Open(t.Context(), made.Dir))
	if _, err := repo.Snapshot(t.Context(), "HEAD"); !errors.Is(err, snapshot.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestReadsSurviveACancelledOneAndEndWithClose(t *testing.T) {
	files := map[string]string{}
	for i := range 600 {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintln(i%20), 300)
	}
	_, s := open(t, gittest.New(t, files).Dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := s.Each(ctx, s.Entries(), func(snapshot.Entry, string) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if !maps.Equal(texts(t, s), files) {
		t.Error("the files differ after a cancelled read")
	}
	s.Close()
	if _, err := s.Text(t.Context(), "1"); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
