package cloud

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// interrupting is the auditor, but does something once, while the model is asked for its second turn.
func interrupting(interrupt func()) modeltest.Script {
	once := sync.OnceFunc(interrupt)
	return func(request model.Request) modeltest.Turn {
		if turn(request) == 1 {
			once()
		}
		return auditor(true)(request)
	}
}

func killedResearcher(t *testing.T, r *rig.Rig) {
	var w *rig.World
	w, _ = watching(t, r, interrupting(func() { w.Kill("Researcher") }))
	execution := one(t, "execution", w.Tick())
	run, _ := briefed(t, w)
	if turns := researchTurns(w); !slices.Equal(turns, []int{0, 1, 1, 2}) {
		t.Errorf("only the call that died should be repeated; the model was asked for turns %v", turns)
	}
	if execution.Failure != nil || !slices.Contains(execution.Visited, "Wait") {
		t.Errorf("the dead worker's lease should be waited out: %+v", execution)
	}
	billed := w.Billed()
	ledger, err := w.DB.Ledger(t.Context(), run.Month)
	if err != nil || run.Spent <= billed || ledger.Spent != run.Spent || len(ledger.Held) != 0 {
		t.Errorf("the dead call keeps its reservation: billed %v, counted %v, ledger %+v, %v", billed, run.Spent, ledger, err)
	}
}

func mailOutage(t *testing.T, r *rig.Rig) {
	w, _ := watching(t, r, auditor(true))
	w.Resend.Fail(mailtest.Outage(), mailtest.LostAnswer())
	w.Tick()
	none(t, "email", w.Resend.Sent())
	calls := len(w.Model.Requests())

	w.Age(7 * time.Hour)
	if w.Sweep(); !w.Alarming("StuckAlarm") {
		t.Error("an email that has failed for seven hours raised no alarm")
	}
	w.Age(time.Hour)
	w.Sweep()
	briefed(t, w)
	if len(w.Model.Requests()) != calls || w.Alarming("StuckAlarm") {
		t.Errorf("%d more model calls; still alarming: %v", len(w.Model.Requests())-calls, w.Alarming("StuckAlarm"))
	}
}

func deadSchedule(t *testing.T, r *rig.Rig) {
	w, _ := watching(t, r, auditor(true))
	none(t, "execution for a repository added since the slot", w.Sweep())
	w.Age(8 * 24 * time.Hour)
	one(t, "execution", w.Sweep())
	briefed(t, w)
	one(t, "execution after the late event", w.Tick())
	if w.Sweep(); w.Alarming("OverdueAlarm") {
		t.Error("the missed run has been made good, and the alarm is still on")
	}
}

func failedExecution(t *testing.T, r *rig.Rig) {
	var w *rig.World
	w, _ = watching(t, r, interrupting(func() {
		// A slip in the console, which the researcher's slice outlives and the validator meets.
		_, err := ssm.NewFromConfig(w.AWS).PutParameter(t.Context(),
			&ssm.PutParameterInput{Name: new(w.Name.Settings()), Value: new("colour: x"), Type: "String", Overwrite: new(true)})
		if err != nil {
			t.Error(err)
		}
	}))
	failure := one(t, "execution", w.Tick()).Failure
	seats, err := w.DB.Slots(t.Context())
	if failure == nil || !strings.Contains(failure.Cause, "colour") || err != nil || len(seats.Taken) != 0 {
		t.Fatalf("the execution should fail, say why, and give up its seat: %v, %+v, %v", failure, seats, err)
	}
	w.Watch("acme/shop")
	one(t, "execution so soon after a failure", w.Sweep())
	w.Age(time.Hour)
	if executions := w.Sweep(); len(executions) != 2 || executions[1].Failure != nil {
		t.Fatalf("executions: %+v", executions)
	}
	briefed(t, w)
	if turns := researchTurns(w); !slices.Equal(turns, []int{0, 1, 2}) {
		t.Errorf("the research was paid for twice: turns %v", turns)
	}
}

func fleet(t *testing.T, r *rig.Rig) {
	counted := make(chan struct{})
	w := r.Deploy(t, nil).SetUp(func(request model.Request) modeltest.Turn {
		<-counted
		return auditor(false)(request)
	})
	repos := map[string]*codehosttest.Repo{}
	for _, name := range []string{"private", "public", "opted-in", "broken", "spare"} {
		repos[name] = w.GitHub.Add("acme/"+name, shop())
		repos[name].Configure(func(s *codehosttest.Settings) {
			s.Public, s.NotInstalled = name == "public" || name == "opted-in", name == "broken"
		})
	}
	w.Watch("acme/private", "acme/public", "{name: acme/opted-in, public_briefs: true}", "acme/broken", "acme/spare")
	failure := w.Fire("Researcher", w.Slot)
	seats, err := w.DB.Slots(t.Context())
	close(counted)
	if failure != nil || err != nil || len(seats.Taken) > 3 {
		t.Errorf("before any model has answered, the seats are %+v; %v, %v", seats, failure, err)
	}
	if executions := w.Settle(); len(executions) != len(repos) || w.PeakConcurrency() > 10 {
		t.Errorf("%d executions, and %d invocations at once", len(executions), w.PeakConcurrency())
	}
	w.Sweep()
	for name, want := range map[string]string{"private": "quiet 1", "public": "quiet 0", "opted-in": "quiet 1", "broken": "incomplete 0", "spare": "quiet 1"} {
		run, err := record.Get[record.Run](t.Context(), w.DB, record.RunID(repos[name].ID, w.Slot))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(run.Status, " ", len(repos[name].Paths(codehost.BriefBranch))); got != want {
			t.Errorf("%s: status and committed briefs are %q, want %q", name, got, want)
		}
	}
	if email := one(t, "email", w.Resend.Sent()); !strings.Contains(email.Text, "acme/broken") || !strings.Contains(email.Text, "give the App this repository") {
		t.Errorf("the owner should hear of the broken one:\n%s", email.Text)
	}
}
