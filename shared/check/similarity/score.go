package similarity

import (
	"strings"
)

const (
	// A text is taken to weigh at least this, so that a few words cannot match all that contains them.
	leastWeight = 4
	// A stem of at least shortestPrefix letters earns prefixCredit from one that it begins, or that begins it.
	shortestPrefix = 4
	prefixCredit   = 0.7
)

// overlap scores two texts up to 1, the same either way round. It is a mean of the shares of each text that are
// found in the other. The larger share counts double, because one finding often adds detail to the other.
func overlap(a, b wording) float64 {
	allA, proseA := covered(a, b)
	allB, proseB := covered(b, a)
	mean := (2*max(allA, allB) + min(allA, allB) + max(proseA, proseB)) / 4
	return mean - otherNamesPenalty*conflict(a.names, b.names)
}

// covered returns the share of w, and of its prose, that is found in other.
func covered(w, other wording) (all, prose float64) {
	var allWeight, proseWeight float64
	for _, t := range w.terms {
		credit := other.credit(t.stem)
		all, allWeight = all+credit*t.weight, allWeight+t.weight
		prose, proseWeight = prose+credit*t.prose, proseWeight+t.prose
	}
	return all / max(allWeight, leastWeight), prose / max(proseWeight, leastWeight)
}

// credit says how well w answers a stem. A stem that shares a prefix with it sorts next to it.
func (w wording) credit(stem string) float64 {
	i, found := w.find(stem)
	if found {
		return w.terms[i].reach
	}
	best := 0.0
	for _, t := range w.terms[max(0, i-1):min(len(w.terms), i+1)] {
		if n := min(len(stem), len(t.stem)); n >= shortestPrefix && strings.HasPrefix(stem, t.stem[:n]) {
			best = max(best, prefixCredit*t.reach)
		}
	}
	return best
}

// conflict is 0 when either list is empty or within the other, and nears 1 when they open with different things.
func conflict(a, b []mention) float64 {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	return min(a[0].reach, b[0].reach) * (1 - max(within(a, b), within(b, a)))
}

// within returns the share of these that is among those.
func within(these, those []mention) float64 {
	var shared, all float64
	for _, m := range these {
		all += m.reach
		if mentioned(those, m.what) {
			shared += m.reach
		}
	}
	if all == 0 {
		return 0
	}
	return shared / all
}
