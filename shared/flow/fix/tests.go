package fix

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
)

// maxTestNames keeps each list of tests within one record.
const maxTestNames = 8

func (w *work) openTests(ctx context.Context, base *snapshot.Snapshot) (testrun.Suite, error) {
	suite, err := w.Tests(ctx, w.Repo, base)
	return reportingSuite{suite, w}, err
}

// reportingSuite reports to the gatekeeper before each run. That renews the job's lease, which several runs in a row
// could outlast, and lets a pause take effect between them.
type reportingSuite struct {
	testrun.Suite
	work *work
}

func (s reportingSuite) run(ctx context.Context, doing string, tests func() (testrun.Result, error)) (testrun.Result, error) {
	s.work.show(doing)
	if err := s.work.report(ctx, false); err != nil {
		return testrun.Result{}, err
	}
	return tests()
}

func (s reportingSuite) Baseline(ctx context.Context) (testrun.Result, error) {
	return s.run(ctx, "running the tests before the change", func() (testrun.Result, error) { return s.Suite.Baseline(ctx) })
}

func (s reportingSuite) RunAll(ctx context.Context, code *snapshot.Snapshot) (testrun.Result, error) {
	return s.run(ctx, "running the tests", func() (testrun.Result, error) { return s.Suite.RunAll(ctx, code) })
}

func (s reportingSuite) RunFile(ctx context.Context, code *snapshot.Snapshot, file string) (testrun.Result, error) {
	return s.run(ctx, "running a test", func() (testrun.Result, error) { return s.Suite.RunFile(ctx, code, file) })
}

// tests masks and bounds what a job says about its tests.
func (g gatekeeper) tests(t record.Tests) record.Tests {
	t.NotRun, t.Before.Status, t.After.Status = g.text(t.NotRun, maxReason), g.line(t.Before.Status), g.line(t.After.Status)
	t.Reproduction.Path, t.Reproduction.LeftOut = g.text(t.Reproduction.Path, maxReason), g.text(t.Reproduction.LeftOut, maxReason)
	t.Red, t.Flaky, t.Gone = g.testNames(t.Red), g.testNames(t.Flaky), g.testNames(t.Gone)
	t.Unjudged = g.testNames(t.Unjudged)
	return t
}

func (g gatekeeper) testNames(names []string) (kept []string) {
	for i, name := range names {
		if i == maxTestNames {
			return append(kept, fmt.Sprintf("and %d more", len(names)-i))
		}
		kept = append(kept, g.text(escape.Line(name), 2*maxName))
	}
	return kept
}

// holdsTest reports whether code has a proof's test, byte for byte.
func holdsTest(ctx context.Context, code *snapshot.Snapshot, p finding.Proof) bool {
	data, err := code.Bytes(ctx, p.Path)
	return err == nil && string(data) == p.Test
}

// TestResults says what the tests showed before and after a build's change, as sentences of plain, untrusted text.
// It is empty for a build that has not got that far.
func TestResults(b *record.Build) (lines []string) {
	t := b.Tests
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	if t.Before.Status == "" {
		say(t.NotRun != "", "No tests ran: %s.", t.NotRun)
		say(t.NotRun == "" && b.Change.Commit != "", "No tests ran.")
		return lines
	}
	r := t.Reproduction
	say(r.FailedBefore && r.PassesAfter, "The finding's test, `%s`, failed before the change and passes with it.", r.Path)
	say(r.FailedBefore && !r.PassesAfter, "The finding's test, `%s`, failed before the change and has not passed with it.", r.Path)
	say(r.LeftOut != "", "The finding's test is not part of the change, because %s.", r.LeftOut)
	say(t.After.Status == "", "The suite before: %s. It gave no result for the change.", counts(t.Before))
	say(t.After.Status != "", "The suite before: %s. After: %s.", counts(t.Before), counts(t.After))
	say(t.NotRun != "", "The tests could not judge it: %s.", t.NotRun)
	say(t.After.Failed > 0 && len(t.Red)+len(t.Flaky)+len(t.Unjudged) == 0, "Every test that fails now failed before too.")
	say(len(t.Red) > 0, "Broken by the change: %s.", strings.Join(t.Red, ", "))
	say(len(t.Flaky) > 0, "Failed in one of two runs with the change: %s.", strings.Join(t.Flaky, ", "))
	say(len(t.Unjudged) > 0, "Fail with the change, and did not run before it: %s.", strings.Join(t.Unjudged, ", "))
	say(len(t.Gone) > 0, "Passed before, and no longer run: %s.", strings.Join(t.Gone, ", "))
	return lines
}

func counts(r record.TestRun) string {
	switch testrun.Status(r.Status) {
	case testrun.Passed:
		return fmt.Sprintf("%d passed", r.Passed)
	case testrun.Failed:
		return fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	case testrun.NoTests:
		return r.Status
	default:
		return fmt.Sprintf("%d passed, %d failed, and the rest %s", r.Passed, r.Failed, strings.Replace(r.Status, "killed", "were killed", 1))
	}
}
