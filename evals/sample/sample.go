// Package sample makes the small repository that `make run` scouts. The note at the top of pantry.txtar lists what
// there is to find in it.
package sample

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed pantry.txtar
var archive string

// marker is a file in the git folder of a finished sample.
const marker = ".git/saturday-sample"

// Create makes dir a git repository that holds the sample, with the same commit id on every machine. A sample that
// is there already is left as it is, with any edits; any other folder must be empty.
func Create(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s holds other files; name a new or empty folder for the sample", dir)
	}
	if err := fill(ctx, dir); err != nil {
		return errors.Join(err, empty(dir))
	}
	return nil
}

// step is a commit that follows the first. It makes a change that the docs do not follow.
type step struct {
	message string
	// file is the path of what changed, and was gives the path and text that it had before.
	file string
	was  func(text string) (path, old string)
}

var steps = []step{
	{"Split make check into make test and make vet", "Makefile", func(text string) (string, string) {
		return "Makefile", text + "\ncheck: test vet\n"
	}},
	{"Say what stock is reserved for", "docs/api.md", func(text string) (string, string) {
		return "docs/api.md", strings.Replace(text, "## Reserving stock for an order", "## Reserving stock", 1)
	}},
	{"Keep the guides for operators together", "docs/operations/deploy.md", func(text string) (string, string) {
		return "docs/deploy.md", strings.Replace(text, "../api.md", "api.md", 1)
	}},
}

func fill(ctx context.Context, dir string) error {
	// A Windows checkout of this project may have given the archive CRLF line ends.
	files := map[string]string{}
	for _, f := range txtar.Parse([]byte(strings.ReplaceAll(archive, "\r\n", "\n"))).Files {
		files[f.Name] = string(f.Data)
	}
	first := maps.Clone(files)
	for _, s := range steps {
		delete(first, s.file)
		path, old := s.was(files[s.file])
		first[path] = old
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if err := git(ctx, dir, "init", "--quiet", "--initial-branch=main", "--template="); err != nil {
		return err
	}
	if err := commit(ctx, dir, "Release 0.2.0", first); err != nil {
		return err
	}
	for _, s := range steps {
		path, _ := s.was("")
		if err := os.Remove(filepath.Join(dir, path)); err != nil {
			return err
		}
		if err := commit(ctx, dir, s.message, map[string]string{s.file: files[s.file]}); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o600)
}

func commit(ctx context.Context, dir, message string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	if err := git(ctx, dir, "add", "--all", "--force"); err != nil {
		return err
	}
	return git(ctx, dir, "commit", "--quiet", "--message="+message)
}

func git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, environment()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}

// empty takes back a half-made sample, so that the next try finds the folder as this one did.
func empty(dir string) error {
	entries, _ := os.ReadDir(dir)
	var errs []error
	for _, entry := range entries {
		errs = append(errs, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return errors.Join(errs...)
}

// environment keeps the user's git settings, and the variables of any hook that runs this, out of the commit.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME=Saturday sample", role+"EMAIL=sample@example.com", role+"DATE=2026-01-03T09:00:00Z")
	}
	return env
}
