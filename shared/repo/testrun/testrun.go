// Package testrun runs a repository's tests in the sandbox, and reports what happened in a form that code can act on.
//
// Detect finds the commands. Once the owner has approved them, Machine.Prepare runs set-up on the untouched commit and
// returns a Suite, which runs tests on any snapshot:
//
//	suite, err := open(ctx, repo, code) // an Opener, from package wire
//	if why, ok := errors.AsType[*testrun.Unavailable](err); ok {
//		// Go on without tests, and show why.Reason.
//	}
//	result, err := suite.RunFile(ctx, code.With(test), test.Path)
//
// A test that fails, hangs or does not build gives a Result. An error means that the machine failed or the context ended.
package testrun

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// Suite is the tests of one prepared commit. Each run gets a fresh copy and no network. It is safe for concurrent use,
// and valid for as long as the commit's snapshot is open.
type Suite interface {
	// Commands are the commands that were approved.
	Commands() Commands
	// RunFile runs the tests in one file of code, which is usually the prepared commit with changes laid over it.
	RunFile(ctx context.Context, code *snapshot.Snapshot, file string) (Result, error)
	// RunAll runs every test of code.
	RunAll(ctx context.Context, code *snapshot.Snapshot) (Result, error)
	// Baseline is RunAll on the prepared commit. It runs once, and is then read from the cache.
	Baseline(ctx context.Context) (Result, error)
	// Dependencies is the source of the packages that set-up installed, to read and search. The caller closes it.
	Dependencies(ctx context.Context) (*snapshot.Snapshot, error)
	// Workspace is a copy of code, with the dependencies installed, for a coding agent to work in. The caller closes it.
	Workspace(ctx context.Context, code *snapshot.Snapshot) (*sandbox.Workspace, error)
}

// Opener returns the suite of a repository, given by its id, at an untouched commit. The first call for a lock file runs
// set-up, which may take minutes. If tests cannot run, the error is an *Unavailable.
type Opener func(ctx context.Context, repo string, code *snapshot.Snapshot) (Suite, error)

// Cause is the kind of reason why tests cannot run.
type Cause string

// The causes of Unavailable.
const (
	NotTrusted  Cause = "not trusted"
	Lapsed      Cause = "approval lapsed"
	NoCommand   Cause = "no tests"
	BrokenSetup Cause = "broken set-up"
	NoToolchain Cause = "missing toolchain"
	NoSandbox   Cause = "no sandbox"
)

// Unavailable says why a repository's tests cannot run. Callers go on without them.
type Unavailable struct {
	Cause Cause
	// Reason is one line for the owner, with the remedy. It starts in lower case and has no full stop.
	Reason string
	// Output is what a broken set-up printed, masked and bounded.
	Output string
}

func (u *Unavailable) Error() string { return u.Reason }

func unavailable(cause Cause, format string, args ...any) *Unavailable {
	return &Unavailable{Cause: cause, Reason: fmt.Sprintf(format, args...)}
}

// IsTest reports whether a path is, by its name, a test or a test's data.
func IsTest(path string) bool { return writepolicy.IsTest(path) }

// IsConfig reports whether a path decides how tests are built or run, as conftest.py, package.json and a Makefile do.
// An edit to such a file can make a test pass without fixing anything.
func IsConfig(path string) bool { return writepolicy.SteersTests(path) }
