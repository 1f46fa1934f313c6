package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Runs is how a trial's test ended on the untouched commit, and with its edits if it has any.
type Runs struct {
	Untouched, Edited testrun.Result
	files             []version
}

// Run runs a trial once, and decides nothing. A trial that is refused gives an error that tells its author why.
func (c Checker) Run(ctx context.Context, t Trial) (r Runs, err error) {
	if err := c.checkTest(t); err != nil {
		return r, err
	}
	if r.files, err = c.edit(ctx, t); err != nil {
		return r, err
	}
	if r.Untouched, err = c.run(ctx, t, nil); err != nil || len(r.files) == 0 {
		return r, err
	}
	r.Edited, err = c.run(ctx, t, rewrite(r.files, edited))
	return r, err
}

// Decision is what a trial has shown.
type Decision struct {
	Runs
	// Proof is Reproduced or NotReproduced. It holds the test if that is reproduced, or Passes.
	Proof finding.Proof
	// Passes is set if the test loads the cited code and passes on the untouched commit. That is evidence against the finding.
	Passes bool
	// Flaky is set if the test gave different results on the same code.
	Flaky bool
}

// Reasons why a trial proves nothing.
const (
	// FlakyReason is for a test that gave different results on the same code.
	FlakyReason = "the test is flaky: it gave different results on the same code"
	readsText   = "the test's result changed with a comment, so it is flaky, or it reads the source as text and does not run it"
	loadsNoCode = "the test still passes when the code cannot be loaded, so it does not run that code"
)

// Decide runs a trial as often as it takes to tell whether it reproduces a finding. Each run has a fresh copy.
func (c Checker) Decide(ctx context.Context, t Trial) (Decision, error) {
	runs, err := c.Run(ctx, t)
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Runs: runs, Proof: finding.Proof{State: finding.NotReproduced, Edits: []finding.Replacement{}}}
	if runs.Untouched.Status == testrun.Passed {
		return c.decidePassing(ctx, t, d)
	}
	if d.Proof.Reason = runs.shortfall(t); d.Proof.Reason != "" {
		return d, nil
	}
	turned := runs.turned()
	fails := func(r testrun.Result) bool { return r.Status == testrun.Failed && containsAll(r.Failing, turned) }
	passes := func(r testrun.Result) bool { return r.Status == testrun.Passed && containsAll(r.Passing, turned) }
	for _, control := range []struct {
		changes []snapshot.Change
		want    func(testrun.Result) bool
		reason  string
	}{
		{nil, fails, FlakyReason},
		{rewrite(runs.files, edited), passes, FlakyReason},
		// A comment changes nothing for a test that runs the code. It misleads one that searches for the old text, or the new.
		{rewrite(runs.files, func(v version) string { return v.after + comment(v.path, v.before) }), passes, readsText},
		{rewrite(runs.files, func(v version) string { return v.before + comment(v.path, v.after) }), fails, readsText},
		{c.unloadable(t, runs.files), func(r testrun.Result) bool { return !passes(r) }, loadsNoCode},
	} {
		result, err := c.run(ctx, t, control.changes)
		if result.Status == testrun.TimedOut || result.Status == testrun.Killed { // that may be the machine's fault
			d.Proof.Reason = fmt.Sprintf("a repeat of the test gave no result (%s)", result.Status)
			return d, err
		}
		if err != nil || !control.want(result) {
			d.Proof.Reason, d.Flaky = control.reason, control.reason != loadsNoCode
			return d, err
		}
	}
	d.Proof = c.record(t, runs, finding.Reproduced, "the test failed twice on the untouched commit, and passed with the trial edit")
	d.Proof.Edits, d.Proof.Diffs, d.Proof.Failing = t.Edits, c.diffs(runs.files), turned
	return d, nil
}

func (c Checker) decidePassing(ctx context.Context, t Trial, d Decision) (Decision, error) {
	var cited []version
	for _, file := range t.Cited {
		if text, err := c.Code.Text(ctx, file); err == nil {
			cited = append(cited, version{file, text, text})
		}
	}
	result, err := c.run(ctx, t, c.unloadable(t, cited))
	if d.Proof.Reason = loadsNoCode; err == nil && result.Status != testrun.Passed {
		d.Proof, d.Passes = c.record(t, d.Runs, finding.NotReproduced, "the test passes on the untouched commit"), true
	}
	return d, err
}

// shortfall says why the first two runs are no proof, or returns "".
func (r Runs) shortfall(t Trial) string {
	switch {
	case r.Untouched.Status != testrun.Failed:
		return fmt.Sprintf("the test gave no result on the untouched commit (%s)", r.Untouched.Status)
	case len(r.files) == 0:
		return "the test fails, but no trial edit showed that it can pass"
	case r.Edited.Status != testrun.Passed:
		return fmt.Sprintf("the test does not pass with the trial edit either (%s)", r.Edited.Status)
	case len(r.turned()) == 0:
		return "the tests that failed did not run with the trial edit"
	}
	if name := inventedName(t, r); name != "" {
		return fmt.Sprintf("the test fails only because it uses %s, which the trial edit adds", name)
	}
	return ""
}

// turned names the tests that failed on the untouched commit, and passed with the edits.
func (r Runs) turned() []string {
	names := slices.DeleteFunc(slices.Clone(r.Untouched.Failing), func(name string) bool { return !slices.Contains(r.Edited.Passing, name) })
	return names[:min(len(names), maxNames)]
}

func (c Checker) record(t Trial, r Runs, state finding.ProofState, reason string) finding.Proof {
	return finding.Proof{
		State: state, Reason: reason, Commit: c.Code.Commit(), Path: t.Path, Test: t.Test,
		Output: escape.Cut(r.Untouched.Output, maxOutput), Edits: []finding.Replacement{},
	}
}
