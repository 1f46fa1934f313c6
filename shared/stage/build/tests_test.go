package build_test

import (
	"context"
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

// listedSuite gives its results in order, for outcomes that a real suite cannot be made to give on demand.
type listedSuite struct {
	testrun.Suite
	baseline testrun.Result
	runs     []testrun.Result
}

func (*listedSuite) Commands() testrun.Commands { return testrun.Commands{} }

func (s *listedSuite) Baseline(context.Context) (testrun.Result, error) { return s.baseline, nil }

func (s *listedSuite) RunAll(context.Context, *snapshot.Snapshot) (result testrun.Result, _ error) {
	result, s.runs = s.runs[0], s.runs[1:]
	return result, nil
}

func TestWhatTheSuiteCannotBlameOnTheChangeIsRecordedAndNotRefused(t *testing.T) {
	green := testrun.Result{Status: testrun.Passed, Passing: []string{"a"}}
	red := testrun.Result{Status: testrun.Failed, Failing: []string{"a"}}
	unbuilt := testrun.Result{Status: testrun.NotBuilt, Broken: []string{"sum"}}
	stale := testrun.Result{Status: testrun.NotBuilt, Passing: []string{"a"}, Broken: []string{"old"}}
	staleRed := testrun.Result{Status: testrun.NotBuilt, Failing: []string{"a"}, Broken: []string{"old"}}
	for name, c := range map[string]struct {
		suite listedSuite
		edit  edit
		want  build.Outcome
		flaky []string
		after string
	}{
		"a pass":                      {listedSuite{baseline: green, runs: []testrun.Result{green}}, fix, build.Built, nil, "passed"},
		"one failure":                 {listedSuite{baseline: green, runs: []testrun.Result{red, green}}, fix, build.Built, []string{"a"}, "passed"},
		"two failures":                {listedSuite{baseline: green, runs: []testrun.Result{red, red}}, fix, build.Failed, nil, "failed"},
		"no baseline":                 {listedSuite{baseline: testrun.Result{Status: testrun.TimedOut}}, fix, build.Built, nil, ""},
		"a new dependency":            {listedSuite{baseline: green, runs: []testrun.Result{unbuilt, unbuilt}}, edit{Path: "go.mod", New: "module sum\n"}, build.Built, nil, ""},
		"a failure beside a manifest": {listedSuite{baseline: stale, runs: []testrun.Result{staleRed, staleRed}}, edit{Path: "go.mod", New: "module sum\n"}, build.Failed, nil, "did not build"},
		"code that is wrong":          {listedSuite{baseline: green, runs: []testrun.Result{unbuilt, unbuilt}}, fix, build.Failed, nil, "did not build"},
	} {
		t.Run(name, func(t *testing.T) {
			b := builder(files(), buildtest.Fix(c.edit))
			b.Tests = func(context.Context) (testrun.Suite, error) { return &c.suite, nil }
			got := run(t, b, begin(), c.want).Record().Tests
			if !slices.Equal(got.Flaky, c.flaky) || got.After.Status != c.after || len(c.suite.runs) > 0 {
				t.Errorf("got %+v, with %d runs left", got, len(c.suite.runs))
			}
		})
	}
}
