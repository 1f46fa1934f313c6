// Package sandbox runs a repository's linter on a disposable copy of its code.
//
// A linter can run the code it checks, and that code may be a model's. So it runs in a sandbox with no
// network, no secrets and no sight of other processes, or else only if the owner approved that command.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// defaultLimit is how long a linter may run.
const defaultLimit = 5 * time.Minute

// notFound is the exit status of a script, such as a version manager's shim, that lacks the program it starts.
const notFound = 127

// Linter is one fixed command.
type Linter struct {
	// Command is the program and its arguments, from the base branch's configuration. No shell reads it.
	Command []string
	// Approved says that the owner lets this very command run where there is no sandbox.
	Approved bool
	Limit    time.Duration // zero means defaultLimit
	Mask     redact.Masker // required
	// Checkout, if set, is the absolute path of a folder whose installed dependencies (node_modules, .venv) the sandbox shows read-only.
	Checkout string
	// Getenv says where the owner's tools are; nil means os.Getenv. Few variables are passed on.
	Getenv func(string) string
}

// Result is what a linter said. If it did not run, Output says why.
type Result struct {
	Ran       bool   `json:"ran"`
	Passed    bool   `json:"passed"`
	Sandboxed bool   `json:"sandboxed,omitempty"`
	Output    string `json:"output,omitempty"`
}

// Run lints code. A linter that fails, hangs or cannot start is a Result; an error is the machine's or the context's.
func (l Linter) Run(ctx context.Context, code *snapshot.Snapshot) (Result, error) {
	if len(l.Command) == 0 {
		return Result{Output: "The linter did not run: .saturday/config.yaml sets no lint command."}, nil
	}
	if l.Mask == nil {
		return Result{}, errors.New("lint: a Linter needs a Mask")
	}
	if l.Getenv == nil {
		l.Getenv = os.Getenv
	}
	dir, err := newScratch()
	if err != nil {
		return Result{}, err
	}
	defer dir.remove()

	host := host{l.Getenv}
	box, unusable := openSandbox(ctx, host, dir, l.Checkout)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if unusable != nil && !l.Approved {
		return Result{Output: fmt.Sprintf("The linter did not run: there is no sandbox (%v). "+
			"Install bubblewrap, or list the command under approved_lint in settings.yaml.", unusable)}, nil
	}
	if err := dir.fill(ctx, code); err != nil {
		return Result{}, fmt.Errorf("copy the code for the linter: %w", err)
	}
	program, err := host.find(l.Command[0], dir.code, l.Checkout)
	if err != nil {
		return Result{Output: fmt.Sprintf("The linter did not run: %v.", err)}, nil
	}
	argv := append([]string{program}, l.Command[1:]...)
	if unusable == nil {
		argv = box.wrap(argv)
	}
	result, err := l.execute(ctx, argv, dir, host.environment(dir), unusable == nil)
	result.Sandboxed = result.Ran && unusable == nil
	return result, err
}

func (l Linter) execute(ctx context.Context, argv []string, dir scratch, env []string, boxed bool) (Result, error) {
	limit := cmp.Or(l.Limit, defaultLimit)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var out output
	cmd := exec.CommandContext(timed, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir.code, env, &out, &out
	cmd.WaitDelay = time.Second // a child left behind may hold the pipe open
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return Result{Output: fmt.Sprintf("The linter did not run: %v.", err)}, ctx.Err()
	}
	_ = cmd.Wait() // the exit status is read below
	_ = cmd.Cancel()
	text := strings.ReplaceAll(out.text(l.Mask), dir.code+string(os.PathSeparator), "")
	passed := cmd.ProcessState.Success()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case !passed && timed.Err() != nil:
		text += fmt.Sprintf("\nThe linter was stopped at its time limit of %s.", limit)
	case !passed && (strings.HasPrefix(text, "bwrap: ") || boxed && cmd.ProcessState.ExitCode() == notFound):
		// Still a failure, since the linter could have printed this itself.
		text += "\nThe sandbox may lack something that the linter needs: it shows only system folders and known toolchains."
	}
	return Result{Ran: true, Passed: passed, Output: strings.TrimSpace(text)}, nil
}
