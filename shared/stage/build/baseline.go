package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// openTests finds out whether tests can run, and how they end before any change. It runs again when a build resumes,
// since the owner may have given or withdrawn trust meanwhile.
func (j *job) openTests(ctx context.Context) error {
	s := j.State
	suite, err := j.suiteOfBase(ctx)
	if why, ok := errors.AsType[*testrun.Unavailable](err); ok {
		if s.Tests.Reproduction.Shipped { // a test that can no longer be checked is not shipped
			j.setEdits(slices.DeleteFunc(s.Edits, func(c snapshot.Change) bool { return c.Path == s.Tests.Reproduction.Path }))
		}
		s.Tests, s.Tested = record.Tests{NotRun: why.Reason}, Tested{}
		return nil
	} else if err != nil {
		return err
	}
	if j.baseline, err = suite.Baseline(ctx); err != nil {
		return err
	}
	if j.suite = suite; s.Tests.Before.Status != "" {
		return nil
	}
	tests := record.Tests{Before: sumUp(j.baseline)}
	if s.Finding.Proof.State == finding.Reproduced {
		if tests.Reproduction, err = j.tryReproduction(ctx); err != nil {
			return err
		}
	}
	s.Tests = tests
	return nil
}

func (j *job) suiteOfBase(ctx context.Context) (testrun.Suite, error) {
	if j.Tests == nil {
		return nil, &testrun.Unavailable{Cause: testrun.NotTrusted, Reason: "this build has no way to run tests"}
	}
	return j.Tests(ctx)
}

// tryReproduction runs the finding's test on the base, which may be later than the commit that it was written for.
func (j *job) tryReproduction(ctx context.Context) (record.FindingTest, error) {
	p := j.State.Finding.Proof
	outcome, result, err := proof.Rerun(ctx, j.suite, j.Base, p)
	r := record.FindingTest{Path: p.Path, FailedBefore: outcome == proof.StillFails}
	switch outcome {
	case proof.Passes:
		r.LeftOut = "it already passes without the change"
	case proof.CannotTell:
		r.LeftOut = fmt.Sprintf("it no longer shows the defect on this commit (%s)", result.Status)
	case proof.StillFails:
	}
	return r, err
}

// addReproduction puts the finding's test into the change. If it may not be written, it is still run.
func (j *job) addReproduction(ctx context.Context) error {
	r, test := &j.State.Tests.Reproduction, proof.TestFile(j.State.Finding.Proof)
	if !r.FailedBefore || r.Shipped || r.LeftOut != "" {
		return nil
	}
	if _, taken := j.code.Stat(test.Path); taken {
		if data, err := j.code.Bytes(ctx, test.Path); err != nil && !snapshot.Unreadable(err) {
			return err
		} else if r.Shipped = slices.Equal(data, test.Data); !r.Shipped {
			r.LeftOut = "another file now has its name"
		}
		return nil
	}
	diff, err := patch.Of(ctx, j.Base, j.Base.With(test), []string{test.Path})
	if err != nil {
		return err
	}
	if verdict := j.Rules.Judge(j.Base, diff); !verdict.Allowed {
		r.LeftOut = "the write policy refuses it: " + strings.Join(verdict.Reasons, "; ")
		return nil
	}
	j.setEdits(withChange(j.State.Edits, test))
	r.Shipped = true
	return nil
}

func (j *job) setEdits(edits []snapshot.Change) {
	j.State.Edits, j.State.Lint, j.code = edits, nil, j.Base.With(edits...)
}

// isReproduction reports whether a file is the finding's test, which no model may change.
func (s *State) isReproduction(path string) bool {
	return s.Tests.Reproduction.Shipped && path == s.Tests.Reproduction.Path
}

func sumUp(r testrun.Result) record.TestRun {
	return record.TestRun{Status: string(r.Status), Passed: len(r.Passing), Failed: len(r.Failing)}
}
