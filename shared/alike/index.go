// Package alike recognises a finding that was already reported or rejected.
package alike

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/saturday/saturday/shared/finding"
)

const (
	sameScore = 0.5
	nearScore = 0.25
	maxNear   = 3
)

// Match is a known finding that resembles the one looked up.
type Match struct {
	ID    string
	Score float64
	Why   string
}

// Result holds the known finding that is the same, or else up to three near misses, best first.
type Result struct {
	Same *Match
	Near []Match
}

// Index holds known findings.
type Index struct{ known []entry }

type entry struct {
	id, key string
	stems   map[string]bool
}

// NewIndex returns an index of the known findings.
func NewIndex(known []finding.Finding) *Index {
	x := &Index{}
	for _, f := range known {
		x.Add(f)
	}
	return x
}

// Add makes one more finding known.
func (x *Index) Add(f finding.Finding) { x.known = append(x.known, entry{f.ID, f.Key, stems(f)}) }

// Match looks f up among the known findings.
func (x *Index) Match(f finding.Finding) Result {
	own := stems(f)
	var near []Match
	for _, e := range x.known {
		if f.Key != "" && e.key != "" {
			if f.Key == e.key {
				return Result{Same: &Match{e.id, 1, "same subject"}}
			}
		} else if score := cosine(own, e.stems); score >= nearScore {
			near = append(near, Match{e.id, score, "similar wording"})
		}
	}
	slices.SortStableFunc(near, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	if len(near) > 0 && near[0].Score >= sameScore {
		return Result{Same: &near[0]}
	}
	return Result{Near: near[:min(len(near), maxNear)]}
}

func stems(f finding.Finding) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.FieldsFunc(strings.ToLower(f.Text()), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !english.IsStopWord(word) {
			set[english.Stem(word, true)] = true
		}
	}
	return set
}

func cosine(a, b map[string]bool) float64 {
	shared := 0.0
	for stem := range a {
		if b[stem] {
			shared++
		}
	}
	return shared / math.Sqrt(float64(max(1, len(a)*len(b))))
}
