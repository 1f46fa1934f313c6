package evidence

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLocateFindsTheNearestOccurrence(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "b", "é", "日", "\xff", " ", "\t", "\u00a0", "\n", "\n"}
	random := func(n int) string {
		var text strings.Builder
		for range n {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 1000 {
		text, quote, line := random(80), "a"+random(3), r.IntN(20)
		want := 0
		for at := range text {
			n := span{text: text, start: at}.line()
			if text[at] == 'a' && strings.HasPrefix(withoutSpace(text[at:]), withoutSpace(quote)) &&
				(want == 0 || max(n-line, line-n) < max(want-line, line-want)) {
				want = n
			}
		}
		got, ok := locate(text, quote, line)
		if ok != (want > 0) || ok && (got.line() != want || withoutSpace(got.String()) != withoutSpace(quote)) {
			t.Fatalf("locate(%q, %q, %d) = %q at line %d; want line %d", text, quote, line, got, got.line(), want)
		}
	}
}
