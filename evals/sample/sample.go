// Package sample makes the small repository that `make run` scouts. The note at the top of pantry.txtar lists what
// there is to find in it.
package sample

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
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

func fill(ctx context.Context, dir string) error {
	// A Windows checkout of this project may have given the archive CRLF line ends.
	files, err := txtar.FS(txtar.Parse([]byte(strings.ReplaceAll(archive, "\r\n", "\n"))))
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main", "--template="},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--message=Release 0.3.0"},
	} {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir, cmd.Env = dir, environment()
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args[0], err, out)
		}
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o600)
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
