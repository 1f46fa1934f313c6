// Package proof decides, by running it, whether a test that a model wrote proves a finding.
package proof

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// Outcome is what a stored proof says about other code.
type Outcome string

// The outcomes of Rerun.
const (
	StillFails Outcome = "still fails"
	Passes     Outcome = "passes"
	// CannotTell is for a test that no longer builds, is skipped, hangs, or fails only where it used to pass.
	CannotTell Outcome = "cannot tell"
)

// Rerun runs a reproduced finding's test, exactly as it was stored, on code: a later commit, or one with a fix laid over it.
// The trial edits are not applied. For a proof in any other state nothing runs, and the outcome is CannotTell.
func Rerun(ctx context.Context, suite testrun.Suite, code *snapshot.Snapshot, p finding.Proof) (Outcome, testrun.Result, error) {
	if p.State != finding.Reproduced {
		return CannotTell, testrun.Result{}, nil
	}
	result, err := suite.RunFile(ctx, code.With(TestFile(p)), p.Path)
	switch {
	case err != nil:
		return CannotTell, result, err
	case result.Status == testrun.Passed && containsAll(result.Passing, p.Failing):
		return Passes, result, nil
	case result.Status == testrun.Failed && slices.ContainsFunc(p.Failing, func(name string) bool { return slices.Contains(result.Failing, name) }):
		return StillFails, result, nil
	}
	return CannotTell, result, nil
}

// Recheck is Rerun for a finding whose code has changed. One test may cover only one of several places, so a pass
// tells nothing if some of the finding's quotes are gone and others remain.
func Recheck(ctx context.Context, suite testrun.Suite, today evidence.Checker, f finding.Finding) (Outcome, error) {
	outcome, _, err := Rerun(ctx, suite, today.Code, f.Proof)
	if err != nil || outcome != Passes {
		return outcome, err
	}
	held, lost, err := today.Surviving(ctx, f.Evidence)
	if err != nil || (len(lost) > 0 && slices.ContainsFunc(held, finding.Evidence.QuotesCode)) {
		return CannotTell, err
	}
	return Passes, nil
}

// TestFile is the change that adds a proof's test to a repository.
func TestFile(p finding.Proof) snapshot.Change {
	return snapshot.Change{Path: p.Path, Data: []byte(p.Test)}
}

func containsAll(list, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(list, name) })
}
