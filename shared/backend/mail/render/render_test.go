package render_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/signing"
)

const base = "https://pages.test/"

func link(subject string, action signing.Action) string { return base + string(action) + "/" + subject }

// sendable returns a check for the results of the functions under test.
func sendable(t *testing.T) func(mail.Message, error) mail.Message {
	return func(m mail.Message, err error) mail.Message {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		m.From, m.To = "saturday@example.test", []string{"owner@example.test"}
		if err := mail.Check("key", m); err != nil {
			t.Fatal(err)
		}
		if size := len(m.Subject + m.HTML + m.Text); size >= 80_000 {
			t.Fatalf("the email is %d bytes", size)
		}
		return m
	}
}

func email(b briefing.Briefing, buttons int, url render.Links) (mail.Message, error) {
	m, _, err := render.Briefing(b, buttons, url)
	return m, err
}

func wantInBoth(t *testing.T, m mail.Message, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(m.HTML, part) || !strings.Contains(m.Text, part) {
			t.Errorf("%q is missing from a body; the text is:\n%.3000s", part, m.Text)
		}
	}
}

func anchors(m mail.Message) (out []string) {
	for _, a := range regexp.MustCompile(`<a [^>]*href="([^"]*)"[^>]*>([^<]*)`).FindAllStringSubmatch(m.HTML, -1) {
		out = append(out, a[2]+" "+strings.TrimPrefix(a[1], base))
	}
	return out
}

func TestBriefing(t *testing.T) {
	b := briefingtest.Sample()
	m := sendable(t)(email(b, 2, link))
	if m.Subject != "shop: 3 findings need your call (14 Mar 2026)" || !m.Date.Equal(b.At) {
		t.Errorf("subject %q, date %v", m.Subject, m.Date)
	}
	want := []string{
		"Yes yes/k7d2", "No no/k7d2", "Other other/k7d2", "Yes yes/p3xa", "No no/p3xa", "Other other/p3xa", "Answer on the dashboard dashboard/",
		"See the change https://example.test/shop/pull/41", "Dashboard dashboard/", "Pause Saturday pause/",
	}
	if got := anchors(m); !slices.Equal(got, want) {
		t.Errorf("links = %q", got)
	}
	wantInBoth(t, m, b.Summary, "billing/charge.go:58", "uuid.NewString()", "Make the key once", link("p3xa", signing.Other),
		"1 more finding needs your call", "2 earlier findings are still waiting", link("", signing.Pause), "$1.84")
	if !strings.Contains(m.HTML, ">Charge</code>") || strings.Contains(m.HTML, "ZgotmplZ") {
		t.Error("code is not shown as code, or the template refused a value")
	}
	if strings.Contains(m.HTML+m.Text, briefingtest.Dropped) {
		t.Error("a dropped claim is shown")
	}
	if again := sendable(t)(email(b, 2, link)); !reflect.DeepEqual(m, again) {
		t.Error("the same briefing gave different bytes")
	}
}

func TestTheSubjectSaysWhatMatters(t *testing.T) {
	urgent := []finding.Finding{{ID: "old", Title: "A key is public", Severity: finding.Urgent}}
	for subject, c := range map[string]struct {
		b    briefing.Briefing
		body string
	}{
		"Urgent in shop: 1 finding needs your call": {briefing.Briefing{Urgent: urgent, Waiting: 1}, "still waiting"},
		"shop: the audit did not finish":            {briefing.Briefing{IncompleteReasons: []briefing.IncompleteReason{{Text: "The model refused."}}}, "The model refused."},
		"shop: 1 fix was merged":                    {briefing.Briefing{Shipped: []briefing.Shipment{{Title: "A dead link"}}}, "A dead link"},
	} {
		c.b.Name = "shop"
		m := sendable(t)(email(c.b, 7, link))
		if !strings.HasPrefix(m.Subject, subject) {
			t.Errorf("subject = %q, want %q", m.Subject, subject)
		}
		wantInBoth(t, m, c.body)
	}
}

func TestAnyBriefingFits(t *testing.T) {
	long := func(subject string, action signing.Action) string {
		return link(subject, action) + strings.Repeat("x", 150)
	}
	for _, unit := range []string{"plain words ", `"<&` + "\x1b", "𝕏", "`a` ", "a\n\n```\na\n```"} {
		b := briefingtest.Filled(strings.Repeat(unit, 1500/len(unit)), 30)
		b.Sections, b.IncompleteReasons, b.Notes = slices.Repeat(b.Sections, 30), slices.Repeat(b.IncompleteReasons, 30), slices.Repeat(b.Notes, 30)
		m := sendable(t)(email(b, 8, long))
		shown := strings.Count(m.HTML, ">Yes</a>")
		if shown == 0 || unit == "plain words " && shown < 7 {
			t.Errorf("%q: only %d findings have buttons", unit, shown)
		}
		wantInBoth(t, m, briefing.Count(30-shown, "more finding", "more findings"), long("", signing.Pause))
		sendable(t)(render.Notice(render.Note{Subject: b.Summary, Heading: b.Summary, Paragraphs: b.Notes}, long))
	}
}

func TestLinksThatCannotFitAreAnError(t *testing.T) {
	_, err := email(briefingtest.Sample(), 7, func(string, signing.Action) string { return base + strings.Repeat("x", 40_000) })
	if err == nil || !strings.Contains(err.Error(), "SATURDAY_URL") {
		t.Errorf("err = %v", err)
	}
}

func TestUntrustedTextStaysText(t *testing.T) {
	const hostile = "</td><img src=x>\r\nBcc: a@b.example \x1b[2J\u202e `<script>` https://evil.example www.evil.example \"><a href=x>"
	b := briefingtest.Filled(hostile, 1)
	acts := regexp.MustCompile(`<img|<script|<a href=x|://evil|www\.evil|a@b|[\x1b\r\x{202e}]`)
	for _, m := range []mail.Message{
		sendable(t)(email(b, 7, link)),
		sendable(t)(render.Finding(b.Calls()[0], b.Name, b.At, link)),
		sendable(t)(render.Notice(render.Note{Subject: hostile, Heading: hostile, Paragraphs: []string{hostile}}, link)),
	} {
		if found := acts.FindString(m.HTML + strings.ReplaceAll(m.Subject+m.Text, "<", "")); found != "" {
			t.Errorf("%q is live in %q", found, m.Subject)
		}
		wantInBoth(t, m, "https:\u2060//evil.\u2060example")
	}
}

func TestFindingAndNotice(t *testing.T) {
	b := briefingtest.Sample()
	m := sendable(t)(render.Finding(b.Findings[2].Finding, b.Name, b.At, link))
	wantInBoth(t, m, "a guide that has moved", "- docs/setup.md", link("w9hn", signing.Yes), link("w9hn", signing.No), link("w9hn", signing.Other))

	note := render.Note{Subject: "A build stopped", Heading: "It reached its cap", Paragraphs: []string{"First.", "Second."}, At: b.At,
		Buttons: []render.Button{{Label: "Go on", URL: link("b1", signing.Extend)}}}
	m = sendable(t)(render.Notice(note, link))
	wantInBoth(t, m, "It reached its cap", "First.", "Second.", link("b1", signing.Extend))
	if got := anchors(m); m.Subject != "A build stopped (14 Mar 2026)" || !slices.Equal(got, []string{"Go on extend/b1", "Dashboard dashboard/", "Pause Saturday pause/"}) {
		t.Errorf("subject %q, links %q", m.Subject, got)
	}
}

func TestBothBodiesShowTheWholeView(t *testing.T) {
	f := briefingtest.EveryField()
	m := sendable(t)(email(briefing.Briefing{Findings: []finding.Judged{{Finding: f, Verdict: finding.Kept}}}, 1, link))
	briefingtest.WantView(t, m.HTML, briefing.ShortView(f, 2))
	briefingtest.WantView(t, m.Text, briefing.ShortView(f, 2))
}
