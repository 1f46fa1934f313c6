package testrun

import (
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/sandbox"
)

// Status is how a run ended.
type Status string

// Only Passed and Failed say anything about the code under test.
const (
	Passed   Status = "passed"            // at least one test ran, and all that ran passed
	Failed   Status = "failed"            // everything was built, tests ran, and at least one failed
	NotBuilt Status = "did not build"     // something failed to compile, load or start; other tests may have run
	TimedOut Status = "timed out"         // at the sandbox's limit, or, in a run of one file, at the test runner's own
	Killed   Status = "killed by a limit" // on memory, processes or output
	NoTests  Status = "no test ran"       // none was found, or all were skipped
)

// Result is the outcome of a run.
type Result struct {
	Status Status `json:"status"`
	// Passing and Failing name tests, sorted. A test has the same name in RunFile and RunAll.
	Passing []string `json:"passing,omitempty"`
	Failing []string `json:"failing,omitempty"`
	// Broken names the packages, files or tests that did not build, load or start.
	Broken []string `json:"broken,omitempty"`
	// Output is masked, and at most about 12,000 characters long.
	Output string `json:"output,omitempty"`
}

// NewlyRed lists what a change broke, given r, a run of the whole suite with it: tests that passed in the baseline and
// now fail, and whatever no longer builds.
func (r Result) NewlyRed(baseline Result) []string {
	whole := []string{"the whole suite (" + string(r.Status) + ")"}
	if !r.Finished() && baseline.Finished() {
		return whole
	}
	red := except(r.newFailures(baseline), r.Unjudged(baseline))
	nonePasses := len(baseline.Passing) > 0 && len(r.Passing) == 0
	if len(red) == 0 && (nonePasses || baseline.Status == Passed && r.Status != Passed) {
		return whole
	}
	return red
}

// Unjudged lists, sorted, the tests that fail in r and have no result in a baseline that had failures. A crash or a failed
// import may have kept them from running there, so they cannot be blamed on the change.
func (r Result) Unjudged(baseline Result) []string {
	if baseline.Status == Passed || baseline.Status == NoTests {
		return nil
	}
	names := slices.DeleteFunc(except(r.newFailures(baseline), baseline.Passing), func(name string) bool {
		inOldBroken := slices.ContainsFunc(baseline.Broken, func(module string) bool {
			return strings.HasPrefix(name, module+"::") || strings.HasPrefix(name, module+".")
		})
		return slices.Contains(r.Broken, name) && !inOldBroken
	})
	slices.Sort(names)
	return names
}

func (r Result) newFailures(baseline Result) []string {
	return slices.Concat(except(r.Failing, baseline.Failing), except(r.Broken, baseline.Broken))
}

// Gone lists the tests that passed in the baseline, and did not run in r.
func (r Result) Gone(baseline Result) []string {
	return except(except(baseline.Passing, r.Passing), r.Failing)
}

// Finished reports whether the run ended by itself, and not at a limit.
func (r Result) Finished() bool { return r.Status != TimedOut && r.Status != Killed }

// except returns the names that are not in the sorted list.
func except(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// report is what a test runner said, not yet masked.
type report struct {
	passing, failing, broken []string
	timeouts                 int  // how many of failing ran out of time
	foundNone                bool // the runner failed only because it found no test
	text                     string
}

func (r *report) fail(name string, timedOut bool) {
	r.failing = append(r.failing, name)
	if timedOut {
		r.timeouts++
	}
}

// status believes a report only where the exit status agrees with it.
func (r *report) status(exit sandbox.Exit) Status {
	switch {
	case exit.Stopped == sandbox.TimeLimit:
		return TimedOut
	case exit.Stopped != "":
		return Killed
	case len(r.broken) > 0:
		return NotBuilt
	case len(r.failing) > 0 && r.timeouts == len(r.failing):
		return TimedOut
	case len(r.failing) > 0:
		return Failed
	case exit.Code != 0 && !r.foundNone:
		return NotBuilt
	case len(r.passing) > 0:
		return Passed
	}
	return NoTests
}
