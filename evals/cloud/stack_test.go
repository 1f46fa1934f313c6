package cloud

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// TestStack gives each scenario a stack of its own, on one rig.
func TestStack(t *testing.T) {
	r := rig.Start(t)
	for name, scenario := range map[string]func(*testing.T, *rig.Rig){
		"schedule, email, Confirm, one issue":        confirmOpensOneIssue,
		"Confirm, one dispatch, the job, the merge":  yesToMerge,
		"schedule, the reproduction job, email":      reproductionJob,
		"pull requests, on the pages":                pullRequestsOnThePages,
		"builds that stop":                           buildsThatStop,
		"auto-ship, off and on":                      autoShip,
		"a Yes on code that has moved":               yesOnMovedCode,
		"corrections, Yes, a search, a pull request": correctionsToPullRequest,
		"a hole in a public repository":              holeInPublic,
		"a quiet week":                               quietWeek,
		"the event three times":                      repeatedEvent,
		"the researcher killed mid-slice":            killedResearcher,
		"each switch stops its layer":                switchesStopLayers,
		"a pause in mid-run":                         pauseInMidRun,
		"mail fails, then goes":                      mailOutage,
		"the schedule is dead":                       deadSchedule,
		"a fleet, with one broken repository":        fleet,
		"an execution fails, and is started again":   failedExecution,
		"a run by hand, with outside sources":        scoutByHand,
		"settings for two hundred repositories":      longSettings,
		"before setup":                               beforeSetup,
		"the broker gives each alias its own token":  brokerAliases,
		"a call outside the policy is refused":       policyIsEnforced,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, r)
		})
	}
}

const (
	flaw      = "_ = file.Close()"
	flawTitle = "Save ignores the error from Close"
)

func shop() map[string]string {
	return map[string]string{
		"README.md": "# Shop\n",
		"store.go":  "package shop\n\nimport \"os\"\n\nfunc Save(file *os.File) error {\n\t" + flaw + "\n\treturn nil\n}\n",
	}
}

// watching is a stack that is set up, and watches one repository.
func watching(t *testing.T, r *rig.Rig, script modeltest.Script) (*rig.World, *codehosttest.Repo) {
	w := r.Deploy(t, nil).SetUp(script)
	repo := w.GitHub.Add("acme/shop", shop())
	w.Watch("Acme/Shop")
	return w, repo
}

// auditor reads both files, reports the flaw if it is to find one, and finishes. It upholds what it is asked to review.
func auditor(finds bool) modeltest.Script {
	type fields = map[string]string
	type report struct {
		Title    string   `json:"title"`
		Body     string   `json:"body"`
		Fix      string   `json:"fix"`
		Severity string   `json:"severity"`
		Evidence []fields `json:"evidence"`
	}
	calls := func(calls ...model.Call) modeltest.Turn { return modeltest.Turn{Calls: calls} }
	return func(request model.Request) modeltest.Turn {
		switch {
		case offers(request, "rule"):
			return calls(modeltest.Call("rule", fields{"verdict": "confirmed", "reason": "The error is dropped."}))
		case !offers(request, "finish"):
			return modeltest.Turn{Text: "One finding needs your call: a failed write can pass unnoticed."}
		case turn(request) == 0:
			return calls(modeltest.Call("read", fields{"path": "store.go"}), modeltest.Call("read", fields{"path": "README.md"}))
		case turn(request) == 1 && finds:
			return calls(modeltest.Call("report_finding", report{
				Title: flawTitle, Severity: "high", Fix: "Return the error from Close.", Evidence: []fields{{"path": "store.go", "quote": flaw}},
				Body: "Save drops the error from Close, so an order is lost when the disk is full and the caller is told that it was saved.",
			}))
		}
		return calls(modeltest.Call("finish", map[string]bool{"complete": true}))
	}
}

func offers(request model.Request, tool string) bool {
	return slices.ContainsFunc(request.Tools, func(t model.Tool) bool { return t.Name == tool })
}

// turn is how many replies the conversation has had.
func turn(request model.Request) int { return len(request.Messages) / 2 }

// researchTurns lists the turn of each research request that the model got.
func researchTurns(w *rig.World) (turns []int) {
	for _, request := range w.Model.Requests() {
		if offers(request, "finish") {
			turns = append(turns, turn(request))
		}
	}
	return turns
}

func one[T any](t *testing.T, what string, all []T) T {
	t.Helper()
	if len(all) != 1 {
		t.Fatalf("want one %s, got %d: %+v", what, len(all), all)
	}
	return all[0]
}

func none[T any](t *testing.T, what string, all []T) {
	t.Helper()
	if len(all) != 0 {
		t.Fatalf("want no %s, got %d: %+v", what, len(all), all)
	}
}

// briefed checks that there has been one run, which sent one email with the finding.
func briefed(t *testing.T, w *rig.World) (*record.Run, mailtest.Email) {
	t.Helper()
	run, email := one(t, "run", w.Runs()), one(t, "email", w.Resend.Sent())
	if run.Status != briefing.Briefed || !strings.Contains(email.Text, flawTitle) || !slices.Equal(email.To, []string{rig.Owner}) {
		t.Fatalf("the run is %s, and %v got:\n%s", run.Status, email.To, email.Text)
	}
	return run, email
}
