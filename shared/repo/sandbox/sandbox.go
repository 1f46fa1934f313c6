// Package sandbox runs a command, such as a linter or a test suite, on a disposable copy of a repository.
//
// The command may execute code that a model wrote. It therefore runs with no network, no secrets and no view of
// other processes. On a machine that has no sandbox, it runs only if the owner has approved that exact command.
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

const defaultLimit = 5 * time.Minute

// notFound is the exit status of a script, such as a version manager's shim, that cannot find the program it starts.
const notFound = 127

// Command is a program to run at the root of the copy. It comes from the owner's configuration, never from a model.
type Command struct {
	// Name begins the messages about the command, such as "The linter".
	Name string
	// Source says where the command is set, so that a message can say what to correct.
	Source string
	// Args is the program and its arguments. No shell reads them.
	Args  []string
	Limit time.Duration // zero means five minutes
}

// Runner runs commands on this machine.
type Runner struct {
	// Mask hides secrets in the output. It is required.
	Mask redact.Masker
	// Approves reports whether the owner lets a command run where there is no sandbox. Nil approves nothing.
	Approves func(args []string) bool
	// Checkout, if set, is the absolute path of a folder whose installed dependencies (node_modules, .venv)
	// the command may read.
	Checkout string
	// Getenv is used to find the owner's toolchains; nil means os.Getenv. Few variables reach the command.
	Getenv func(string) string
}

// Result is the outcome of a command. If it did not run, Output says why.
type Result struct {
	Ran       bool   `json:"ran"`
	Passed    bool   `json:"passed"`
	Sandboxed bool   `json:"sandboxed,omitempty"`
	Output    string `json:"output,omitempty"`
}

// Available reports whether commands would run in a sandbox on this machine.
func (r Runner) Available(ctx context.Context) (bool, error) {
	dir, err := newScratch()
	if err != nil {
		return false, err
	}
	defer dir.remove()
	_, noSandbox := openBubblewrap(ctx, r.host(), dir, r.Checkout)
	return noSandbox == nil, ctx.Err()
}

// Run runs a command on a fresh copy of code. A command that fails, hangs or cannot start gives a Result.
// An error means that the copy could not be made, or that ctx ended.
func (r Runner) Run(ctx context.Context, c Command, code *snapshot.Snapshot) (Result, error) {
	if len(c.Args) == 0 {
		return c.notRun("%s is not set", c.Source), nil
	}
	if r.Mask == nil {
		return Result{}, errors.New("sandbox: a Runner needs a Mask")
	}
	dir, err := newScratch()
	if err != nil {
		return Result{}, err
	}
	defer dir.remove()

	box, noSandbox := openBubblewrap(ctx, r.host(), dir, r.Checkout)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if noSandbox != nil && (r.Approves == nil || !r.Approves(c.Args)) {
		return c.notRun("there is no sandbox (%v). Install bubblewrap, or list the command under approved_lint in settings.yaml", noSandbox), nil
	}
	if err := dir.fill(ctx, code); err != nil {
		return Result{}, fmt.Errorf("copy the code into the sandbox: %w", err)
	}
	program, found := r.host().find(c.Args[0], dir.code, r.Checkout)
	if !found {
		return c.notRun("%q was not found; install it, or correct %s", c.Args[0], c.Source), nil
	}
	c.Args = append([]string{program}, c.Args[1:]...)
	if noSandbox == nil {
		c.Args = box.wrap(c.Args)
	}
	return r.execute(ctx, c, dir, noSandbox == nil)
}

func (r Runner) execute(ctx context.Context, c Command, dir scratch, sandboxed bool) (Result, error) {
	limit := cmp.Or(c.Limit, defaultLimit)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var out output
	cmd := exec.CommandContext(timed, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir.code, r.host().environment(dir), &out, &out
	cmd.WaitDelay = time.Second // a child left behind may hold the pipe open
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return c.notRun("%v", err), ctx.Err()
	}
	_ = cmd.Wait() // the exit status is read below
	_ = cmd.Cancel()
	text := strings.ReplaceAll(out.text(r.Mask), dir.code+string(os.PathSeparator), "")
	passed := cmd.ProcessState.Success()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case !passed && timed.Err() != nil:
		text += fmt.Sprintf("\n%s was stopped at its time limit of %s.", c.Name, limit)
	case !passed && (strings.HasPrefix(text, "bwrap: ") || sandboxed && cmd.ProcessState.ExitCode() == notFound):
		// This still counts as a failure, because the command could have printed the message itself.
		text += "\nThe sandbox may lack something that the command needs: it contains only system folders and known toolchains."
	}
	return Result{Ran: true, Passed: passed, Sandboxed: sandboxed, Output: strings.TrimSpace(text)}, nil
}

func (r Runner) host() host {
	if r.Getenv == nil {
		return host{os.Getenv}
	}
	return host{r.Getenv}
}

func (c Command) notRun(format string, args ...any) Result {
	return Result{Output: c.Name + " did not run: " + fmt.Sprintf(format, args...) + "."}
}
