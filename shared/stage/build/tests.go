package build

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
)

// maxRefusals is how often the implementer may hand in a change that fails the tests.
const maxRefusals = 5

// Tested is the latest check of the change by the tests.
type Tested struct {
	// Edits is a hash of the edits that were checked, and Output is what the failing tests printed.
	Edits  string `json:"edits,omitempty"`
	Output string `json:"output,omitempty"`
	// Refusals counts the times that done was refused because tests failed.
	Refusals int `json:"refusals,omitempty"`
}

// checkTests brings State.Tests up to date with the edits. It runs the tests at most once for the same edits.
func (j *job) checkTests(ctx context.Context) (err error) {
	s, edits := j.State, hashOf(j.State.Edits)
	if j.suite == nil || s.Tested.Edits == edits {
		return nil
	}
	tests := record.Tests{Before: s.Tests.Before, Reproduction: s.Tests.Reproduction}
	var last testrun.Result
	if r := &tests.Reproduction; r.FailedBefore {
		var outcome proof.Outcome
		if outcome, last, err = proof.Rerun(ctx, j.suite, j.code, s.Finding.Proof); err != nil {
			return err
		}
		r.PassesAfter = outcome == proof.Passes
	}
	if !tests.Failing() && j.baseline.Finished() {
		if last, err = j.runSuite(ctx, &tests); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(s.Edits, func(c snapshot.Change) bool { return testrun.ListsDependencies(c.Path) }); i >= 0 {
		tests = waiveUnbuilt(tests, last, s.Edits[i].Path)
	}
	s.Tests, s.Tested.Edits, s.Tested.Output = tests, edits, last.Output
	return nil
}

// waiveUnbuilt excuses what no longer builds after a change to a manifest, but not a test that ran and failed.
// New dependencies are never installed, since set-up has the network and must not run a model's code.
func waiveUnbuilt(tests record.Tests, last testrun.Result, manifest string) record.Tests {
	if !tests.Failing() || last.Status != testrun.NotBuilt {
		return tests
	}
	if len(tests.Red) == 0 && len(last.Failing) > 0 { // the finding's test ran
		return tests
	}
	if tests.Red = slices.DeleteFunc(tests.Red, func(name string) bool { return !slices.Contains(last.Failing, name) }); len(tests.Red) > 0 {
		return tests
	}
	why := fmt.Sprintf("the change edits %s, and the tests do not build with the dependencies that were installed before it", manifest)
	return record.Tests{Before: tests.Before, Reproduction: tests.Reproduction, NotRun: why}
}

// runSuite compares the whole suite with the baseline. A failure must happen twice to be blamed on the change.
func (j *job) runSuite(ctx context.Context, tests *record.Tests) (testrun.Result, error) {
	result, err := j.suite.RunAll(ctx, j.code)
	if err != nil {
		return result, err
	}
	if first := result.NewlyRed(j.baseline); len(first) > 0 {
		if result, err = j.suite.RunAll(ctx, j.code); err != nil {
			return result, err
		}
		second := result.NewlyRed(j.baseline)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(first, second)))) {
			if slices.Contains(first, name) && slices.Contains(second, name) {
				tests.Red = append(tests.Red, name)
			} else {
				tests.Flaky = append(tests.Flaky, name)
			}
		}
	}
	if tests.After = sumUp(result); len(tests.Red) == 0 {
		tests.Gone, tests.Unjudged = result.Gone(j.baseline), result.Unjudged(j.baseline)
	}
	return result, nil
}

func hashOf(edits []snapshot.Change) string {
	sum := sha256.New()
	for _, c := range edits {
		fmt.Fprintf(sum, "%q %t %q\n", c.Path, c.Delete, c.Data)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// requirePassingTests is the error that tells the implementer why its change cannot be handed in, or nil.
func (j *job) requirePassingTests(ctx context.Context) error {
	s := j.State
	if err := j.checkTests(ctx); err != nil || !s.Tests.Failing() {
		return err
	}
	refusal := errors.New("the change is not accepted, because " + failure(s.Tests) + ". Fix the code, or call give_up.\n" + escape.Code(s.Tested.Output))
	if s.Tested.Refusals++; s.Tested.Refusals >= maxRefusals {
		s.end(Failed, fmt.Sprintf("after %d attempts, %s", maxRefusals, failure(s.Tests)))
		return agent.Interrupt(refusal)
	}
	return refusal
}

// failure says why tests are Failing.
func failure(t record.Tests) string {
	if len(t.Red) > 0 {
		return "the change breaks " + someOf(t.Red)
	}
	return "the finding's test, " + t.Reproduction.Path + ", does not pass"
}

func someOf(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

type testArguments struct {
	Path       string `json:"path,omitempty" jsonschema:"one test file to run; leave it out to run the checks that done runs"`
	WithoutFix bool   `json:"without_fix,omitempty" jsonschema:"with path: run it on the code as it was, with only your changes to tests, to see that a new test fails there"`
}

func (j *job) testTool(ctx context.Context, a testArguments) (string, error) {
	s := j.State
	if a.Path == "" {
		if err := j.checkTests(ctx); err != nil {
			return "", err
		}
		if s.Trace.Checked = true; s.Tests.Failing() {
			return "Not yet: " + failure(s.Tests) + ".\n" + escape.Code(s.Tested.Output), nil
		}
		return j.testsReport(), nil
	}
	code := j.code
	if a.WithoutFix {
		code = j.Base.With(slices.DeleteFunc(slices.Clone(s.Edits), func(c snapshot.Change) bool { return !testrun.IsTest(c.Path) })...)
	}
	result, err := j.suite.RunFile(ctx, code, strings.TrimPrefix(a.Path, "./"))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Result: %s. %d passed, and %d failed.\n%s", result.Status, len(result.Passing), len(result.Failing), escape.Code(result.Output)), nil
}

// testsReport tells a model whether tests run in this build, and what they have shown so far.
func (j *job) testsReport() string {
	t := j.State.Tests
	if j.suite == nil {
		return "No tests can run in this build, so nothing runs the change before it is handed over. Check names, signatures and imports by reading them."
	}
	lines := []string{fmt.Sprintf("Tests run in a sandbox with no network, by `%s`. No new dependency can be installed.", j.Mask.Mask(j.suite.Commands().Test.String()))}
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	old := slices.Concat(j.baseline.Failing, j.baseline.Broken)
	say(true, "Before the change, the suite's result was: %s (%d passed, %d failed).", t.Before.Status, t.Before.Passed, t.Before.Failed)
	say(len(old) > 0, "These were failing already, and are not this build's to fix: %s.", someOf(old))
	r := t.Reproduction
	say(r.Path != "" && !r.FailedBefore, "The finding's test is not used, because %s. Check that the defect is still there.", r.LeftOut)
	say(r.FailedBefore, "The finding's test, %s, fails on this commit. It must pass unchanged. Its trial edit shows one way, and is not a reviewed fix.", r.Path)
	say(r.FailedBefore && r.LeftOut == "", "Code adds that test to the change, and it counts towards the limits. Nobody needs to write it, and nobody can edit it.")
	if j.State.Tested.Edits == hashOf(j.State.Edits) {
		say(t.NotRun != "", "The tests could not judge the change: %s.", t.NotRun)
		say(r.PassesAfter, "With the change, the finding's test passes.")
		say(t.After.Status != "", "With the change, the suite's result is: %s (%d passed, %d failed).", t.After.Status, t.After.Passed, t.After.Failed)
		say(len(t.Flaky) > 0, "These failed in one of two runs: %s.", someOf(t.Flaky))
		say(len(t.Unjudged) > 0, "These fail, and did not run before the change. Any that the change adds must pass: %s.", someOf(t.Unjudged))
		say(len(t.Gone) > 0, "These passed before, and no longer run: %s.", someOf(t.Gone))
	}
	return strings.Join(lines, "\n")
}
