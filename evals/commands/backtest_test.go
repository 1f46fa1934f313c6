package commands_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow/backtesting"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/testenv"
)

// fixedShop is a repository with three later fixes, and a home with a priced model. All that is later says HINDSIGHT.
type fixedShop struct {
	*gittest.Repo
	t          *testing.T
	home, base string
	url        string
}

func newFixedShop(t *testing.T) *fixedShop {
	s := &fixedShop{t: t, home: t.TempDir(), Repo: gittest.New(t, map[string]string{
		"total.sh": "echo $(($1 - $2))\n", "tax.sh": "echo $(($1 / 50))\n", "greet.sh": "echo hello\n",
		".saturday/config.yaml": "test: [sh, '{file}']\n",
	})}
	s.base = s.Git("rev-parse", "HEAD")
	s.fix("Fix the total", map[string]string{"total.sh": "echo $(($1 + $2)) # HINDSIGHT\n", "total_test.sh": "test $(sh total.sh 2 1) = 3\n"})
	s.fix("Fix the tax", map[string]string{"tax.sh": "echo $(($1 / 5)) # HINDSIGHT\n"})
	s.fix("Fix the greeting", map[string]string{"greet.sh": "echo welcome # HINDSIGHT\n"})
	if err := os.WriteFile(filepath.Join(s.home, "settings.yaml"), []byte("parallel: 4\nprices:\n  compatible/script: {input: 1, output: 5}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *fixedShop) fix(title string, files map[string]string) {
	s.Commit(files)
	s.Git("commit", "--amend", "-qm", title+"\n\nHINDSIGHT")
}

func (s *fixedShop) saturday(args ...string) (out []byte, stderr string, code int) {
	var errs strings.Builder
	command := exec.CommandContext(s.t.Context(), "saturday", args...)
	command.Dir, command.Stderr = s.Dir, &errs
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + s.home, "SATURDAY_MODEL_URL=" + s.url}
	out, _ = command.Output()
	return out, errs.String(), command.ProcessState.ExitCode()
}

func (s *fixedShop) backtest(script modeltest.Script, wantCode int) (r backtesting.Report) {
	s.t.Helper()
	s.url = modeltest.Serve(s.t, script).URL
	out, stderr, code := s.saturday("backtest", "--at", s.base, "--model", "compatible/script", "--json")
	if err := json.Unmarshal(out, &r); err != nil || code != wantCode {
		s.t.Fatalf("exit %d: %v\n%s\n%s", code, err, out, stderr)
	}
	return r
}

func offers(r model.Request, tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t model.Tool) bool { return t.Name == tool })
}

func calls(nameAndArguments ...string) (turn modeltest.Turn) {
	for pair := range slices.Chunk(nameAndArguments, 2) {
		turn.Calls = append(turn.Calls, modeltest.Call(pair[0], json.RawMessage(pair[1])))
	}
	return turn
}

// script reports the total's defect, and another defect on the tax's faulty line. First it asks for later history.
func (s *fixedShop) script() modeltest.Script {
	head := s.Git("rev-parse", "HEAD")
	return func(r model.Request) modeltest.Turn {
		opening := r.Messages[0].Text
		switch {
		case offers(r, "describe") && strings.Contains(opening, "greeting"):
			return calls("describe", `{"ruling": "not a bug", "defect": "A preference."}`)
		case offers(r, "describe"):
			return calls("describe", `{"ruling": "present", "defect": "The sum is wrong."}`)
		case offers(r, "match") && strings.Contains(opening, "Fix the total"):
			return calls("match", `{"n": 1, "reason": "Both say that it subtracts."}`)
		case offers(r, "match"):
			return calls("match", `{"n": 0, "reason": "Another defect."}`)
		}
		if seen := fmt.Sprintf("%+v", r); strings.Contains(seen, "HINDSIGHT") || strings.Contains(seen, "total_test") || strings.Contains(seen, "Fix the t") {
			s.t.Errorf("the scout was shown later history:\n%+v", r.Messages)
		}
		switch {
		case offers(r, "run_test") && offers(r, "rule"):
			return calls("rule", `{"verdict": "unproven", "reason": "No test was tried."}`)
		case offers(r, "rule"):
			return calls("rule", `{"verdict": "confirmed", "reason": "The line does that."}`)
		case len(r.Messages) == 1:
			return calls("log", `{}`, "diff", `{"commit": "`+head+`"}`, "read_old", `{"path": "tax.sh", "commit": "`+head+`"}`,
				"read_old", `{"path": "tax.sh", "commit": "main"}`, "blame", `{"path": "tax.sh"}`, "search", `{"pattern": "HIND"}`)
		}
		return calls(
			"report_finding", `{"title": "The total subtracts the second price", "body": "Two items cost less than one, so orders are undercharged.", "fix": "Add them.",
				"severity": "high", "evidence": [{"path": "total.sh", "line": 1, "quote": "echo $(($1 - $2))"}]}`,
			"report_finding", `{"title": "Tax fails with no argument", "body": "An empty price is a syntax error, and the script crashes.", "fix": "Check for it.",
				"severity": "medium", "evidence": [{"path": "tax.sh", "line": 1, "quote": "echo $(($1 / 50))"}]}`,
			"finish", `{"complete": true}`)
	}
}

func results(r backtesting.Report) (all []backtesting.Result) {
	for _, c := range r.Cases {
		all = append(all, c.Result)
	}
	return all
}

func TestABacktestHidesLaterHistoryAndLeavesOnlyItsSpend(t *testing.T) {
	t.Parallel()
	s := newFixedShop(t)
	r := s.backtest(s.script(), 0)
	if !slices.Equal(results(r), []backtesting.Result{backtesting.Found, backtesting.Missed, backtesting.NotABug}) || r.Recall.Found != 1 || r.Recall.Bugs != 2 || len(r.Findings) != 2 {
		t.Errorf("results %q, recall %+v, findings %+v", results(r), r.Recall, r.Findings)
	}
	if r.Cases[0].Test != fixes.NotRun || !strings.Contains(r.TestsNotRun, "saturday trust") {
		t.Errorf("with no approval the test is %q: %s", r.Cases[0].Test, r.TestsNotRun)
	}
	var status struct {
		Spent money.Amount `json:"month_spent"`
	}
	out, _, _ := s.saturday("status", "--json")
	if err := json.Unmarshal(out, &status); err != nil || r.Spent == 0 || status.Spent != r.Spent {
		t.Errorf("after spending %s, the status is %s (%v)", r.Spent, out, err)
	}
	if out, _, _ := s.saturday("findings", "--json"); strings.TrimSpace(string(out)) != "[]" {
		t.Errorf("findings were stored: %s", out)
	}
	s.Git("switch", "-q", "--detach", s.base)
	if out, _, _ := s.saturday("scout", "--plan", "--topic", "correctness", "--json"); !strings.Contains(string(out), "tax.sh") {
		t.Errorf("the backtest's reading counts as coverage: %s", out)
	}
	for _, folder := range []string{"outbox", "briefings", "runs"} {
		if files, _ := os.ReadDir(filepath.Join(s.home, folder)); len(files) > 0 {
			t.Errorf("%s holds %v", folder, files)
		}
	}
}

func TestABacktestWhoseModelFailsIsIncomplete(t *testing.T) {
	t.Parallel()
	for tool, want := range map[string]backtesting.Result{"describe": backtesting.Unchecked, "report_finding": backtesting.Unread, "match": backtesting.Unmatched} {
		s := newFixedShop(t)
		script := s.script()
		r := s.backtest(func(r model.Request) modeltest.Turn {
			if offers(r, tool) {
				return modeltest.Turn{Status: 400, Text: "refused"}
			}
			return script(r)
		}, 1)
		if r.Cases[0].Result != want || r.Cases[0].Found || len(r.Troubles) == 0 {
			t.Errorf("when %s fails: %+v, %q", tool, r.Cases[0], r.Troubles)
		}
	}
}

func TestABacktestThatCannotGoAheadCallsNoModel(t *testing.T) {
	t.Parallel()
	s := newFixedShop(t)
	var asked atomic.Int64
	s.url = modeltest.Serve(t, func(model.Request) modeltest.Turn { asked.Add(1); return modeltest.Turn{Status: 400} }).URL
	run := []string{"backtest", "--at", s.base, "--model", "compatible/script"}
	if _, stderr, code := s.saturday(append(run, "--cap", "500")...); code != 1 || !strings.Contains(stderr, "the month's cap leaves") {
		t.Errorf("over the month's cap: exit %d, %s", code, stderr)
	}
	if _, stderr, code := s.saturday(append(run, "--topic", "drift")...); code != 1 || !strings.Contains(stderr, "nothing to read") {
		t.Errorf("with a topic that reads nothing: exit %d, %s", code, stderr)
	}
	s.saturday("pause")
	if _, stderr, code := s.saturday(run...); code != 1 || asked.Load() > 0 {
		t.Errorf("while paused: exit %d after %d calls, %s", code, asked.Load(), stderr)
	}
}

func TestAFixsOwnTestShowsWhetherItsBugWasPresent(t *testing.T) {
	t.Parallel()
	testenv.SystemTool(t, "bwrap")
	s := newFixedShop(t)
	s.Git("reset", "-q", "--hard", "HEAD~2")
	s.fix("Rename the greeting", map[string]string{"greet.sh": "echo hello\nexit 1\n"})
	s.fix("Fix the status", map[string]string{"greet.sh": "echo hello; exit 0\nexit 1\n", "greet_test.sh": "sh greet.sh\n"})
	if out, stderr, code := s.saturday("trust", "--yes"); code != 0 {
		t.Fatalf("%s\n%s", out, stderr)
	}
	r := s.backtest(s.script(), 0)
	if len(r.Cases) != 2 || r.Cases[0].Test != fixes.FailsAtBase || r.Cases[1].Test != fixes.PassesAtBase || r.Cases[1].Result != backtesting.IntroducedLater {
		t.Errorf("results %q, of which the first is %+v", results(r), r.Cases[0])
	}
	if caches, _ := filepath.Glob(filepath.Join(s.home, "tests", "*backtest")); len(caches) > 0 {
		t.Errorf("%s was left behind", caches)
	}
}

func TestABacktestNearItsCapMatchesEveryBug(t *testing.T) {
	t.Parallel()
	s := newFixedShop(t)
	script := s.script()
	s.url = modeltest.Serve(t, func(r model.Request) modeltest.Turn {
		if offers(r, "describe") || offers(r, "match") {
			time.Sleep(50 * time.Millisecond) // so that the questions overlap
		}
		return script(r)
	}).URL
	// The cap is under what one question may cost, so each must wait for the one before.
	out, stderr, _ := s.saturday("backtest", "--at", s.base, "--model", "compatible/script", "--cap", "0.15", "--json")
	var r backtesting.Report
	if err := json.Unmarshal(out, &r); err != nil || r.Spent > r.Cap || slices.Contains(results(r), backtesting.Unchecked) || slices.Contains(results(r), backtesting.Unmatched) {
		t.Errorf("results %q, troubles %q: %v\n%s", results(r), r.Troubles, err, stderr)
	}
}

func TestAScoutsTestCannotReachLaterCode(t *testing.T) {
	t.Parallel()
	testenv.SystemTool(t, "bwrap")
	s := newFixedShop(t)
	s.saturday("trust", "--yes")
	script, probe := s.script(), fmt.Sprintf("echo LOOKED$((1+1)); grep -rs 'HIND.IGHT' . $HOME %s %s; git log --all; exit 1\n", s.Dir, s.home)
	var looked atomic.Bool
	s.backtest(func(r model.Request) modeltest.Turn {
		turn := script(r) // which fails the test if it is shown anything later
		if !offers(r, "run_test") {
			return turn
		} else if len(r.Messages) == 1 {
			return modeltest.Turn{Calls: []model.Call{modeltest.Call("run_test", map[string]string{"path": "look_test.sh", "content": probe})}}
		}
		looked.CompareAndSwap(false, strings.Contains(fmt.Sprint(r.Messages), "LOOKED2"))
		return turn
	}, 0)
	if !looked.Load() {
		t.Error("the scout's test did not run")
	}
}
