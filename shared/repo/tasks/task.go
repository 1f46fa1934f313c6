package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// ErrUnfit means that a commit cannot tell a good attempt from a bad one. The error that wraps it says why.
var ErrUnfit = errors.New("it is no task")

// Bench is where tasks are run: one set-up, of a recent commit, serves all of them. That is much quicker than a set-up
// for each, and uses only the commands that the owner approved. A commit that needs other dependencies fails its check.
type Bench struct {
	Suite testrun.Suite
	// Prepared is the commit on which set-up ran.
	Prepared *snapshot.Snapshot
}

// Task is a change whose tests have been seen to fail before it and pass after.
type Task struct {
	// Start is the code before the change.
	Start *snapshot.Snapshot
	// Hidden is the change to the tests, and Solution is the rest.
	Hidden, Solution []snapshot.Change
	// Cured names the tests that the solution makes pass, and Failure is what they print without it.
	Cured   []string
	Failure string

	bench Bench
	// required names, by file, the tests that pass with the solution.
	required map[string][]string
}

// Check runs the tests of a commit's patch with and without the rest of it. Parent is the code before the commit.
func (b Bench) Check(ctx context.Context, parent *snapshot.Snapshot, diff []byte) (*Task, error) {
	parsed, err := patch.Parse(diff)
	var changes []snapshot.Change
	if err == nil {
		changes, err = parsed.Apply(ctx, parent)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrUnfit, err))
	}
	pinned, err := b.pinned(ctx)
	if err != nil {
		return nil, err
	}
	t := &Task{Start: parent.With(pinned...), bench: b, required: map[string][]string{}}
	for _, change := range changes {
		switch {
		case pinsVersions(change.Path):
		case isHidden(b.Suite.Commands(), change.Path):
			t.Hidden = append(t.Hidden, change)
		default:
			t.Solution = append(t.Solution, change)
		}
	}
	for _, test := range t.Hidden {
		if !test.Delete && b.Suite.Commands().HoldsTests(test.Path) {
			if err := t.checkFile(ctx, test.Path); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case len(t.required) == 0:
		return nil, fmt.Errorf("%w: none of its tests passes with today's set-up", ErrUnfit)
	case len(t.Cured) == 0:
		return nil, fmt.Errorf("%w: its tests pass without its change", ErrUnfit)
	}
	return t, nil
}

// pinsVersions is true of the files from which Go and Cargo take the version of each dependency at every run. They must
// name the versions that set-up downloaded.
func pinsVersions(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "Cargo.toml", "Cargo.lock"}, path.Base(name))
}

func (b Bench) pinned(ctx context.Context) (files []snapshot.Change, err error) {
	for _, e := range b.Prepared.Entries() {
		if pinsVersions(e.Path) && !testrun.IsTest(e.Path) {
			data, err := b.Prepared.Bytes(ctx, e.Path)
			if err != nil {
				return nil, err
			}
			files = append(files, snapshot.Change{Path: e.Path, Data: data})
		}
	}
	return files, nil
}

func (t *Task) checkFile(ctx context.Context, file string) error {
	after, err := t.bench.Suite.RunFile(ctx, t.Start.With(t.Solution...).With(t.Hidden...), file)
	if err != nil || !after.Finished() || len(after.Passing) == 0 {
		return err
	}
	before, err := t.bench.Suite.RunFile(ctx, t.Start.With(t.Hidden...), file)
	if err != nil || !before.Finished() { // a run that was cut short does not show that a test fails
		return err
	}
	t.required[file] = after.Passing
	if cured := notIn(before.Passing, after.Passing); len(cured) > 0 {
		t.Cured, t.Failure = append(t.Cured, cured...), t.Failure+before.Output+"\n"
	}
	return nil
}

// Workspace is a copy of the task's start for an agent to work in, with some files, such as its instructions, laid over it.
func (t *Task) Workspace(ctx context.Context, with []snapshot.Change) (*sandbox.Workspace, error) {
	return t.bench.Suite.Workspace(ctx, t.Start.With(with...))
}

// Grade reports whether an attempt passes every test, in the commit's test files, that the solution passes. If not, it
// also returns what the tests printed. The attempt's own changes to tests and their configuration are left out.
func (t *Task) Grade(ctx context.Context, attempt []snapshot.Change) (passed bool, output string, err error) {
	attempt = slices.DeleteFunc(slices.Clone(attempt), func(c snapshot.Change) bool { return isHidden(t.bench.Suite.Commands(), c.Path) })
	if len(attempt) == 0 {
		return false, "No code was changed.", nil
	}
	for _, file := range slices.Sorted(maps.Keys(t.required)) {
		result, err := t.bench.Suite.RunFile(ctx, t.Start.With(attempt...).With(t.Hidden...), file)
		if err != nil || len(notIn(result.Passing, t.required[file])) > 0 {
			return false, result.Output, err
		}
	}
	return true, "The hidden tests pass.", nil
}

// Identity changes whenever a grade could, for one set of installed dependencies.
func (t *Task) Identity() string {
	return fmt.Sprint(t.Start.Commit(), t.Hidden, t.required, t.bench.Suite.Commands())
}

// notIn returns the names that the list lacks.
func notIn(list, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(list, name) })
}
