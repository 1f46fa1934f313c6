package flow_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
)

// The four rules of docs/verify.md.

func TestRuleNoDoneWithoutTheArtifact(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = always(calls(finish(true)))
	r.want(r.scout("correctness"), briefing.Incomplete, 1)
	r.contains(r.resend.Sent()[0].Text, "without the model reading any file")
	if !r.turn("correctness").Done.IsZero() {
		t.Error("the model's word counted as a pass")
	}
}

func TestRuleNoActingOnWhatTheCodeOutgrew(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", closeIgnored())
	id := r.scout("correctness").Findings[0].ID
	r.git.Commit(map[string]string{"store.go": strings.Replace(storeGo, "defer file.Close()", "defer closeInto(file, &err)", 1)})
	r.decide(id, finding.Yes, "")
	if f := r.finding(id); f.State != finding.Outdated {
		t.Errorf("it is %s", f.State)
	}
	r.contains(r.finding(id).Outcome, "nothing was started")
}

func TestRuleNoFactsBeyondTheSource(t *testing.T) {
	r := newRig(t, shop())
	invented, reasoned := closeIgnored(), injection()
	invented.Body += " This loses 37% of orders."
	reasoned.Body += " An id of 42 OR 1=1 on line 9 returns every row with status 200."
	r.researcher = reports("store.go", invented, reasoned)
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Unproven)
	r.contains(told.Markdown(), "the figure 37 does not appear")
	r.contains(shown(r.requests[2]), "the figure 37 does not appear") // the researcher's next turn
}

func TestRuleNoVerdictFromTheWrongPlace(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go",
		closeIgnored().citing(finding.Evidence{Absent: "Close", In: "tests/**"}),
		injection().citing(finding.Evidence{Source: "news:1", Quote: "never escaped"}))
	told := r.scout("correctness")
	r.want(told, briefing.Quiet, 0, finding.Unproven, finding.Unproven)
	for _, j := range told.Findings {
		r.contains(j.Reason, "unchecked: ")
	}
}
