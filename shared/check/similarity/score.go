package similarity

import (
	"math"
	"strings"
)

// The signals taken from a pair of texts. Each runs from 0 to 1, and is the same either way round.
const (
	bias         = iota // always 1
	mostCovered         // the share of one text found in the other, for the text where it is larger
	leastCovered        // the same for the other text
	proseCovered        // mostCovered, leaving identifiers out
	otherNames          // both name identifiers, and not the same ones
	otherKinds          // both name a kind of defect, and not the same one
	sameKinds           // how far the kinds of defect they name are the same
	signalCount
)

type signals [signalCount]float64

// coefficients are a logistic regression's. BenchmarkRewordings fits and prints them.
func coefficients() signals {
	return signals{
		bias: -7.4, mostCovered: 10.8, leastCovered: 6.0, proseCovered: 5.4,
		otherNames: -2.2, otherKinds: -1.0, sameKinds: 1.0,
	}
}

const (
	// A text is taken to weigh at least this, so that a few words cannot match all that contains them.
	leastWeight = 4
	// A stem of at least shortestPrefix letters earns prefixCredit from one that it begins, or that begins it.
	shortestPrefix = 4
	prefixCredit   = 0.7
)

func compare(a, b wording) signals {
	allA, proseA := covered(a, b)
	allB, proseB := covered(b, a)
	return signals{
		bias:         1,
		mostCovered:  max(allA, allB),
		leastCovered: min(allA, allB),
		proseCovered: max(proseA, proseB),
		otherNames:   conflict(a.names, b.names),
		otherKinds:   conflict(a.kinds, b.kinds),
		sameKinds:    math.Sqrt(within(a.kinds, b.kinds) * within(b.kinds, a.kinds)),
	}
}

// odds returns the log-odds that the two texts say the same.
func (s signals) odds(coefficients signals) float64 {
	sum := 0.0
	for i, c := range coefficients {
		sum += c * s[i]
	}
	return sum
}

func logistic(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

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
