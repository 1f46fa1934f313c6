package similarity

import (
	"iter"
	"slices"
)

// shortlistSize is how many known findings are judged in full.
const shortlistSize = 32

// A feature is something that two findings may share: a stem, a file or quoted code.
type feature struct{ stem, file, code string }

// posting says that a known finding has a feature.
type posting struct {
	known int32
	share float32 // of that finding's weight
	reach float32
}

// postings is the inverted index.
type postings map[feature][]posting

func (ps postings) add(known int, p profile) {
	for c, entry := range features(p) {
		entry.known = int32(known)
		if list := ps[c]; len(list) == 0 || list[len(list)-1].known != entry.known {
			ps[c] = append(list, entry)
		}
	}
}

// features weighs a finding's quoted code as a quarter of its text, and its files as a tenth.
func features(p profile) iter.Seq2[feature, posting] {
	return func(yield func(feature, posting) bool) {
		total := max(p.wording.weight(), leastWeight)
		for _, t := range p.wording.terms {
			if !yield(feature{stem: t.stem}, posting{share: float32(t.weight / total), reach: float32(t.reach)}) {
				return
			}
		}
		code := slices.Concat(p.place.quotes, p.place.lines)
		for _, c := range code {
			if !yield(feature{code: c}, posting{share: 0.25 / float32(len(code)), reach: 1}) {
				return
			}
		}
		for _, file := range p.place.files {
			if !yield(feature{file: file}, posting{share: 0.1 / float32(len(p.place.files)), reach: 1}) {
				return
			}
		}
	}
}

// shortlist returns the known findings that share most with p, leaving out those that a key tells apart from it.
func (ps postings) shortlist(p profile, known []profile) []int {
	shares := make([]float32, len(known))
	for c, own := range features(p) {
		for _, other := range ps[c] {
			shares[other.known] += own.share*other.reach + other.share*own.reach
		}
	}
	top := make([]int, 0, shortlistSize+1)
	floor := float32(0)
	for i, shared := range shares {
		if shared <= floor || p.key != "" && known[i].key != "" {
			continue
		}
		at := len(top)
		for at > 0 && shares[top[at-1]] < shared {
			at--
		}
		if top = slices.Insert(top, at, i); len(top) >= shortlistSize {
			top = top[:shortlistSize]
			floor = shares[top[shortlistSize-1]]
		}
	}
	return top
}
