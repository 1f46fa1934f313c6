package escape_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	gmhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/saturday/saturday/shared/safety/escape"
)

// mixtures returns seeded jumbles of all that could act somewhere.
func mixtures() []string {
	pieces := []string{
		"word", "é", "snake_case", "w", " ", " ", "\t", "\n", "\n", "\n\n", "\r", "\r\n", "    ", "\u00a0", "\xff", "\ufeff",
		"`", "``", "```", "~~~", "*", "**", "_", "\\", "#", "# ", "- ", "+ ", "1. ", "2) ", "> ", "---", "===", "|", ":-:", "$", "[^1]",
		"<b>", "<img src=x>", "<!--", "&amp;", "&#64;", "[a](b)", "![a](b)", "[a]: b", "[", "]", "<a@b.example>", "a@b.example",
		"@", "@owner", "@org/team", "fixes ", "Closes: ", "#12", "GH-", "3", "o/r#4", "[skip ci]", "[CI SKIP]", "[no ci]", "skip-checks: true",
		"https://a.example/x", "://", "www.", "a.example", "::", "::error::", "##[", "##vso[", ":",
		"\x1b[2J", "\x1b]8;;x\x07", "\u009b", "\u0085", "\x00", "\x08", "\x7f", "\u202e", "\u2066", "\u2028", "\U000e0041",
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 3000)
	for i := range texts {
		for range 1 + random.IntN(10) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

const (
	controls = `[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{2028}-\x{202e}\x{2066}-\x{2069}\x{e0000}-\x{e007f}]`
	runner   = `(?m:^[\s\pZ]*::)|##(vso)?\[`
	urls     = `://|www\.\w`
	github   = `@\w|#\d|gh-\d|\[(skip ci|ci skip|no ci)\]|` + urls
)

func TestNothingActs(t *testing.T) {
	for _, c := range []struct {
		name      string
		write     func(string) string
		forbidden string
	}{
		{"Text", escape.Text, controls},
		{"Terminal", escape.Terminal, controls + "|" + runner},
		{"Line", escape.Line, controls + "|" + runner + `|\n`},
		{"Commit", escape.Commit, controls + "|" + runner + "|" + github + `|(?m:^skip-checks:)`},
		{"Mail", escape.Mail, controls + "|" + urls + `|@\w`},
		{"Markdown", escape.Markdown, controls},
	} {
		t.Run(c.name, func(t *testing.T) {
			forbidden := regexp.MustCompile("(?i)" + c.forbidden)
			for _, text := range mixtures() {
				if got := c.write(text); !utf8.ValidString(got) || forbidden.MatchString(got) {
					t.Fatalf("%q became %q, which holds %q", text, got, forbidden.FindString(got))
				}
			}
		})
	}
}

func render(t *testing.T, source string) string {
	t.Helper()
	var out bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(gmhtml.WithUnsafe()))
	if err := md.Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// visible is text without what cannot be seen.
func visible(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s, "\u2060", "")), "")
}

func TestMarkdownRendersAsItsOwnWords(t *testing.T) {
	allowed := regexp.MustCompile(`</?(p|pre|code)>`)
	code := regexp.MustCompile(`(?s)<code>.*?</code>`)
	active := regexp.MustCompile("(?i)" + github)
	for _, text := range mixtures() {
		page := render(t, escape.Markdown(text))
		rest := allowed.ReplaceAllString(page, "")
		if strings.Contains(rest, "<") {
			t.Fatalf("%q rendered markup: %q", text, page)
		}
		var want string
		for _, span := range escape.Spans(text) {
			want += span.Text
		}
		if visible(html.UnescapeString(rest)) != visible(want) {
			t.Fatalf("%q rendered as other words: %q", text, page)
		}
		if m := active.FindString(html.UnescapeString(code.ReplaceAllString(page, " "))); m != "" {
			t.Fatalf("%q left %q for GitHub to act on: %q", text, m, page)
		}
	}
}

func TestTextStaysInItsPlace(t *testing.T) {
	tags := regexp.MustCompile(`</?(pre|code)>|(<[^>]*>)|[^<]+`)
	shape := func(source string) string { return tags.ReplaceAllString(render(t, source), "$2") }
	for name, frame := range map[string]func(string) string{
		"block":   func(s string) string { return escape.Code(s) + "\n\n# after" },
		"span":    func(s string) string { return "see " + escape.Inline(s) + " *after*" },
		"heading": func(s string) string { return "# " + escape.Markdown(escape.Line(s)) + "\n\nafter" },
		"item":    func(s string) string { return "- " + escape.Markdown(escape.Line(s)) + "\n- after" },
		"cell":    func(s string) string { return "| a | b |\n|---|---|\n| " + escape.Cell(s) + " | *after* |" },
	} {
		want := shape(frame("word"))
		for _, text := range mixtures()[:1000] {
			if got := shape(frame(text)); got != want {
				t.Fatalf("%s: %q changed the document to %s", name, text, got)
			}
		}
	}
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	const text = "Café 日本語: max_open (3.5 s) is ignored in db/store.go, by `std::map<K, V>` and `a[i] * 2`.\nIt's a well-known bug!"
	for name, write := range map[string]func(string) string{
		"Terminal": escape.Terminal, "Markdown": escape.Markdown, "Commit": escape.Commit, "Mail": escape.Mail,
	} {
		if got := write("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")); got != text {
			t.Errorf("%s = %q", name, got)
		}
	}
}

func TestDefusedTextIsReadable(t *testing.T) {
	for _, c := range [][2]string{
		{escape.Terminal("\x1b[31mred\u202e"), `\x1b[31mred\u202e`},
		{escape.Terminal("ok\n  ::error::no"), "ok\n  : :error::no"},
		{escape.Line(" a\r\n\tb "), "a b"},
		{escape.Commit("Fixes #12 for @owner [skip ci]\nCo-authored-by: x"), "Fixes # 12 for (at)owner (skip ci)\nCo-authored-by - x"},
		{escape.Mail("See https://a.example/b.html."), "See https:\u2060//a.\u2060example/b.html."},
		{escape.Mail("example.com"), "example.\u2060com"},
		{escape.Markdown("`fixes #1` `@Override`"), "`f\u2060ixes #1` `@Override`"},
		{escape.Cut("héllo wörld", 7), "héllo…"},
		{escape.Cut("héllo", 5), "héllo"},
		{escape.Cut("héllo", 0), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSpans(t *testing.T) {
	for text, want := range map[string][]escape.Span{
		"a `b` c":                       {{Text: "a "}, {Text: "b", Code: true}, {Text: " c"}},
		"`` a`b ``":                     {{Text: "a`b", Code: true}},
		"a ` b\nc ` d":                  {{Text: "a ` b\nc ` d"}},
		"so:\n```go\n\tx()\n```\nthen.": {{Text: "so:"}, {Text: "\tx()", Code: true, Block: true}, {Text: "then."}},
	} {
		if got := escape.Spans(text); !slices.Equal(got, want) {
			t.Errorf("Spans(%q) = %+v", text, got)
		}
	}
}
