package voice_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const (
	plain = `The cache never drops an entry. On a busy day the process grows until the kernel kills it, and whatever was
in the queue is lost. Nobody has noticed because it restarts in two seconds. Give the map a size limit.`
	mannered = `Caching plays a vital role in modern applications, offering significant gains. Moreover, without a thoughtful
strategy, memory can grow unchecked, leading to restarts. By introducing a bounded cache, the team can balance speed,
stability, and cost, paving the way for sustainable growth.`
)

func check(text string, overlay voice.Overlay) voice.Report {
	return voice.Builtin().Check(voice.Plain(text), overlay)
}

func located(hits []voice.Hit, keep func(voice.Hit) bool) (out []string) {
	for _, hit := range hits {
		if keep(hit) {
			out = append(out, fmt.Sprintf("%d %s", hit.Line, hit.Text))
		}
	}
	return out
}

func TestScoresFollowHabitsAndNotLength(t *testing.T) {
	for _, copies := range []int{1, 50} {
		low, high := check(strings.Repeat(plain+"\n\n", copies), voice.Overlay{}), check(strings.Repeat(mannered+"\n\n", copies), voice.Overlay{})
		if low.Score > 25 || high.Score < 90 || !low.Passes(50) || high.Passes(50) {
			t.Errorf("%d copies: plain %v, mannered %v", copies, low.Score, high.Score)
		}
	}
	for _, text := range []string{"", "\n\n", "...", "```\n" + mannered + "\n```"} {
		if r := check(text, voice.Overlay{}); r.Score != 0 || r.Hits == nil || len(r.Hits) > 0 {
			t.Errorf("%q: %+v", text, r)
		}
	}
}

func TestAScoreIsExplained(t *testing.T) {
	report := check(mannered, voice.Overlay{})
	hits := located(report.Hits, func(h voice.Hit) bool { return h.Reason != "" })
	for _, want := range []string{"1 plays a vital role", "1 Moreover", "2 , leading to", "2 By introducing", "3 paving the way"} {
		if !slices.Contains(hits, want) {
			t.Errorf("no hit %q in %q", want, hits)
		}
	}
	odds := voice.Builtin().Bias
	for _, s := range voice.Builtin().Signals(voice.Plain(plain)) {
		odds += s.Weight * s.Strength
	}
	if got, want := check(plain, voice.Overlay{}).Score, 100/(1+math.Exp(-odds)); math.Abs(got-want) > 0.05 {
		t.Errorf("scored %v, and its signals make %v", got, want)
	}
}

func TestPhraseSyntax(t *testing.T) {
	for _, c := range []struct{ phrase, text, want string }{
		{"^ so", `So it is, so. "So," said Dr. So.`, "1 So|1 So"},
		{", *ing", "Yes, king, no,\nmaking it.", "1 , making"},
		{"delv*/dig in", "Delves in, digs in, dig in.", "1 Delves in|1 dig in"},
		{"from ~ to", "From a b to c. From to. From a, b to. From a b c d e to.", "1 From a b to"},
		{"# ` | it's", "It’s 3 `x`, three `y`.", "1 It’s|1 3 …"},
	} {
		rules, err := voice.ParseRules("## R\r\n- why: w\r\n- match: " + c.phrase + "\r\n")
		if err != nil {
			t.Fatal(err)
		}
		hits := located(rules.Check(voice.Plain(c.text), voice.Overlay{}).Hits, func(voice.Hit) bool { return true })
		if got := strings.Join(hits, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.phrase, got, c.want)
		}
	}
}

func TestBans(t *testing.T) {
	overlay, err := voice.ParseOverlay("voice.yaml", []byte("\ufeffwords: [synergy, café, C++]\r\nphrases: [circle back, don't worry]\r\npatterns: ['very \\w+', '[“]']\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"SYNERGY, and _synergy's_ end":         "1 SYNERGY|1 synergy's",
		"synergyless, my_synergy, C and cafés": "",
		"a\r\nwe circle\r\n  back":             "2 circle back",
		"circle\n\nback, or circle `x` back":   "",
		"Don’t worry in the cafe\u0301 of C++": "1 café|1 C++|1 Don’t worry",
		"`a\nsynergy` is very\ngood, “so”":     "2 very good|3 “",
		"https://example.com/synergy.":         "",
		"```go\nsynergy\n```\nsynergy":         "4 synergy",
		"```a``` b\nsynergy":                   "2 synergy",
	} {
		report := check(text, overlay)
		got := strings.Join(located(report.Hits, func(h voice.Hit) bool { return h.Ban }), "|")
		if got != want || report.Passes(100) != (want == "") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func wantMistake(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"word: [a]":                 `voice.yml:1`,
		"banned: [a]":               "under words, phrases or patterns",
		"\nmax: 101":                ":2: max",
		"words:\n- a\n- '*'":        ":3: words",
		"patterns:\n- a\n- '(?=b)'": ":3: patterns",
		"patterns: ['a*']":          "matches the empty text",
	} {
		_, err := voice.LoadOverlay(t.Context(), snapshot.FromFiles(map[string]string{".saturday/voice.yml": text}))
		wantMistake(t, err, want)
	}
	for text, want := range map[string]string{
		"- weight: 1":                ":1: weight: only bias",
		"## R\n- weight: NaN":        ":2: weight",
		"## R\n- wieght: 1":          ":2: wieght: unknown key",
		"## R\n- match: a | ^":       ":2: match",
		"## R\n- measure: varietx":   "variety",
		"\n## R\n- measure: variety": ":2: give this rule",
	} {
		_, err := voice.ParseRules(text)
		wantMistake(t, err, want)
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{plain, mannered, `". ) a`, "\xff` \n`", "- \n1. .\n# !", "a. \" b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := check(text, voice.Overlay{Words: []string{"a"}, Patterns: []string{`\w$`}})
		if !(r.Score >= 0 && r.Score <= 100) {
			t.Errorf("score %v", r.Score)
		}
		for _, hit := range r.Hits {
			if hit.Line < 1 || hit.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%+v is on no line", hit)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	text := strings.Repeat(plain+"\n\n"+mannered+"\n\n", 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		check(text, voice.Overlay{})
	}
}

func TestALongRunOfClosingMarksIsRead(t *testing.T) {
	if r := check("a"+strings.Repeat(" )", 200_000), voice.Overlay{}); r.Words != 1 {
		t.Errorf("%+v", r)
	}
}
