//go:build linux

package fix_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/testenv"
)

const (
	sumTest  = "tests/sum_test.bats"
	sumCheck = ". ./total.lib; [ $(total 2 2) = 4 ] || { echo wrong sum; exit 1; }\n"
)

// testedRig is a shell library whose total subtracts. One of its tests passes, and one has always failed.
func testedRig(t *testing.T, config string) (*rig, *record.Finding) {
	testenv.SystemTool(t, "bwrap")
	r := newRig(t, files{
		repoconfig.File: "checks: [test]\ntest: sh {file}\n" + config, "total.lib": "# Totals.\n\ntotal() { echo $(($1 - $2)); }\n",
		"tests/zero_test.bats": ". ./total.lib; [ $(total 1 0) = 1 ] || { echo zero is lost; exit 1; }\n", "tests/old_test.bats": "exit 1\n",
	})
	r.script = buildtest.Fix(totalBecomes("$1 + $2"))
	f := r.find("Total subtracts", "total.lib", "$1 - $2")
	f.Proof = finding.Proof{State: finding.Reproduced, Path: sumTest, Test: sumCheck, Failing: []string{sumTest}, Edits: []finding.Replacement{{Path: "total.lib", Old: "1 - ", New: "1 + "}}}
	r.put(f)
	return r, f
}

func totalBecomes(text string) buildtest.Edit {
	return buildtest.Edit{Path: "total.lib", Old: "$1 - $2", New: text}
}

// testingJob runs tests in the real sandbox. It collects all that the model is told.
func (r *rig) testingJob(heard *strings.Builder) fix.Job {
	script, j := r.script, r.job()
	r.script = func(request model.Request) modeltest.Turn {
		last := request.Messages[len(request.Messages)-1]
		heard.WriteString(last.Text)
		for _, result := range last.Results {
			heard.WriteString(result.Text)
		}
		return script(request)
	}
	j.Tests = func(ctx context.Context, _ string, code *snapshot.Snapshot) (testrun.Suite, error) {
		suite, err := testrun.Machine{Cache: r.TempDir(), Mask: mask(), Getenv: os.Getenv}.Prepare(ctx, code, must(testrun.Detect(ctx, code)))
		if why, ok := errors.AsType[*testrun.Unavailable](err); ok && why.Cause == testrun.NoSandbox {
			testenv.LeaveOut(r.T, why.Reason)
		}
		return suite, err
	}
	return j
}

func (r *rig) buildWithTests(f *record.Finding) (id, heard string) {
	var told strings.Builder
	id = r.yes(f)
	must(r.testingJob(&told).Run(r.Context(), r.api(), id))
	r.after(0)
	return id, told.String()
}

// implementing plays these turns in phase 5, and then hands the change in.
func implementing(turns ...[]model.Call) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		if n := len(request.Messages) / 2; !buildtest.Offers(request, "edit") {
			return buildtest.Fix()(request)
		} else if n < len(turns) {
			return buildtest.Turn(turns[n]...)
		}
		return buildtest.Turn(buildtest.Done())
	}
}

func TestTheReproductionShipsWithItsFix(t *testing.T) {
	r, f := testedRig(t, "")
	id, heard := r.buildWithTests(f)
	b := r.want(id, record.BuildChecking, finding.Accepted)
	equal(r, len(b.Change.Reasons), 1) // only CI is missing
	equal(r, strings.Join(fix.ChangedFiles(b), ", "), sumTest+" (+1 -0), total.lib (+1 -1)")
	r.holds(heard, "wrong sum", "trial edit", "failing already, and are not this build's to fix: tests/old_test.bats", "With the change, the finding's test passes")
	r.holds(r.repo.PullRequests()[0].Body, "## Tests", "failed before the change and passes with it", "1 passed, 1 failed. After: 2 passed, 1 failed")
}

func TestTheImplementerHearsWhyTestsRefuseItsChange(t *testing.T) {
	r, f := testedRig(t, "")
	edit := func(path, from, to string) model.Call { return buildtest.Edit{Path: path, Old: from, New: to}.Call() }
	r.script = implementing(
		[]model.Call{buildtest.Done()},
		[]model.Call{totalBecomes("$1 + $2 + 1").Call(), buildtest.Done()},
		[]model.Call{edit(sumTest, "= 4", "= 5")},
		[]model.Call{edit("total.lib", "$1 + $2 + 1", "$1 * $2"), buildtest.Done()},
		[]model.Call{edit("total.lib", "$1 * $2", "$1 + $2"), modeltest.Call("test", map[string]any{"path": sumTest, "without_fix": true})},
	)
	id, heard := r.buildWithTests(f)
	r.want(id, record.BuildChecking, finding.Accepted)
	r.holds(heard, "nothing is changed", sumTest+", does not pass", "must pass as it is", "breaks tests/zero_test.bats", "zero is lost", "Result: failed")
}

func TestAChangeThatBreaksATestIsNeverSealed(t *testing.T) {
	r, f := testedRig(t, "")
	r.script = implementing([]model.Call{totalBecomes("$1 * $2").Call()})
	id, _ := r.buildWithTests(f)
	equal(r, r.want(id, record.BuildFailed, finding.Waiting, "breaks tests/zero_test.bats").Change.Commit, "")
	equal(r, must(record.Get[record.Finding](r.Context(), r.DB, f.ID)).CurrentAnswer(), finding.Yes)
	r.wantMail("The fix did not pass the tests")
	r.holds(r.mails[0].Text, "Broken by the change: tests/zero_test.bats", "try again")
}

func TestADeletedTestIsTheHeadline(t *testing.T) {
	r, f := testedRig(t, "")
	r.script = buildtest.Fix(totalBecomes("$1 * $2"), buildtest.Edit{Path: "tests/zero_test.bats", Delete: true})
	id, _ := r.buildWithTests(f)
	r.want(id, record.BuildWaiting, finding.Accepted, "no longer run: tests/zero_test.bats")
	r.wantMail("The fix is built, but some tests no longer run")
	r.holds(r.mails[0].Text, "total.lib (+1 -1)", "6 of 6 audits agreed", "It cost $0.90")
}

func TestAProtectedReproductionRunsButDoesNotShip(t *testing.T) {
	r, f := testedRig(t, "protected: [tests/**]\n")
	id, _ := r.buildWithTests(f)
	b := r.want(id, record.BuildWaiting, finding.Accepted, "not part of the change")
	equal(r, b.Tests.Reproduction.PassesAfter, true)
	equal(r, strings.Join(b.Change.Paths, ","), "total.lib")
}

func TestWithoutTrustNoTestRunsOrShips(t *testing.T) {
	r, f := testedRig(t, "")
	id, j := r.yes(f), r.job()
	j.Tests = func(context.Context, string, *snapshot.Snapshot) (testrun.Suite, error) {
		return nil, &testrun.Unavailable{Cause: testrun.NotTrusted, Reason: "allow it with saturday trust"}
	}
	must(j.Run(r.Context(), r.api(), id))
	r.after(0)
	b := r.want(id, record.BuildWaiting, finding.Accepted, "was not seen to fail before")
	equal(r, strings.Join(b.Change.Paths, ","), "total.lib")
	r.holds(r.repo.PullRequests()[0].Body, "No tests ran: allow it with saturday trust.")
}

// altered changes what a job submits.
type altered struct {
	fix.API
	change func(*fix.Submission)
}

func (a altered) Submit(ctx context.Context, c job.Credential, spent money.Amount, s fix.Submission) error {
	a.change(&s)
	return a.API.Submit(ctx, c, spent, s)
}

func TestTheGatekeeperChecksThatTheTestIsUnchanged(t *testing.T) {
	r, f := testedRig(t, "")
	id := r.yes(f)
	weaken := func(s *fix.Submission) { s.Patch = []byte(strings.Replace(string(s.Patch), "exit 1", "exit 0", 1)) }
	equal(r, must(r.testingJob(&strings.Builder{}).Run(r.Context(), altered{r.api(), weaken}, id)), build.Built)
	r.after(0)
	r.want(id, record.BuildFailed, finding.Waiting, "does not hold the finding's test unchanged")
}

func TestAReservationIsNotCalledSpent(t *testing.T) {
	r := newRig(t, nil)
	id, script := r.yes(r.defect()), r.script
	r.script = func(request model.Request) modeltest.Turn {
		b := must(record.Get[record.Build](r.Context(), r.DB, id))
		paid := money.Amount(r.calls.Load()-1) * money.Dollar / 10
		equal(r, b.Spent > paid, true)
		r.holds(fix.Cost(b), "It has cost "+paid.String()+" so far")
		return script(request)
	}
	equal(r, r.work(), build.Built)
}

func TestYesToAFindingWhoseTestNowPassesSpendsNothing(t *testing.T) {
	r, f := testedRig(t, "")
	r.repo.Commit(files{"total.lib": "total() { echo $(($2 + $1)); }\n"})
	id, _ := r.buildWithTests(f)
	equal(r, r.want(id, record.BuildOutdated, finding.Outdated, "Its test now passes").Spent, 0)
	equal(r, len(r.repo.PullRequests()), 0)
}

func TestTheTestOfAHoleIsKeptOutOfAPublicRepository(t *testing.T) {
	r, f := testedRig(t, "")
	r.repo.Configure(func(s *codehosttest.Settings) { s.Public = true })
	f.Title = "An attacker can make total negative"
	r.put(f)
	id, _ := r.buildWithTests(f)
	b := r.want(id, record.BuildWaiting, finding.Accepted, "not part of the change")
	equal(r, slices.Contains(r.repo.Paths(b.Change.Branch), sumTest), false)
	r.wantMail("A pull request waits for you")
	r.holds(r.mails[0].Text, "passes with it", "it would show a possible security hole")
}
