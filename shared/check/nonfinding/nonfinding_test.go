package nonfinding

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

type example struct{ kind, text string }

func examples(t testing.TB, name string) []example {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	var kind string
	for line := range strings.Lines(string(data)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			kind = strings.Trim(line, "[]")
		default:
			all = append(all, example{kind, line})
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s holds no examples", name)
	}
	return all
}

func TestFindingsAreKept(t *testing.T) {
	for _, e := range examples(t, "findings.txt") {
		if class, why := Judge(e.text); class == Plain {
			t.Errorf("%q was dropped as %s", e.text, why)
		}
	}
}

func TestNonFindingsAreDroppedWithTheirKind(t *testing.T) {
	for _, e := range examples(t, "non-findings.txt") {
		if class, why := Judge(e.text); class != Plain || !strings.HasPrefix(why, e.kind) {
			t.Errorf("%q: class %v, %q; want it dropped as %s", e.text, class, why, e.kind)
		}
	}
}

func TestPraiseNeverOutweighsAnObjection(t *testing.T) {
	harmless := examples(t, "non-findings.txt")
	random := rand.New(rand.NewPCG(1, 2))
	for _, objection := range []string{"The reader leaks a socket.", "Rename the flag.", "The body is never closed.", "Why is this public?"} {
		for range 100 {
			var text strings.Builder
			for range 5 {
				text.WriteString(harmless[random.IntN(len(harmless))].text + "\n\n")
			}
			if class, why := Judge(text.String() + objection); class == Plain {
				t.Fatalf("%q was dropped as %s", text.String()+objection, why)
			}
		}
	}
}

func TestLayoutDoesNotChangeTheDecision(t *testing.T) {
	layouts := map[string]func(string) string{
		"BOM and CRLF":     func(s string) string { return "\ufeff" + s + "\r\n\r\n" },
		"bold list item":   func(s string) string { return "- **" + s + "**" },
		"curly apostrophe": func(s string) string { return strings.ReplaceAll(s, "n't", "n’t") },
		"wide spaces":      func(s string) string { return strings.ReplaceAll(s, " ", " \u00a0\t") },
	}
	for _, e := range append(examples(t, "findings.txt"), examples(t, "non-findings.txt")...) {
		_, want := Judge(e.text)
		for name, layout := range layouts {
			if _, got := Judge(layout(e.text)); got != want {
				t.Errorf("%q with %s: %q, want %q", e.text, name, got, want)
			}
		}
	}
}

func TestClasses(t *testing.T) {
	for text, want := range map[string]Class{
		"Auth works as expected.":                                               Plain,
		"Auth works as expected. Guests can open the admin page.":               Doubtful,
		"Fixed the reader, which now crashes.":                                  Doubtful,
		"Shutdown closes the job queue while Push may be sending, which panics": Finding,
		"Sessions survive logout.":                                              Finding,
	} {
		if got, why := Judge(text); got != want {
			t.Errorf("Judge(%q) gives class %d (%s), want %d", text, got, why, want)
		}
	}
}

func TestReasons(t *testing.T) {
	for text, want := range map[string]reason{
		" \r\n":                                         empty,
		"```go\nreturn nil\n```":                        notCleared,
		"Sessions survive logout.":                      notCleared,
		"The reader leaks a socket.":                    namesProblem,
		"The total is not\ncorrect.":                    namesProblem,
		"Close the socket.":                             asksForChange,
		"Why is this public?":                           asksQuestion,
		"Fine, but it runs per row.":                    reservation,
		"Пароль попадает в журнал.":                     unread,
		"No issues in `crash()` or \"wrong password\".": allClear,
		"LGTM\n```\n// should never crash\n```":         allClear,
	} {
		if _, got := Judge(text); got != string(want) {
			t.Errorf("Judge(%q) gives %q, want %q", text, got, want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, seed := range []string{"no , and", "((a) ?", "\xff\x00'", "not", "' / -", "also ,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, why := Judge(text); why == "" {
			t.Errorf("no reason for %q", text)
		}
	})
}

// BenchmarkLongText shows that speed in MB/s does not fall as a text grows.
func BenchmarkLongText(b *testing.B) {
	for _, shape := range []struct{ name, unit string }{
		{"prose", "The reader is correct and does not leak. "},
		{"one-clause", "no new leak or "},
		{"unclosed", "f( “a 'b "},
	} {
		for _, size := range []int{10_000, 1_000_000} {
			text := strings.Repeat(shape.unit, size/len(shape.unit))
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Judge(text)
				}
			})
		}
	}
}
