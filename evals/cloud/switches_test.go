package cloud

import (
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
)

// switchesStopLayers follows one week, with each layer off when its turn comes, and then on.
func switchesStopLayers(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(true))
	w.Sweep()
	w.Age(8 * 24 * time.Hour)
	for _, name := range []switches.Name{switches.All, switches.Research} {
		w.Switch(name, false)
		w.Tick()
		none(t, "execution with "+string(name)+" off", w.Sweep())
		w.Switch(name, true)
	}
	none(t, "call to GitHub", w.GitHub.Requests())
	if !w.Alarming("OverdueAlarm") {
		t.Error("a run is two days late, and there is no alarm")
	}

	w.Switch(switches.Email, false)
	one(t, "execution", w.Sweep())
	w.Switch(switches.All, false)
	w.Sweep()
	none(t, "brief with all off", repo.Paths(codehost.BriefBranch))
	w.Switch(switches.All, true)
	w.Sweep()
	one(t, "brief", repo.Paths(codehost.BriefBranch))
	none(t, "email with email off", w.Resend.Sent())
	w.Switch(switches.Email, true)
	w.Sweep()
	_, email := briefed(t, w)

	phone := w.Browser()
	page := phone.Open(w.Link(email, "Yes"))
	w.Switch(switches.Approval, false)
	phone.Submit(page, passphrase())
	if f := theFinding(t, w); f.State != finding.Waiting || len(repo.Issues()) != 0 {
		t.Errorf("with approval off the finding became %s", f.State)
	}
	w.Switch(switches.Approval, true)
	phone.Submit(page, nil) // the device is remembered
	one(t, "issue", repo.Issues())

	phone.Submit(phone.Open(w.Link(email, "Pause")), nil)
	if on, err := w.Switches.On(t.Context(), switches.All); on || err != nil {
		t.Errorf("after Pause in the email, all is on: %v, %v", on, err)
	}
}

func pauseInMidRun(t *testing.T, r *rig.Rig) {
	var w *rig.World
	w, _ = watching(t, r, interrupting(func() { w.Switch(switches.Research, false) }))
	w.Tick()
	execution := one(t, "execution", w.Sweep())
	if run := one(t, "run", w.Runs()); run.Status != briefing.Paused || execution.Failure != nil || len(w.Model.Requests()) != 2 {
		t.Fatalf("after %d model calls the run is %+v; the execution ended with %v", len(w.Model.Requests()), run, execution.Failure)
	}
	none(t, "email", w.Resend.Sent())
	w.Switch(switches.Research, true)
	w.Sweep()
	briefed(t, w)
	if turns := researchTurns(w); !slices.Equal(turns, []int{0, 1, 2}) {
		t.Errorf("the run should go on where it stopped; the model was asked for turns %v", turns)
	}
}
