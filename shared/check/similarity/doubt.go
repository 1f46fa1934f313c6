package similarity

import "slices"

// longestSwap is how many words of a sentence may be exchanged before it counts as reworded.
const longestSwap = 2

// reasonToDiffer says why two findings may differ although their texts score as the same, or is empty.
func reasonToDiffer(a, b profile, where relation) string {
	switch {
	case where == elsewhere:
		return "says the same of other code"
	case where == otherCode && opensWithOwnCode(a, b) && opensWithOwnCode(b, a):
		return "is worded alike but names other code"
	case swapped(a.wording, b.wording, where):
		return "is worded alike but for a word that may matter"
	case otherKind(a.wording.kinds, b.wording.kinds, where):
		return "is worded alike but names another kind of defect"
	default:
		return ""
	}
}

// opensWithOwnCode reports whether a opens by naming something in its quote that b neither quotes nor opens with,
// as "Close error ignored" does beside "The error from Write is dropped".
func opensWithOwnCode(a, b profile) bool {
	return slices.ContainsFunc(a.wording.opening(), func(stem string) bool {
		return slices.Contains(a.place.stems, stem) && !slices.Contains(b.place.stems, stem) && !slices.Contains(b.wording.opening(), stem)
	})
}

// opening is the stems of the title or first sentence.
func (w wording) opening() []string { return w.sequence[:w.lead] }

// swapped reports whether b opens as a does but for a word, as in "the email is not validated" and "the phone is
// not validated". Nearly all is shared, but the little that differs is the point. The swap is ignored if each
// text has the other's word further on, unless they quote different code.
func swapped(a, b wording, where relation) bool {
	frameA, ownA := partition(a.opening(), b.opening())
	frameB, ownB := partition(b.opening(), a.opening())
	if len(ownA) == 0 || len(ownB) == 0 || max(len(ownA), len(ownB)) > min(longestSwap, len(frameA)) || !slices.Equal(frameA, frameB) {
		return false
	}
	return where == otherCode || !slices.ContainsFunc(ownA, b.has) || !slices.ContainsFunc(ownB, a.has)
}

// partition splits stems into those that are among others and those that are not, in order.
func partition(stems, others []string) (shared, own []string) {
	for _, stem := range stems {
		if slices.Contains(others, stem) {
			shared = append(shared, stem)
		} else {
			own = append(own, stem)
		}
	}
	return shared, own
}

// otherKind reports whether two findings name different kinds of defect. In one place, where one finding
// may touch on the other's subject in passing, each must name the kind that the other opens with.
func otherKind(a, b []mention, where relation) bool {
	switch {
	case len(a) == 0 || len(b) == 0:
		return false
	case where != unknown:
		return !mentioned(a, b[0].what) || !mentioned(b, a[0].what)
	default:
		return within(a, b) == 0
	}
}
