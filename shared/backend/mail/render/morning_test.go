package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/signing"
)

func kept(id string, severity finding.Severity, file string) finding.Judged {
	return finding.Judged{Verdict: finding.Kept, Finding: finding.Finding{
		ID: id, Title: "Defect " + id, Severity: severity, Evidence: []finding.Evidence{{Path: file, Line: 1, Quote: "x"}},
	}}
}

func TestLongFindingsKeepTheirFaultyLines(t *testing.T) {
	var b briefing.Briefing
	for i := range 7 {
		f := kept(fmt.Sprint("f", i), finding.High, "a.go")
		f.Body, f.Fix = strings.Repeat("A long story. ", 200), strings.Repeat("A long fix. ", 200)
		f.Evidence[0].Quote = strings.Repeat("\tif err := step(ctx, value); err != nil { return err }\n", 14) + "faulty(" + f.ID + ")"
		f.Evidence = slices.Repeat(f.Evidence, 5)
		b.Findings = append(b.Findings, f)
	}
	m := sendable(t)(email(b, 7, link))
	for _, f := range b.Findings {
		wantInBoth(t, m, "faulty("+f.ID+")")
	}
}

func TestRelatedSmallFixesShareOneYes(t *testing.T) {
	b := briefing.Briefing{Findings: []finding.Judged{
		kept("big", finding.High, "db/a.go"), kept("mid", finding.Medium, "db/a.go"),
		kept("one", finding.Low, "db/a.go"), kept("lone", finding.Low, "web/a.go"), kept("two", finding.Low, "db/b.go"),
	}}
	m, offered, err := render.Briefing(b, 1, link)
	wantInBoth(t, sendable(t)(m, err), "2 small fixes in db", "Defect two", "pick=0%3Atwo", "2 more findings need your call")
	if !slices.Equal(offered, []string{"big", "one", "two"}) {
		t.Errorf("offered %q", offered)
	}
}

func TestTheCommandIsGivenWhereAPhoneCannotOpenTheButtons(t *testing.T) {
	b := briefing.Briefing{Findings: []finding.Judged{kept("k7d2", finding.High, "a.go")}}
	local := func(string, signing.Action) string { return "http://127.0.0.1:7878/l/x" }
	wantInBoth(t, sendable(t)(email(b, 7, local)), "saturday decide k7d2 yes", "saturday serve")
	if m := sendable(t)(email(b, 7, link)); strings.Contains(m.HTML+m.Text, "saturday decide") {
		t.Error("the command is given though the buttons work anywhere")
	}
}

func TestADigestLeadsWithItsNewsAndLinksItsSources(t *testing.T) {
	cites := []finding.Evidence{{Source: "feed:https://news.test/cve?id=7"}, {Source: "feed:javascript:alert(1)"}, {Source: "feed:https://good.test@bad.test/"}}
	b := briefing.Briefing{Name: "shop", Sections: []briefing.Section{{Heading: "Morning brief", Items: []briefing.Item{{Text: "CVE-2027-7 affects the driver.", Cites: cites}}}}}
	m := sendable(t)(email(b, 7, link))
	if got := anchors(m); !strings.HasPrefix(m.Subject, "shop: CVE-2027-7 affects") || len(got) != 3 || got[0] != "news.test https://news.test/cve?id=7" {
		t.Errorf("subject %q, links %q", m.Subject, got)
	}
}

func TestARightToLeftTitleKeepsItsOrder(t *testing.T) {
	f := kept("k7d2", finding.High, "a.go")
	f.Title = "تفشل \u200f`Close` عند الكتابة"
	m := sendable(t)(email(briefing.Briefing{Findings: []finding.Judged{f}}, 7, link))
	if strings.Contains(m.HTML+m.Text, `\u200f`) || !strings.Contains(m.HTML, `<h2 dir="auto"`) || !strings.Contains(m.HTML, `<code dir="ltr"`) {
		t.Errorf("the title is not laid out right to left:\n%s", m.HTML)
	}
}
