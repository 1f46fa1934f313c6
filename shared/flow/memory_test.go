package flow_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/decision"
)

func (r *rig) decide(id string, answer finding.Answer, note string) {
	r.Helper()
	if _, err := r.decider().Decide(r.Context(), id, decision.Reply{Answer: answer, Note: note, Via: "test"}); err != nil {
		r.Fatal(err)
	}
}

func TestANoOutlastsRewordingMovesAndRenames(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", closeIgnored())
	id := r.scout("correctness").Findings[0].ID
	r.decide(id, finding.No, "It is a scratch file.")

	r.git.Remove("store.go")
	r.git.Commit(map[string]string{"db/orders.go": strings.Repeat("// moved\n", 12) + storeGo})
	reworded := closeIgnored().citing(finding.Evidence{Path: "db/orders.go", Line: 20, Quote: "defer file.Close()"})
	reworded.Title, reworded.Body = "Unchecked Close can lose an order", "The deferred Close in Save discards its error, so a write failure is silently lost."
	r.researcher = reports("db/orders.go", reworded, injection().citing(finding.Evidence{Path: "db/orders.go", Line: 21, Quote: "+ order.ID"}))
	told := r.scout("security")

	r.want(told, briefing.Briefed, 2, finding.Kept, finding.Rejected)
	r.contains(r.requests[0].Messages[0].Text, "It is a scratch file.")
	if email := r.resend.Sent()[1]; strings.Contains(email.Text+email.HTML, "Unchecked Close") || len(r.requests) != 4 {
		t.Errorf("the No was mailed again, or paid for a second pass (%d calls)", len(r.requests))
	}

	if undone := must(r.decider().Undo(t.Context(), id)); undone.State != finding.Waiting {
		t.Errorf("after undo it is %s", undone.State)
	}
	if _, err := r.decider().Undo(t.Context(), id); !errors.Is(err, decision.ErrNotRejected) {
		t.Errorf("a second undo gave %v", err)
	}
}

func TestTheSecondPassSettlesANearMiss(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", closeIgnored())
	id := r.scout("correctness").Findings[0].ID
	r.decide(id, finding.No, "")

	distant := closeIgnored()
	distant.Title, distant.Body = "A full disk goes unreported", "Buffered bytes may never be persisted, yet the customer is wrongly shown a receipt."
	r.researcher, r.judge = reports("store.go", distant), rules(ruling{Verdict: "confirmed", Reason: "It is so.", SameAs: id})
	r.want(r.scout("security"), briefing.Quiet, 1, finding.Rejected)
	r.contains(shown(r.requests[3]), "## id "+id)
}

func TestAnUnansweredFindingWaitsAndClosesByItself(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	id := r.scout("security").Findings[0].ID

	r.git.Commit(map[string]string{"store.go": "// Orders.\n" + storeGo})
	told := r.scout("security")
	r.want(told, briefing.Quiet, 1, finding.Duplicate)
	if told.Findings[0].ID != id || told.Waiting != 1 || r.finding(id).Evidence[0].Line != 10 {
		t.Errorf("id %s, %d waiting, %+v; want the same id, still waiting, a line further down", told.Findings[0].ID, told.Waiting, r.finding(id).Evidence)
	}

	r.git.Commit(map[string]string{"store.go": strings.Replace(storeGo, `" + order.ID`, `?"`, 1)})
	r.researcher, r.judge = idle(), fixedNow()
	told = r.scout("")
	if r.want(told, briefing.Quiet, 1); len(told.Closed) != 1 || r.finding(id).State != finding.Outdated {
		t.Errorf("closed %v, state %s", told.Closed, r.finding(id).State)
	}
}

func TestOnlyUrgentFindingsRepeat(t *testing.T) {
	r := newRig(t, shop())
	urgent := injection()
	urgent.Severity = finding.Urgent
	r.researcher = reports("store.go", urgent, closeIgnored())
	r.scout("security")
	r.wait(week)
	r.want(r.scout("drift"), briefing.Briefed, 2)
	if text := r.resend.Sent()[1].Text; !strings.Contains(text, urgent.Title) || strings.Contains(text, closeIgnored().Title) {
		t.Errorf("want the urgent finding alone in:\n%s", text)
	}
}

func TestDriftIsToldOnceAndClosesWhenTheFileComesBack(t *testing.T) {
	r := newRig(t, map[string]string{"README.md": "See [a](docs/alpha.md) and [b](docs/beta.md).\n", "docs/other.md": "# Other\n"})
	r.want(r.scout(""), briefing.Briefed, 1, finding.Kept, finding.Kept)
	r.want(r.scout(""), briefing.Quiet, 1, finding.Duplicate, finding.Duplicate)
	r.git.Commit(map[string]string{"docs/alpha.md": "# Alpha\n"})
	told := r.scout("")
	if r.want(told, briefing.Quiet, 1, finding.Duplicate); len(told.Closed) != 1 || told.Waiting != 1 {
		t.Errorf("closed %v, %d waiting; want one of each", told.Closed, told.Waiting)
	}
}
