package briefing_test

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/finding"
)

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestCallsAreKeptUnshippedAndUrgent(t *testing.T) {
	b := briefingtest.Sample()
	b.Urgent = []finding.Finding{{ID: "old", Severity: finding.Urgent}, b.Findings[0].Finding}
	b.Waiting = 3
	var ids []string
	for _, f := range b.Calls() {
		ids = append(ids, f.ID)
	}
	if !slices.Equal(ids, []string{"old", "k7d2", "p3xa", "w9hn"}) {
		t.Errorf("calls = %v", ids)
	}
	if got := b.Backlog(); got != "1 other earlier finding is still waiting" {
		t.Errorf("backlog = %q", got)
	}
}

func TestMarkdownIsTheWholeRecord(t *testing.T) {
	b := briefingtest.Sample()
	b.IncompleteReasons = []briefing.IncompleteReason{{Text: "The model refused."}}
	text := b.Markdown()
	inOrder(t, text, "# shop", b.Summary, "incomplete", "The model refused.", "Needs your call", "charge the card twice", "`k7d2`",
		"`billing/charge.go:58`", "uuid.NewString", "Make the key once", "- docs/setup.md\n+ docs/install.md",
		"Fixed and merged", "pull/41", "read 31 files", "9f2c41d", "$1.84", "Appendix", briefingtest.Dropped, "The caller holds a lock.")
	if body, _, _ := strings.Cut(text, "Appendix"); strings.Contains(body, briefingtest.Dropped) {
		t.Error("a dropped claim is outside the appendix")
	}
}

func TestTerminalTellsTheStory(t *testing.T) {
	b := briefingtest.Sample()
	text := b.Terminal(80, false)
	inOrder(t, text, "shop", "A customer can be", "Needs your call", "HIGH", "k7d2", "billing/charge.go:58", "Proposed fix: Make the key once",
		"+ docs/install.md", "Fixed and merged", "2 earlier findings", "saturday decide ID yes|no|other", "1 claim was dropped", "$1.84")
	if strings.Contains(text, briefingtest.Dropped) || strings.Contains(text, "\x1b") {
		t.Errorf("a dropped claim or an escape is shown:\n%s", text)
	}
	coloured := b.Terminal(80, true)
	if coloured == text || regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "") != text {
		t.Errorf("colour should add colour and nothing else:\n%s", coloured)
	}
}

func TestTerminalCountsWhatItLeavesOut(t *testing.T) {
	text := briefingtest.Filled("word", 14).Terminal(0, false)
	if strings.Count(text, "Proposed fix:") != 10 {
		t.Errorf("want ten findings in full:\n%s", text)
	}
	inOrder(t, text, "4 more findings need your call: saturday findings")
}

func TestTerminalWrapsToItsWidth(t *testing.T) {
	b := briefingtest.Filled("some `code`, 日本語のとても長い文章はここで折り返されます "+strings.Repeat("long/", 30)+"\n\n```\n\tblock\n```\nend", 1)
	for width := 20; width <= 100; width++ {
		for line := range strings.SplitSeq(b.Terminal(width, false), "\n") {
			wide := len(slices.DeleteFunc([]rune(line), func(r rune) bool { return r < 0x3000 }))
			if utf8.RuneCountInString(line)+wide > width {
				t.Fatalf("too long for %d columns: %q", width, line)
			}
		}
	}
}

func TestAQuietRunIsOneLineAndAFullRecord(t *testing.T) {
	b := briefingtest.Sample()
	b.Status, b.Findings, b.Shipped, b.Notes = briefing.Quiet, b.Findings[4:], nil, []string{"Tests were skipped."}
	if got, want := b.Terminal(40, true), "Nothing new in shop at 9f2c41d ($1.84); 2 earlier findings are still waiting: saturday findings\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	inOrder(t, b.Markdown(), "quiet", "read 31 files", "Tests were skipped.", "$1.84", briefingtest.Dropped)
}

const hostile = "\x1b]0;x\x07\u202e <img src=x> [a](https://a.example) @owner fixes #1\n::error::x ##[error] ::warning::y\n```\n<hr>\n```\n# h `a` ```"

func TestUntrustedTextStaysText(t *testing.T) {
	b := briefingtest.Filled(hostile, 1)
	ours, acts := regexp.MustCompile("\x1b\\[[0-9;]+m"), regexp.MustCompile(`(?m)[\x1b\x07\x{202e}]|^\s*::|##\[`)
	for width := 20; width <= 100; width++ {
		if m := acts.FindString(ours.ReplaceAllString(b.Terminal(width, width%2 == 0), "")); m != "" {
			t.Fatalf("the terminal gets %q at %d columns", m, width)
		}
	}

	var page bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := md.Convert([]byte(b.Markdown()), &page); err != nil {
		t.Fatal(err)
	}
	outsideCode := regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
	if m := regexp.MustCompile(`<img|<a |<hr|<h1>h|@owner|#1|\x1b`).FindString(outsideCode); m != "" {
		t.Errorf("the Markdown renders %q:\n%s", m, page.String())
	}
}

func TestEachFormShowsTheWholeView(t *testing.T) {
	f := briefingtest.EveryField()
	b := briefing.Briefing{Findings: []finding.Judged{{Finding: f, Verdict: finding.Kept}}}
	full := briefing.FullView(f)
	briefingtest.WantView(t, b.Markdown(), full)
	briefingtest.WantView(t, b.Terminal(100, false), briefing.ShortView(f, 2))
	inOrder(t, full.Prompt(), f.Title, "medium", f.Body, "thePath:7", "theQuote", f.Fix, "- "+f.Edits[0].Old, "+ "+f.Edits[0].New)
	briefingtest.WantView(t, full.Prompt(), briefing.View{Parts: full.Parts})
}

func TestAShortViewCountsWhatItLeavesOut(t *testing.T) {
	f := briefingtest.EveryField()
	inOrder(t, briefing.ShortView(f, 1).Text(), f.Evidence[0].Quote, "and 1 more", f.Fix)
	if text := briefing.ShortView(f, 2).Text(); strings.Contains(text, "more") {
		t.Errorf("nothing was left out of:\n%s", text)
	}
}
