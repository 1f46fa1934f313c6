// Package sandbox runs commands, such as a linter or a test suite, on a disposable copy of a repository.
//
// A command may execute code that a model wrote. It therefore runs with no network, no secrets, no view of the home,
// the checkout or other processes, and within Limits. The sandbox is bubblewrap on Linux and sandbox-exec on macOS,
// and it is used only after a self-check has shown that it confines.
//
// There are two ways in. A Box keeps a commit after its set-up, and runs commands on copies of that; a Workspace is
// such a copy for a coding agent to work in. Runner.Run runs one command against the packages that the owner has
// installed; it uses only bubblewrap, and without that it runs a command only if the owner has approved that exact command.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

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

	box, noSandbox := r.bubblewrap(ctx)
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
	argv, seen := append([]string{program}, c.Args[1:]...), dir
	if noSandbox == nil {
		seen = scratchAt(mountPoint)
		argv[0] = strings.Replace(program, dir.code, seen.code, 1)
		argv = box.wrap(view{root: dir.root}, argv)
	}
	exit, err := execute(ctx, argv, dir.code, r.host().environment(seen), Limits{Time: c.Limit})
	if err != nil {
		return c.notRun("%v", err), ctx.Err()
	}
	text := Show(r.Mask, string(exit.Output), seen.code)
	switch {
	case exit.Stopped == TimeLimit:
		text += fmt.Sprintf("\n%s was stopped at its time limit of %s.", c.Name, cmp.Or(c.Limit, defaultTime))
	case exit.Stopped != "":
		text += fmt.Sprintf("\n%s was stopped at its %s limit.", c.Name, exit.Stopped)
	case !exit.OK() && noSandbox == nil && (exit.NotStarted() || exit.Code == notFound):
		// This still counts as a failure, because the command could have printed the message itself.
		text += "\nThe sandbox may lack something that the command needs: it contains only system folders and known toolchains."
	}
	return Result{Ran: true, Passed: exit.OK(), Sandboxed: noSandbox == nil, Output: strings.TrimSpace(text)}, nil
}

func (r Runner) bubblewrap(ctx context.Context) (bubblewrap, error) {
	box, err := newBubblewrap(r.host(), r.Checkout)
	if err != nil {
		return box, err
	}
	box = box.withInstalled(r.host(), r.Checkout)
	return box, selfCheck(ctx, r.host(), box)
}

func (r Runner) host() host {
	if r.Getenv == nil {
		return host{getenv: os.Getenv}
	}
	return host{getenv: r.Getenv}
}

func (c Command) notRun(format string, args ...any) Result {
	return Result{Output: c.Name + " did not run: " + fmt.Sprintf(format, args...) + "."}
}
