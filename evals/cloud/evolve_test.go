package cloud

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const (
	lesson   = "Every file here is a scratch copy."
	whyNot   = "That is only a scratch file."
	refusals = 30
)

// learner raises the flaw until its guidance holds the lesson, which is one of the edits that it proposes.
func learner(request model.Request) modeltest.Turn {
	shown := request.Messages[0].Text
	each := func(format string) string {
		var items []string
		for n := range strings.Count(shown, `"n":`) {
			items = append(items, fmt.Sprintf(format, n+1))
		}
		return strings.Join(items, ",")
	}
	var call model.Call
	switch {
	case offers(request, "label"):
		call = model.Call{Name: "label", Arguments: `{"labels": [` + each(`{"n": %d, "went_wrong": "missing domain knowledge", "prevention": "instruction", "confidence": 0.9}`) + `]}`}
	case offers(request, "split"):
		call = model.Call{Name: "split", Arguments: `{"causes": [{"name": "scratch files", "corrections": [` + each("%d") + `]}]}`}
	case offers(request, "propose"):
		var edits []edit.Edit
		for _, text := range []string{"Think hard.", lesson, "Be careful."} {
			edits = append(edits, edit.Edit{Kind: edit.Bullet, Path: "AGENTS.md", Heading: "Rules", Text: text, Why: "It may help."})
		}
		call = modeltest.Call("propose", map[string][]edit.Edit{"edits": edits})
	default:
		return auditor(!strings.Contains(shown, lesson))(request)
	}
	return modeltest.Turn{Calls: []model.Call{call}}
}

// refuseOften stores the Nos of earlier weeks.
func refuseOften(t *testing.T, w *rig.World, repo *codehosttest.Repo) {
	err := w.DB.Update(t.Context(), func(tx *record.Tx) error {
		for n := range refusals {
			tx.Put(&record.Finding{
				State: finding.Declined, Commit: repo.Head(""), Found: time.Now(),
				Decision: &record.Decision{Answer: finding.No, Note: whyNot, At: time.Now()},
				Finding: finding.Finding{
					ID: record.NewID(repo.ID, fmt.Sprint(n)), Repo: repo.ID, Topic: "correctness", Title: flawTitle, Severity: finding.High,
					Body: "Save drops the error from Close.", Evidence: []finding.Evidence{{Path: "store.go", Line: 6, Quote: flaw}},
				},
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func wantProposal(t *testing.T, w *rig.World, state record.ProposalState) *record.Proposal {
	t.Helper()
	all, err := w.DB.Proposals(t.Context(), "")
	if err != nil || len(all) == 0 || all[0].State != state {
		text, _ := json.Marshal(all)
		t.Fatalf("want a proposal that is %s, got %s, %v", state, text, err)
	}
	return all[0]
}

func correctionsToPullRequest(t *testing.T, r *rig.Rig) {
	w, repo := fittedFor(t, r, learner, map[string]string{"AGENTS.md": "# Shop\n\n## Rules\n\n" + strings.Repeat("- Keep functions short.\n", 5)})
	w.Sweep()
	refuseOften(t, w, repo)
	aDay := func() {
		if err := fire(w, "Evolver"); err != nil {
			t.Fatal(err)
		}
		w.Sweep()
	}
	yes := func() codehosttest.Dispatch {
		w.Switch(switches.Evolve, true)
		aDay()
		wantProposal(t, w, record.ProposalOffered)
		before, phone := len(repo.Dispatches()), w.Browser()
		phone.Submit(phone.Open(w.Link(latest(w.Resend.Sent()), "Say Yes or No")), passphrase())
		w.Settle()
		return one(t, "dispatch, with no wait for the schedule", repo.Dispatches()[before:])
	}

	silent := w.Alarming("EvolverAlarm")
	if aDay(); !silent || w.Alarming("EvolverAlarm") {
		t.Error("the alarm should be on until the evolver has run")
	}
	none(t, "email with evolve off", w.Resend.Sent())
	none(t, "call to the model with evolve off", w.Model.Requests())

	dispatch, calls := yes(), len(w.Model.Requests())
	w.Switch(switches.Evolve, false)
	succeeds(t)(w.RunJob(repo, dispatch, false))
	none(t, "call to the model after the switch went off", w.Model.Requests()[calls:])
	says(t, wantProposal(t, w, record.ProposalFailed).Why, `"evolve" switch is off`)

	dispatch = yes()
	duplicate := dispatch
	duplicate.Run = repo.AddRun(dispatch.Commit, learn.Workflow, "queued")
	says(t, succeeds(t)(w.RunJob(repo, duplicate, false)), "Nothing to do")
	log := succeeds(t)(w.RunJob(repo, dispatch, true))
	says(t, log, "saturday: OK", "Searching", "The search ended")
	for _, private := range []string{"Close", "store.go", "scratch", record.Tag(repo.ID), "stand-in-key", "eyJ", "::"} {
		if strings.Contains(log, private) {
			t.Errorf("the job's log holds %q:\n%s", private, log)
		}
	}

	w.Settle()
	open, pull := wantProposal(t, w, record.ProposalOpen), one(t, "pull request", repo.PullRequests())
	says(t, pull.Body, "+- "+lesson, whyNot, "Held out: better")
	ledger, err := w.DB.Ledger(t.Context(), record.Month(time.Now()))
	if err != nil || open.Spent == 0 || ledger.Spent != w.Billed() || len(ledger.Held) > 0 {
		t.Errorf("%s was billed, and the ledger is %+v, %v", w.Billed(), ledger, err)
	}
	repo.Check(pull.Head, "test", "success")
	w.Age(2 * time.Hour)
	w.Publish()
	if !repo.PullRequests()[0].Open {
		t.Fatal("Saturday merged a change to its own harness")
	}
	says(t, latest(w.Resend.Sent()).Text, open.Change.URL)

	repo.Merge(pull.Number)
	w.Age(2 * time.Hour)
	w.Publish()
	wantProposal(t, w, record.ProposalMerged)
	patternsFromALaptop(t, w, repo, open.Pattern)
}

func patternsFromALaptop(t *testing.T, w *rig.World, repo *codehosttest.Repo, id string) {
	says(t, succeeds(t)(w.Saturday(t.TempDir(), "patterns")), "the stack", id, fmt.Sprint(refusals, " corrections"))
	says(t, succeeds(t)(w.Saturday(t.TempDir(), "patterns", "dismiss", id, "--reason", "Mended")), "dismissed")
	says(t, succeeds(t)(w.Saturday(t.TempDir(), "patterns", "acknowledge", id)), "acknowledged")

	dir, origin := w.Clone(repo), "[remote \"origin\"]\n\turl = https://"+repo.ID+"\n"
	line := `{"id": "1", "at": "` + time.Now().Format(time.RFC3339) + `", "person": "reviewer", "text": "Wrap the error.", "path": "store.go"}`
	for name, text := range map[string]string{".git/config": origin, "given.jsonl": line} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	says(t, succeeds(t)(w.Saturday(dir, "patterns", "import", "given.jsonl")), "the stack", "Imported 1 correction")
}
