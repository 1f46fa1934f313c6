package snapshot

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// naive is what Search must agree with.
func naive(s *Snapshot, files map[string]string, re *regexp.Regexp) []Match {
	var matches []Match
	for _, e := range s.Entries() {
		number := 0
		for line := range strings.Lines(Decode([]byte(files[e.Path]))) {
			number++
			if line = strings.TrimSuffix(line, "\n"); re.MatchString(line) {
				matches = append(matches, Match{e.Path, number, line})
			}
		}
	}
	return matches
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomWord(r *rand.Rand) string {
	return pick(r, "task", "Task", "TASK", "ask", "close", "Close(", "a", "b", "k", "S", "x1", "42", " ", "\t", "_", ".", "[", "{", "é", "É", "σς", "日本")
}

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		if r.IntN(3) > 0 {
			return regexp.QuoteMeta(randomWord(r))
		}
		return pick(r, ".", `\w`, `\d`, `\s`, `\b`, `\B`, "^", "$", `\A`, `\z`, "[ab]", "[Kk]", "[^a]", "[a-k]", `\w{4}`, `[a-t]{3}`, `\S{5}`, `\pL`, `\x{fffd}`, `\x{212a}`, "")
	}
	a, b := randomPattern(r, depth-1), randomPattern(r, r.IntN(depth))
	return pick(r, a+b, a+b, b+a, "("+a+"|"+b+")", "(?:"+a+")"+pick(r, "*", "+", "?", "{2}", "{1,3}", "+?")+b, "(?i:"+a+")"+b)
}

func TestSearchAgreesWithANaiveScan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	files := map[string]string{}
	for i := range 40 {
		var text strings.Builder
		for range r.IntN(60) {
			text.WriteString(pick(r, randomWord(r), randomWord(r), randomWord(r), randomWord(r), "\n"))
			if i%8 == 0 {
				text.WriteString(pick(r, "", "", "ta\u017f\u212a", "\xc3"))
			}
		}
		files[fmt.Sprint(i)] = text.String()
	}
	roomy, tight := FromFiles(files), FromFiles(files)
	tight.index.room.Store(500) // most files must be read again

	matching := 0
	const rounds = 1500
	for round := range rounds {
		q := Query{Pattern: randomPattern(r, r.IntN(5)), IgnoreCase: r.IntN(3) == 0}
		pattern := q.Pattern
		if round%10 == 0 {
			q.Pattern, q.Literal = randomWord(r)+randomWord(r), true
			pattern = regexp.QuoteMeta(q.Pattern)
		}
		if q.IgnoreCase {
			pattern = "(?i)" + pattern
		}
		if m, err := compile(q); err != nil || m.multiline { // "(.|\s)" spells a line end
			continue
		}
		want := naive(roomy, files, regexp.MustCompile(pattern))
		matching += min(len(want), 1)
		for _, s := range []*Snapshot{roomy, tight} {
			got, err := s.Search(t.Context(), q)
			if err != nil || !slices.Equal(got.Matches, want) || got.Searched != len(files) {
				t.Fatalf("%+v: got %d matches in %d files, error %v; want %d", q, len(got.Matches), got.Searched, err, len(want))
			}
		}
	}
	if matching < rounds/3 || matching > rounds*9/10 {
		t.Errorf("%d of %d patterns matched: the test is lopsided", matching, rounds)
	}
}

func TestSearchWhereEveryLineIsACandidate(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	for range 400 {
		fmt.Fprintf(&text, "%b\n", r.Uint64())
	}
	files := map[string]string{"bits": text.String()}
	s, pattern := FromFiles(files), `1[01]{14}0$`
	got, err := s.Search(t.Context(), Query{Pattern: pattern})
	if want := naive(s, files, regexp.MustCompile(pattern)); err != nil || len(want) == 0 || !slices.Equal(got.Matches, want) {
		t.Errorf("got %d matches, error %v; want %d", len(got.Matches), err, len(want))
	}
}

func TestSearchAcrossLines(t *testing.T) {
	s := FromFiles(map[string]string{"a.go": "open()\r\nuse()\r\nclose()\r\nopen()\r\n"})
	for pattern, want := range map[string][]Match{
		`use\(\)\nclose`:  {{"a.go", 2, "use()"}},
		`(?s)^open.*lose`: {{"a.go", 1, "open()"}},
		`open.*close`:     nil,
		`close\(\)$`:      {{"a.go", 3, "close()"}},
	} {
		if got, err := s.Search(t.Context(), Query{Pattern: pattern}); err != nil || !slices.Equal(got.Matches, want) {
			t.Errorf("%s: got %v, %v; want %v", pattern, got.Matches, err, want)
		}
	}
}

func TestSearchLimit(t *testing.T) {
	files := map[string]string{}
	for i := range 3 * batchFiles {
		files[fmt.Sprintf("%04d", i)] = "needle\n"
	}
	s := FromFiles(files)
	for _, limit := range []int{1, batchFiles, len(files) - 1, len(files)} {
		got, err := s.Search(t.Context(), Query{Pattern: "needle", Limit: limit})
		want := naive(s, files, regexp.MustCompile("needle"))[:limit]
		if err != nil || !slices.Equal(got.Matches, want) || got.More != (limit < len(files)) {
			t.Errorf("limit %d: %d matches, more %v, error %v", limit, len(got.Matches), got.More, err)
		}
	}
}

func TestSearchSaysWhatItCouldNotRead(t *testing.T) {
	s := New(Tree{Entries: []Entry{
		{Path: "lib/dep", Mode: Submodule}, {Path: "src/absent.go"}, {Path: "src/huge.go", Size: MaxFileBytes + 1},
		{Path: "src/link.go", Mode: Symlink},
	}}, empty{}).With(Change{Path: "src/a.go"}, Change{Path: "src/b.png", Data: []byte{0}}, Change{Path: "src/skipped.go"})
	inSource := []string{"src/absent.go", "src/huge.go"}
	for in, want := range map[string][]string{
		"":              append([]string{"lib/dep"}, inSource...),
		"**/*.go":       append([]string{"lib/dep"}, inSource...),
		"{lib/dep,x}/*": {"lib/dep"},
		"src":           inSource,
		"src/**":        inSource,
		"*.go":          nil,
		"lib/*.go":      nil,
		"lib":           {"lib/dep"},
		"lib/dep":       {"lib/dep"},
		"lib/*/a.go":    {"lib/dep"},
	} {
		got, err := s.Search(t.Context(), Query{Pattern: "x", In: in, Skip: func(path string) bool { return path == "src/skipped.go" }})
		if err != nil || !slices.Equal(got.Unsearched, want) || (got.Searched == 1) != (len(want) > 1) {
			t.Errorf("in %q: got %+v, %v; want %v unsearched", in, got, err, want)
		}
	}
}

func TestSearchRefusesBadQueries(t *testing.T) {
	s := FromFiles(map[string]string{"a": "a"})
	for _, q := range []Query{{Pattern: "("}, {Pattern: "(?=a)"}, {Pattern: "*a"}, {Pattern: "a", In: "[a"}} {
		if _, err := s.Search(t.Context(), q); !errors.Is(err, ErrBadQuery) {
			t.Errorf("%+v: got %v", q, err)
		}
	}
}

func TestAMemoryLimitShrinksTheTextThatIsKept(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, want := range map[int64]int64{400 << 20: 80 << 20, math.MaxInt64: 320 << 20} {
		debug.SetMemoryLimit(limit)
		if got := newIndex(0).room.Load(); got != want {
			t.Errorf("under a limit of %d it keeps %d bytes", limit, got)
		}
	}
}
