package similarity

import "slices"

// Thresholds and adjustments, in log-odds.
const (
	// sameOdds leans towards showing a finding twice: a hidden defect costs more than a repeat.
	sameOdds = 1.4
	nearOdds = -2.5
	// sameKindBonus is for the same kind of defect in the same code. The same code alone earns nothing.
	sameKindBonus = 5.0
	// otherCodePenalty is for one file quoted in different places.
	otherCodePenalty = 2.0
	// oneKindPenalty is for the same code, when only one of the two names a kind of defect.
	oneKindPenalty = 1.5
)

// quotedWeight is what a shared word counts for when it comes from code that both findings quote.
const quotedWeight = 0.3

// profile is a finding as the index keeps it.
type profile struct {
	id, key string
	wording wording
	place   place
}

// likeness is the ruling on a pair.
type likeness int

const (
	different likeness = iota
	near
	same
)

type ruling struct {
	likeness likeness
	odds     float64
	why      string
}

// judge rules on two findings from what they say and quote, and from nothing else.
func judge(a, b profile, coefficients signals) ruling {
	where := relate(a.place, b.place)
	odds := weigh(a, b, where, coefficients)
	switch {
	case odds < sameOdds && where == sameCode:
		return ruling{near, odds, "quotes the same code"}
	case odds < nearOdds:
		return ruling{different, odds, ""}
	case odds < sameOdds:
		return ruling{near, odds, "is worded somewhat alike"}
	}
	if why := doubt(a, b, where); why != "" {
		return ruling{near, odds, why}
	}
	if where == sameCode {
		return ruling{same, odds, "says the same of the same code"}
	}
	return ruling{same, odds, "says the same"}
}

// weigh returns the log-odds that two findings are the same.
func weigh(a, b profile, where relation, coefficients signals) float64 {
	var odds float64
	if where == sameCode {
		odds = weighSameCode(a, b, coefficients)
	} else {
		odds = compare(a.wording, b.wording).odds(coefficients)
	}
	if len(a.wording.sequence) > 0 && slices.Equal(a.wording.sequence, b.wording.sequence) {
		return max(odds, sameOdds) // however short
	}
	if where == otherCode {
		odds -= otherCodePenalty
	}
	return odds
}

// weighSameCode discounts the words of the quoted code, which any two findings about it will share, and rewards
// opening with the same kind of defect in the same part of it.
func weighSameCode(a, b profile, coefficients signals) float64 {
	var shared []string
	var aRefers, bRefers bool
	for _, stem := range slices.Concat(a.place.stems, b.place.stems) {
		inA, inB := a.wording.has(stem), b.wording.has(stem)
		aRefers, bRefers = aRefers || inA, bRefers || inB
		if inA && inB {
			shared = append(shared, stem)
		}
	}
	odds := compare(a.wording.muted(shared, quotedWeight), b.wording.muted(shared, quotedWeight)).odds(coefficients)
	aKinds, bKinds := a.wording.kinds, b.wording.kinds
	switch {
	case len(aKinds) == 0 && len(bKinds) == 0:
		return odds
	case len(aKinds) == 0 || len(bKinds) == 0:
		return odds - oneKindPenalty
	case aKinds[0].what == bKinds[0].what && (len(shared) > 0 || !aRefers && !bRefers):
		return odds + sameKindBonus
	default:
		return odds
	}
}
