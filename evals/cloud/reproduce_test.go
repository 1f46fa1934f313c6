package cloud

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/testenv"
)

// The repository is Python, whose tests start at once.
const (
	storePy    = "def save(file):\n    try:\n        file.close()\n    except OSError:\n        pass\n"
	saveReport = `{"title": "` + flawTitle + `", "severity": "high", "fix": "Let it rise.", "evidence": [{"path": "store.py", "quote": "except OSError:"}],
		"body": "Save drops the error from close, so an order is lost when the disk is full and the caller is told that it was saved."}`
	saveTest = `import store, unittest.mock
try:
    store.save(unittest.mock.Mock(**{"close.side_effect": OSError}))
except OSError:
    pass
else:
    raise AssertionError("expected an error, got none")
`
)

// prover finds the flaw, reproduces it, and builds its fix.
func prover() modeltest.Script {
	find, mend := auditor(true), buildtest.Fix(buildtest.Edit{Path: "store.py", Old: "pass", New: "raise"})
	return func(request model.Request) modeltest.Turn {
		switch {
		case building(request):
			return mend(request)
		case offers(request, "finish"):
			return modeltest.Turn{Calls: []model.Call{modeltest.Call("report_finding", json.RawMessage(saveReport)), modeltest.Call("finish", map[string]bool{"complete": true})}}
		case !offers(request, "run_test"):
			return find(request)
		case turn(request) > 0:
			ruling := map[string]string{"verdict": "confirmed", "reason": "Save returns an error.", "expected": "an error", "got": "none"}
			return modeltest.Turn{Calls: []model.Call{modeltest.Call("rule", ruling)}}
		}
		return modeltest.Turn{Calls: []model.Call{modeltest.Call("run_test", struct {
			Path    string                `json:"path"`
			Content string                `json:"content"`
			Edits   []finding.Replacement `json:"edits"`
		}{"test_save.py", saveTest, []finding.Replacement{{Path: "store.py", Old: "pass", New: "raise"}}})}}
	}
}

func reproductionJob(t *testing.T, r *rig.Rig) {
	testenv.SystemTool(t, "bwrap")
	w := r.Deploy(t, nil).SetUp(prover())
	w.EnableActions()
	const workflow = ".github/workflows/" + prove.Workflow
	repo := w.GitHub.Add("acme/shop", map[string]string{"store.py": storePy, repoconfig.File: "test: python3 {file}\n"})
	w.Watch("Acme/Shop")
	dir := w.Clone(repo)
	succeeds(t)(w.Saturday(dir, "init", "--github"))
	text, err := os.ReadFile(filepath.Join(dir, workflow))
	if err != nil || strings.Count(string(text), ": write") != strings.Count(string(text), "id-token: write") {
		t.Fatalf("%v\n%s", err, text)
	}
	builds, err := os.ReadFile(filepath.Join(dir, ".github/workflows", fix.Workflow))
	if err != nil {
		t.Fatal(err)
	}
	repo.Commit(map[string]string{workflow: string(text), ".github/workflows/" + fix.Workflow: string(builds)})

	log, answered := "", 0
	w.Meanwhile = func() {
		failure := fire(w, "Sweeper")
		for _, d := range repo.Dispatches()[answered:] {
			answered++
			output, err := w.RunJob(repo, d, true)
			log, failure = log+output, errors.Join(failure, err)
		}
		if failure != nil {
			t.Error(failure, log)
		}
	}
	w.Tick()
	run, email := briefed(t, w)
	says(t, email.Text, "A test expected an error, and got none.")
	if p := theFinding(t, w).Proof; p.State != finding.Reproduced || p.Test != saveTest || run.Spent != w.Billed() {
		t.Errorf("the run spent %s of %s, and the proof is %+v", run.Spent, w.Billed(), p)
	}
	one(t, "dispatch", repo.Dispatches())
	if want := "saturday: OK\nThe job ended. Its owner will hear the rest from Saturday.\n"; log != want {
		t.Errorf("the job's log, which may be public, is:\n%s", log)
	}

	// The build's job runs the same test, and ships it.
	w.Meanwhile = nil
	succeeds(t)(w.Saturday(t.TempDir(), "decide", theFinding(t, w).ID, "yes"))
	w.Sweep()
	if log := succeeds(t)(w.RunJob(repo, latest(repo.Dispatches()), true)); strings.Contains(log, "save") {
		t.Errorf("the job's log names the test:\n%s", log)
	}
	w.Settle()
	pull := one(t, "pull request", repo.PullRequests())
	says(t, pull.Body, "failed before the change and passes with it", "After: 1 passed")
	if shipped, _ := repo.File(pull.Branch, "test_save.py"); shipped != saveTest {
		t.Errorf("the pull request has the test %q", shipped)
	}
}
