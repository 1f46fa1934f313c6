package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// runner starts git in one folder. Every git process of this package goes through it.
type runner struct {
	dir string
	env []string // added last, such as GIT_INDEX_FILE for one job
}

// with returns a runner whose commands also get these variables.
func (r runner) with(env ...string) runner {
	return runner{r.dir, slices.Concat(r.env, env)}
}

// command prepares git so that the repository's own configuration can make it neither run a
// program nor reach the network.
func (r runner) command(ctx context.Context, args ...string) *exec.Cmd {
	guards := []string{"-C", r.dir, "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(guards, args...)...)
	cmd.Env = slices.Concat(inherited(), []string{
		"GIT_NO_REPLACE_OBJECTS=1", // a commit id must mean the same files everywhere
		"GIT_NO_LAZY_FETCH=1",      // a partial clone would fetch, with a program of its own choice
		"GIT_ALLOW_PROTOCOL=",      // the same, for versions of git that lack the variable above
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
	}, r.env)
	return cmd
}

// inherited returns the environment without git's own variables. Inside a hook or a rebase they
// point at another repository. Those that only say where the owner's settings are may stay.
func inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		switch name {
		case "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES":
			return false
		}
		return strings.HasPrefix(name, "GIT_")
	})
}

// run returns what git printed. stdin may be nil.
func (r runner) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	return out, failure(ctx, args[0], err, stderr.String())
}

// line returns the one line that git printed.
func (r runner) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// exitError is a git command that ran and failed.
type exitError struct {
	command string
	code    int
	stderr  string
}

func (e *exitError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.command, e.code)
	}
	return fmt.Sprintf("git %s: %s", e.command, e.stderr)
}

// exitedWith reports whether err is git's exit with this status.
func exitedWith(err error, code int) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.code == code
}

// failure turns the error of a git process into a readable one. It returns nil for nil.
func failure(ctx context.Context, command string, err error, stderr string) error {
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case exited:
		return &exitError{command, exit.ExitCode(), strings.TrimSpace(stderr)}
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("install git and put it on PATH: %w", err)
	}
	return fmt.Errorf("git %s: %w", command, err)
}
