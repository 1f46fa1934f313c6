package flow_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// The four rules of docs/verify.md.

func TestRuleNoDoneWithoutTheArtifact(t *testing.T) {
	r := newRig(t, generated("app", 633, 2_000))
	r.researcher, r.price, r.caps.Scout = always(calls(finish(true))), opus(), money.Dollar
	told := r.scout("correctness")
	r.want(told, briefing.Incomplete, 1)
	r.contains(r.resend.Sent()[0].Text, "more runs will finish the reading")
	if seen := len(r.filesShown()); seen == 0 || told.Coverage.Read != seen || told.Coverage.Files != 633 || !r.turn("correctness").Done.IsZero() {
		t.Errorf("%d files were shown, and %d of %d count as read; the topic is %+v", seen, told.Coverage.Read, told.Coverage.Files, r.turn("correctness"))
	}
}

func TestRuleNoActingOnWhatTheCodeOutgrew(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", closeIgnored())
	id := r.scout("correctness").Findings[0].ID
	r.git.Remove("store.go")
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
	r.judge = func(request model.Request) modeltest.Turn {
		if strings.Contains(shown(request), "the figure 37 does not appear") {
			return rules(ruling{Verdict: "confirmed", Reason: "The figure is invented.", Body: closeIgnored().Body})(request)
		}
		return rules(ruling{Verdict: "confirmed", Reason: "Nothing guards it."})(request)
	}
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Kept)
	if told.Findings[0].Body != reasoned.Body || told.Findings[1].Body != closeIgnored().Body {
		t.Errorf("the second pass should have corrected only the invented figure:\n%s", told.Markdown())
	}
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
