package similarity

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
)

// invent makes findings of 60 words, from a vocabulary in which a few words are common and most are rare.
func invent(n int) []finding.Finding {
	random := rand.New(rand.NewPCG(1, 2))
	rank := rand.NewZipf(random, 1.1, 8, 20000)
	text := func(length int) string {
		words := make([]string, length)
		for i := range words {
			for r := rank.Uint64() + 100; r > 0; r /= 10 {
				words[i] += []string{"ba", "ke", "di", "fo", "gu", "la", "me", "ni", "po", "ru"}[r%10]
			}
		}
		return strings.Join(words, " ")
	}
	findings := make([]finding.Finding, n)
	for i := range findings {
		evidence := at(fmt.Sprintf("file%d.go", random.IntN(500)), 1, text(4))
		findings[i] = finding.Finding{ID: fmt.Sprint(i), Title: text(8), Body: text(52), Evidence: []finding.Evidence{evidence}}
	}
	return findings
}

// BenchmarkScale builds an index and matches 100 new findings against it, then times one match by itself.
func BenchmarkScale(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		findings := invent(100 + size)
		fresh, known := findings[:100], findings[100:]
		b.Run(fmt.Sprintf("build+100/%d", size), func(b *testing.B) {
			for b.Loop() {
				x := NewIndex(known)
				for _, f := range fresh {
					x.Match(f)
				}
			}
		})
		b.Run(fmt.Sprintf("match/%d", size), func(b *testing.B) {
			x := NewIndex(known)
			for i := 0; b.Loop(); i++ {
				x.Match(fresh[i%len(fresh)])
			}
		})
	}
}
