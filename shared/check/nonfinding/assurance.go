package nonfinding

import "slices"

// assurance weighs the words that speak for the code. Negated, they speak against it.
func (r *reader) assurance(m mark) {
	switch m.role {
	case idle:
		r.approve(m, nothingToReport, firm)
	case dismissal:
		if !r.hypothetical {
			r.withdraw()
			r.dismisses = true
		}
		r.assure(allClear, conclusive)
	case verdict:
		r.approve(m, allClear, conclusive)
		if slices.ContainsFunc(r.clause[m.to:min(m.to+provisoReach, len(r.clause))], r.in("@proviso")) {
			r.object(reservation)
		}
	case praise:
		r.approve(m, compliment, firm)
	case approval:
		r.approve(m, confirmation, firm)
	case quality:
		r.approve(m, confirmation, r.qualityWeight(m))
	case support:
		r.approve(m, confirmation, slight)
	case summary:
		r.approve(m, description, firm)
	case repair:
		r.approve(m, completedFix, firm)
		r.repaired = r.repaired || r.kind == completedFix
		r.openGuard(m)
	case guard:
		r.approve(m, confirmation, 0)
		r.openGuard(m)
	}
}

func (r *reader) approve(m mark, kind reason, weight int) {
	switch {
	case r.scope == negated && m.from-r.since <= nearby && m.role == support:
		r.doubts += conclusive
	case r.scope == negated && m.from-r.since <= nearby:
		r.raise(m, namesProblem)
	case r.scope == negated, r.scope == excluded, r.scope == denied && weight < firm:
	case r.scope == denied:
		r.hedges++
	case r.word(m.from-1) == "which": // "Get, which correctly locks" usually introduces a function that does not
		r.assure(kind, min(weight, slight))
	default:
		r.assure(kind, weight)
	}
}

func (r *reader) assure(kind reason, weight int) {
	if !r.hypothetical {
		r.credit(kind, weight)
	}
}

func (r *reader) openGuard(m mark) {
	if r.scope == asserted && !r.hypothetical {
		r.scope, r.since = guarded, m.to
	}
}

// qualityWeight tells "the path is safe", which approves, from "a safe path", which only names.
func (r *reader) qualityWeight(m mark) int {
	before := m.from - 1
	if r.is("@adverb", r.word(before)) {
		before--
	}
	predicate := r.is("@copula", r.word(before))
	closes := m.to == len(r.clause) && r.word(before) != "as"
	heads := m.from == 0 && len(r.clause) < maxHeading
	switch {
	case predicate && !r.is("@circumstance", r.word(m.to)), closes, heads:
		return firm
	case predicate, m.from == 0, r.word(before) == "and", r.word(m.to) == ",":
		return slight
	}
	return 0
}
