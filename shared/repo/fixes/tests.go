package fixes

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// maxTestFiles is how many of a fix's test files are tried.
const maxTestFiles = 3

// Opened is a fix with the repository's files just before it and just after.
type Opened struct {
	Fix
	Before, After *snapshot.Snapshot
}

// Open opens the two commits. The caller closes the result.
func (f Fix) Open(ctx context.Context, repo *git.Repo) (Opened, error) {
	before, err := repo.Snapshot(ctx, f.Parent)
	if err != nil {
		return Opened{}, err
	}
	after, err := repo.Snapshot(ctx, f.Commit)
	if err != nil {
		return Opened{}, errors.Join(err, before.Close())
	}
	return Opened{f, before, after}, nil
}

// Close releases both commits.
func (o Opened) Close() error { return errors.Join(o.Before.Close(), o.After.Close()) }

// TestResult is what a fix's own tests show.
type TestResult string

// The results. In the last three, some test fails just before the fix and passes just after it.
const (
	NoTest       TestResult = "no test"
	NotRun       TestResult = "not run"
	Inconclusive TestResult = "inconclusive"
	// FailsBefore means that the test does not build or run at the earlier commit.
	FailsBefore TestResult = "fails before the fix"
	// FailsAtBase is the strongest evidence that the bug was present, and PassesAtBase shows that it was not.
	FailsAtBase  TestResult = "fails at the commit"
	PassesAtBase TestResult = "passes at the commit"
)

// TestFiles lists those of Tests that are code, as opposed to data.
func (f Fix) TestFiles() []string {
	return slices.DeleteFunc(slices.Clone(f.Tests), func(name string) bool { return !isProgram(name) })
}

// RunTests runs the fix's tests after it, before it, and at base. The suite is prepared for the commit after it.
func (o Opened) RunTests(ctx context.Context, suite testrun.Suite, base *snapshot.Snapshot) (TestResult, error) {
	var tests []snapshot.Change
	for _, name := range o.Tests {
		data, err := o.After.Bytes(ctx, name)
		if snapshot.Unreadable(err) {
			continue
		} else if err != nil {
			return NotRun, err
		}
		tests = append(tests, snapshot.Change{Path: name, Data: data})
	}
	result, files := Inconclusive, o.TestFiles()
	for _, file := range files[:min(len(files), maxTestFiles)] {
		cured, err := curedTests(ctx, suite, o.Before.With(tests...), o.After, file)
		if err != nil {
			return NotRun, err
		}
		if len(cured) == 0 {
			continue
		}
		then, err := suite.RunFile(ctx, base.With(tests...), file)
		switch {
		case err != nil:
			return NotRun, err
		case len(common(cured, then.Failing)) > 0:
			return FailsAtBase, nil
		case len(common(cured, then.Passing)) < len(cured):
			result = FailsBefore
		case result == Inconclusive:
			result = PassesAtBase
		}
	}
	return result, nil
}

// curedTests names the tests of a file that fail before a change and pass after it.
func curedTests(ctx context.Context, suite testrun.Suite, before, after *snapshot.Snapshot, file string) ([]string, error) {
	red, err := suite.RunFile(ctx, before, file)
	if err != nil || red.Status != testrun.Failed {
		return nil, err
	}
	green, err := suite.RunFile(ctx, after, file)
	return common(red.Failing, green.Passing), err
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}
