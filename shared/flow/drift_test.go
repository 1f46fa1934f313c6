package flow_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestDoubtfulDriftIsForTheSecondPassAndIsHeardOnce(t *testing.T) {
	r := newRig(t, map[string]string{"CLAUDE.md": "Orders are in `src/orders.go`.\n\nPut hooks in `src/hooks.go`.\n", "src/shop.go": "package shop\n"})
	r.want(r.scout(""), briefing.Quiet, 0)

	heard := 0
	r.researcher = reports("src/shop.go")
	r.judge = func(request model.Request) modeltest.Turn {
		heard++
		if strings.Contains(shown(request), "refers to src/orders.go") {
			return rules(ruling{Verdict: "confirmed", Reason: "The page says that it is there."})(request)
		}
		return rules(ruling{Verdict: "refuted", Reason: "The reader is to make it."})(request)
	}
	r.want(r.scout("drift"), briefing.Quiet, 0)
	r.want(r.scout("correctness"), briefing.Briefed, 1, finding.Kept, finding.Unproven)
	r.want(r.scout("security"), briefing.Quiet, 1, finding.Duplicate)
	if heard != 2 {
		t.Errorf("the second pass was asked %d times about two doubts", heard)
	}
}

func TestMinorDriftTakesOnePlaceInABriefing(t *testing.T) {
	r := newRig(t, map[string]string{"README.md": "[a](alpha.md)\n[b](beta.md)\n[c](Gamma.md)\n", "gamma.md": "# Gamma\n"})
	told := r.scout("")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Kept, finding.Kept)
	email, screen := r.resend.Sent()[0].Text, told.Terminal(200, false)
	r.contains(email, "+ gamma.md")
	r.contains(email, "2 small fixes in the top folder")
	r.contains(screen, "gamma.md")
	r.contains(screen, "2 more findings need your call")
	if strings.Count(email, "\nYes: ") != 1 || strings.Contains(screen, "beta.md") {
		t.Errorf("more than one is shown in full:\n%s\n%s", email, screen)
	}
}
