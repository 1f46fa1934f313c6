package similarity

import "slices"

// Thresholds and adjustments, on the scale of overlap. docs/figures/rewordings.md says how they were chosen.
const (
	// sameScore leans towards showing a finding twice, because a hidden defect costs more than a repeat.
	sameScore = 0.4
	nearScore = 0.2
	// sameKindBonus is for the same kind of defect in the same code. The same code alone earns nothing.
	sameKindBonus = 0.2
	// otherCodePenalty is for one file quoted in different places.
	otherCodePenalty = 0.1
	// oneKindPenalty is for the same code, when only one of the two names a kind of defect.
	oneKindPenalty = 0.05
	// otherNamesPenalty is for texts that name different identifiers.
	otherNamesPenalty = 0.1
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
	score    float64
	why      string
}

// judge rules on two findings from what they say and quote, and from nothing else.
func judge(a, b profile) ruling {
	where := relate(a.place, b.place)
	score := weigh(a, b, where)
	switch {
	case score < sameScore && where == sameCode:
		return ruling{near, score, "quotes the same code"}
	case score < nearScore:
		return ruling{different, score, ""}
	case score < sameScore:
		return ruling{near, score, "is worded somewhat alike"}
	}
	if why := reasonToDiffer(a, b, where); why != "" {
		return ruling{near, score, why}
	}
	if where == sameCode {
		return ruling{same, score, "says the same of the same code"}
	}
	return ruling{same, score, "says the same"}
}

// weigh scores how alike two findings are.
func weigh(a, b profile, where relation) float64 {
	var score float64
	if where == sameCode {
		score = weighSameCode(a, b)
	} else {
		score = overlap(a.wording, b.wording)
	}
	if len(a.wording.sequence) > 0 && slices.Equal(a.wording.sequence, b.wording.sequence) {
		return max(score, sameScore) // however short
	}
	if where == otherCode {
		score -= otherCodePenalty
	}
	return score
}

// weighSameCode discounts the words of the quoted code, which any two findings about it will share, and rewards
// opening with the same kind of defect in the same part of it.
func weighSameCode(a, b profile) float64 {
	var shared []string
	var aRefers, bRefers bool
	for _, stem := range slices.Concat(a.place.stems, b.place.stems) {
		inA, inB := a.wording.has(stem), b.wording.has(stem)
		aRefers, bRefers = aRefers || inA, bRefers || inB
		if inA && inB {
			shared = append(shared, stem)
		}
	}
	score := overlap(a.wording.discounted(shared, quotedWeight), b.wording.discounted(shared, quotedWeight))
	aKinds, bKinds := a.wording.kinds, b.wording.kinds
	switch {
	case len(aKinds) == 0 && len(bKinds) == 0:
		return score
	case len(aKinds) == 0 || len(bKinds) == 0:
		return score - oneKindPenalty
	case aKinds[0].what == bKinds[0].what && (len(shared) > 0 || !aRefers && !bRefers):
		return score + sameKindBonus
	default:
		return score
	}
}
