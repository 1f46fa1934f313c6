// Package gittest makes real git repositories for tests.
package gittest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Repo is a checkout in a temporary folder, on the branch main. Its methods fail the test on error.
type Repo struct {
	Dir string
	t   testing.TB
}

// New makes a repository and commits the files, given by path. With none, it has no commits.
func New(t testing.TB, files map[string]string) *Repo {
	t.Helper()
	r := Init(t)
	if len(files) > 0 {
		r.Commit(files)
	}
	return r
}

// Init makes a repository with no commits, passing options to git init.
func Init(t testing.TB, options ...string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Dir: dir, t: t}
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, options...)...)
	return r
}

// Commit writes the files, commits all that is in the folder, ignored or not, and returns the commit's id.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	for path, text := range files {
		path = filepath.Join(r.Dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
	r.Git("add", "--all", "--force")
	return r.commitIndex()
}

// Remove commits the deletion of files or folders, and returns the commit's id.
func (r *Repo) Remove(paths ...string) string {
	r.t.Helper()
	r.Git(append([]string{"rm", "-r", "--quiet", "--"}, paths...)...)
	return r.commitIndex()
}

// Link commits a symbolic link, even where the file system has none, and returns the commit's id.
func (r *Repo) Link(path, target string) string {
	r.t.Helper()
	return r.commitEntry("120000", r.Feed(target, "hash-object", "-w", "--stdin"), path)
}

// Submodule commits a submodule that is not checked out, and returns the commit's id.
func (r *Repo) Submodule(path string) string {
	r.t.Helper()
	return r.commitEntry("160000", r.Git("rev-parse", "HEAD"), path)
}

func (r *Repo) commitEntry(mode, id, path string) string {
	r.t.Helper()
	r.Git("update-index", "--add", "--cacheinfo", mode, id, path)
	r.Git("checkout-index", "--force", "--", path)
	return r.commitIndex()
}

func (r *Repo) commitIndex() string {
	r.t.Helper()
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change files")
	return r.Git("rev-parse", "HEAD")
}

// Git runs git in the checkout, apart from the user's settings, and returns its output without
// the last line end.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Feed("", args...)
}

// Feed is Git with text on standard input.
func (r *Repo) Feed(stdin string, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(stdin), &stderr
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}
