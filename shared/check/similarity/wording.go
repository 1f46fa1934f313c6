package similarity

import (
	"math"
	"slices"
	"strings"
)

const (
	// maxWords is how much of a text is read. Later words would weigh next to nothing.
	maxWords = 400
	// A word counts half for its own text at halfWeight words in, and half as an answer to another text's word
	// at halfReach: a finding states its claim first, and the context afterwards.
	halfWeight = 100
	halfReach  = 50
)

// term is one stem of a text, or one whole identifier.
type term struct {
	stem   string
	weight float64
	prose  float64 // its weight outside identifiers: prose says what is wrong, identifiers say where
	reach  float64 // 1 when first used at the start of the text, falling towards 0
}

// mention is a name or a kind of defect, with the reach of its first use.
type mention struct {
	what  string
	reach float64
}

// wording is a text reduced to what is compared.
type wording struct {
	terms    []term   // sorted by stem
	sequence []string // the stems in the order of the text
	lead     int      // how many of those are in the title or first sentence
	names    []mention
	kinds    []mention
}

// reading is a word, taken apart.
type reading struct {
	whole sense
	parts []sense // of a compound identifier only
}

func (l *lexicon) read(w string) reading {
	split := parts(w)
	joined := strings.Join(split, "")
	r := reading{whole: l.look(joined)}
	if len(split) < 2 || r.whole.listed {
		return r
	}
	r.whole = sense{stem: joined}
	for _, part := range split {
		r.parts = append(r.parts, l.look(part))
	}
	return r
}

// newWording reduces a text. The caller supplies read so that it can cache stems.
func newWording(text string, l *lexicon, read func(string) reading) wording {
	var (
		w        wording
		uses     []term
		stems    []string // in which to look for kinds of defect
		reaches  []float64
		position float64
	)
	for word := range wordsOf(text) {
		r := read(word.text)
		weight, reach := 1/(1+position/halfWeight), 1/(1+position*position/(halfReach*halfReach))
		isName := word.code || len(r.parts) > 0
		if !r.whole.skipped {
			stems, reaches = append(stems, r.whole.stem), append(reaches, reach)
		}
		if !r.whole.filler {
			use := term{stem: r.whole.stem, weight: weight, prose: weight, reach: reach}
			if isName {
				use.prose = 0
				w.names = note(w.names, use.stem, reach)
			}
			uses = append(uses, use)
			w.sequence = append(w.sequence, use.stem)
		}
		for _, part := range r.parts {
			if !part.filler {
				uses = append(uses, term{stem: part.stem, weight: weight / float64(len(r.parts)), reach: reach})
			}
		}
		if word.last && w.lead == 0 {
			w.lead = len(w.sequence)
		}
		if position++; position == maxWords {
			break
		}
	}
	for at := range stems {
		for kind := range l.kinds.At(stems, at, false) {
			w.kinds = note(w.kinds, kind, reaches[at])
		}
	}
	w.terms = merge(uses)
	return w
}

func note(mentions []mention, what string, reach float64) []mention {
	if what == "" || mentioned(mentions, what) {
		return mentions
	}
	return append(mentions, mention{what, reach})
}

func mentioned(mentions []mention, what string) bool {
	return slices.ContainsFunc(mentions, func(m mention) bool { return m.what == what })
}

// merge makes one term of each stem's uses. The weight is the root of the sum of squares, so four uses count double.
func merge(uses []term) []term {
	slices.SortFunc(uses, func(a, b term) int { return strings.Compare(a.stem, b.stem) })
	terms := uses[:0]
	for _, use := range uses {
		if len(terms) == 0 || terms[len(terms)-1].stem != use.stem {
			terms = append(terms, use)
			continue
		}
		t := &terms[len(terms)-1]
		t.weight, t.prose, t.reach = math.Hypot(t.weight, use.weight), max(t.prose, use.prose), max(t.reach, use.reach)
	}
	return slices.Clone(terms)
}

// find returns where a stem is among the terms, or where it would be.
func (w wording) find(stem string) (int, bool) {
	return slices.BinarySearchFunc(w.terms, stem, func(t term, stem string) int { return strings.Compare(t.stem, stem) })
}

func (w wording) has(stem string) bool {
	_, ok := w.find(stem)
	return ok
}

// discounted returns w with the given stems counting for a fraction of their weight.
func (w wording) discounted(stems []string, fraction float64) wording {
	w.terms = slices.Clone(w.terms)
	for i := range w.terms {
		if t := &w.terms[i]; slices.Contains(stems, t.stem) {
			t.weight, t.prose = t.weight*fraction, t.prose*fraction
		}
	}
	return w
}

func (w wording) weight() float64 {
	sum := 0.0
	for _, t := range w.terms {
		sum += t.weight
	}
	return sum
}
