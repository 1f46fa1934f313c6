package flow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/testenv"
)

const pagesTest = "from pages import count\nassert count(21) == 3, f'expected 3, got {count(21)}'\n"

// pagingRig is a trusted repository with one defect. Its model reports the defect, and then follows the script.
func pagingRig(t *testing.T, doubt string, script ...model.Call) *rig {
	testenv.SystemTool(t, "bwrap")
	r := newRig(t, map[string]string{"pages.py": "def count(items):\n    return items // 10\n", ".saturday/config.yaml": "test: python3 {file}\n"})
	report := modeltest.Call("report_finding", struct {
		claim
		Doubt string `json:"doubt"`
	}{claim{
		Title: "The last page is lost", Body: "The page count is rounded down, so the items on a last, partial page are never shown.",
		Fix: "Round up.", Severity: finding.High, Evidence: []finding.Evidence{{Path: "pages.py", Line: 2, Quote: "return items // 10"}},
	}, doubt})
	r.researcher = func(request model.Request) modeltest.Turn {
		if offers(request, "report_finding") {
			return calls(report, finish(true))
		}
		return calls(script[min(turnOf(request), len(script)-1)])
	}
	machine := testrun.Machine{Cache: t.TempDir(), Mask: mask(), Getenv: os.Getenv}
	r.tests = func(ctx context.Context, _ string, code *snapshot.Snapshot) (testrun.Suite, error) {
		return machine.Prepare(ctx, code, must(testrun.Detect(ctx, code)))
	}
	return r
}

func offers(request model.Request, tool string) bool {
	return slices.ContainsFunc(request.Tools, func(t model.Tool) bool { return t.Name == tool })
}

func runTest(content string) model.Call {
	return modeltest.Call("run_test", struct {
		Path    string                `json:"path"`
		Content string                `json:"content"`
		Edits   []finding.Replacement `json:"edits"`
	}{"test_pages.py", content, []finding.Replacement{{Path: "pages.py", Old: "items // 10", New: "(items + 9) // 10"}}})
}

func ruleAfterTest(verdict string) model.Call {
	return modeltest.Call("rule", map[string]string{"verdict": verdict, "reason": "See the output.", "severity": "medium", "expected": "3 pages for 21 items", "got": "2"})
}

func untrusted(context.Context, string, *snapshot.Snapshot) (testrun.Suite, error) {
	return nil, &testrun.Unavailable{Cause: testrun.NotTrusted, Reason: "it is not trusted"}
}

func TestAFindingArrivesWithItsTest(t *testing.T) {
	r := pagingRig(t, "", runTest(pagesTest), ruleAfterTest("confirmed"))
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept)
	if !offers(r.requests[0], "run_test") || !offers(r.requests[0], "read_dependency") {
		t.Error("the researcher cannot run tests")
	}
	stored := r.finding(told.Findings[0].ID)
	for _, want := range []string{`"state":"reproduced"`, `"test":"from pages`, "expected 3, got 2", `"new":"(items + 9) // 10"`} {
		r.contains(string(must(json.Marshal(stored.Proof))), want)
	}
	if stored.Severity != finding.Medium {
		t.Errorf("the ruling did not lower the severity: %s", stored.Severity)
	}
	r.contains(told.Markdown(), "from pages import count")
	email := r.resend.Sent()[0].Text
	if r.contains(email, "A test expected 3 pages for 21 items, and got 2."); strings.Contains(email, "import count") {
		t.Errorf("the email holds the whole test:\n%s", email)
	}
}

func TestOnlyAFairTestThatPassesCanRefute(t *testing.T) {
	const passing = "from pages import count\nassert count(20) == 2\n"
	for name, c := range map[string]struct {
		test, verdict string
		want          finding.Verdict
	}{
		"passes, and is refuted":       {passing, "refuted", finding.Unproven},
		"passes, and is not refuted":   {passing, "confirmed", finding.Kept},
		"passes without the code":      {"assert 20 // 10 == 2\n", "refuted", finding.Kept},
		"does not build":               {"def (", "refuted", finding.Kept},
		"fails, but is not stood over": {pagesTest, "unproven", finding.Kept},
	} {
		t.Run(name, func(t *testing.T) {
			r := pagingRig(t, "", runTest(c.test), ruleAfterTest(c.verdict))
			if got := r.scout("correctness").Findings[0]; got.Verdict != c.want || got.Proof.State != finding.NotReproduced {
				t.Errorf("got %s, %+v", got.Verdict, got.Proof)
			}
		})
	}
}

func TestATestSettlesWhatReadingCouldNot(t *testing.T) {
	for verdict, want := range map[string]finding.Verdict{"confirmed": finding.Kept, "unproven": finding.Unproven} {
		t.Run(verdict, func(t *testing.T) {
			r := pagingRig(t, "Whether the division rounds down.", runTest(pagesTest), ruleAfterTest(verdict))
			r.judge = rules(ruling{Verdict: "unproven", Reason: "It must be run."})
			if got := r.scout("correctness").Findings[0]; got.Verdict != want || (got.Doubt == "") != (want == finding.Kept) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAFindingIsReproducedOnceTrustIsGiven(t *testing.T) {
	r := pagingRig(t, "", runTest(pagesTest), ruleAfterTest("confirmed"))
	trusted := r.tests
	r.tests = untrusted
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept)
	if p := told.Findings[0].Proof; p.State != finding.NotAttempted || p.Reason != "it is not trusted" || offers(r.requests[0], "run_test") {
		t.Errorf("without trust: %+v", p)
	}
	if email := r.resend.Sent()[0].Text; strings.Count(email, "saturday trust") != 1 {
		t.Errorf("the email should name trust once:\n%s", email)
	}

	r.tests = trusted
	r.contains(strings.Join(r.scout("correctness").Notes, "\n"), "now reproduced with a test: The last page is lost")
	if p := r.finding(told.Findings[0].ID).Proof; p.State != finding.Reproduced {
		t.Errorf("with trust: %+v", p)
	}
	if r.scout("correctness"); len(r.requests) > 0 {
		t.Errorf("a third run made %d calls", len(r.requests))
	}
}

func TestWhatTheCapDoesNotReachIsTriedNextRun(t *testing.T) {
	r := pagingRig(t, "", runTest(pagesTest), ruleAfterTest("confirmed"))
	r.price, r.caps.Scout = model.Price{Input: money.Dollar, Output: money.Dollar}, money.Dollar
	r.judge = func(model.Request) modeltest.Turn {
		turn := calls(modeltest.Call("rule", ruling{Verdict: "confirmed", Reason: "Nothing guards it."}))
		turn.Usage = &model.Usage{Input: 950_000}
		return turn
	}
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept)
	r.contains(told.Findings[0].Proof.Reason, "reached its cap first")
	r.contains(r.resend.Sent()[0].Text, "confirmed by reading")
	if next := r.scout("correctness"); r.finding(told.Findings[0].ID).Proof.State != finding.Reproduced || next.Spent == 0 || next.Cap != money.Dollar {
		t.Errorf("the next run spent %s of %s, and left %+v", next.Spent, next.Cap, r.finding(told.Findings[0].ID).Proof)
	}
}

func TestReadingLeavesMoneyToReproduce(t *testing.T) {
	r := pagingRig(t, "", runTest(pagesTest), ruleAfterTest("confirmed"))
	files := map[string]string{}
	for n := range 30 {
		files[fmt.Sprintf("part%d/code.py", n)] = strings.Repeat(fmt.Sprintf("value = %d # one of many lines\n", n), 1_200)
	}
	r.git.Commit(files)
	r.price, r.caps.Scout = model.Price{Input: money.Dollar, Output: money.Dollar}, money.Dollar
	script := r.researcher
	r.researcher = func(request model.Request) modeltest.Turn {
		turn := script(request)
		turn.Usage = &model.Usage{Input: 50_000}
		return turn
	}
	told := r.scout("correctness")
	if told.Coverage.Read >= told.Coverage.Files || told.Calls()[0].Proof.State != finding.Reproduced {
		t.Errorf("it read %d of %d files, and the proof is %+v", told.Coverage.Read, told.Coverage.Files, told.Calls()[0].Proof)
	}
}

func TestTheResearcherRunsATestAndReadsAPackage(t *testing.T) {
	r := pagingRig(t, "", runTest(pagesTest))
	r.git.Commit(map[string]string{".saturday/config.yaml": "setup: sh install.sh\ntest: python3 {file}\n", "install.sh": "mkdir -p node_modules/a && echo installed > node_modules/a/index.js\n"})
	r.researcher = modeltest.Sequence(calls(runTest(pagesTest), open("read_dependency", "node_modules/a/index.js")), calls(finish(true)))
	r.scout("correctness")
	for _, want := range []string{"expected 3, got 2", "With your edits: passed", "1\tinstalled"} {
		r.contains(shown(r.requests[1]), want)
	}
}
