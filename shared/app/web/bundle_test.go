package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
)

func TestABundlesButtonOpensOneConfirmPage(t *testing.T) {
	r := newRig(t, laptop)
	var told briefing.Briefing
	for _, title := range []string{"Has its own card", "First small fix", "Second small fix"} {
		f := r.add(title).Finding
		f.Severity, f.Evidence = finding.Low, []finding.Evidence{{Path: "db/a.go", Quote: "x"}}
		told.Findings = append(told.Findings, finding.Judged{Finding: f, Verdict: finding.Kept})
	}
	email, _, err := render.Briefing(told, 1, r.link)
	must(t, err)
	_, address, _ := strings.Cut(email.Text, "Yes to all: ")
	address, _, _ = strings.Cut(address, "\n")
	r.device().get(address).want(http.StatusOK, "Say Yes to 2 findings?", "First small fix", "Second small fix").lacks("Has its own card")
}
