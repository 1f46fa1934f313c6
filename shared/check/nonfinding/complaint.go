package nonfinding

import (
	"slices"
	"strings"
)

// complaint weighs the words that speak against the code.
func (r *reader) complaint(m mark) {
	switch {
	case !r.isOmission(m):
	case r.denials > 1: // "no shell, no network, no locks"
		r.mention(namesProblem)
	default:
		r.raise(m, namesProblem)
	}
	switch m.role {
	case request:
		r.object(asksForChange)
	case obligation:
		if r.scope == denied { // "no lock is needed"
			r.mention(asksForChange)
		} else {
			r.raise(m, asksForChange)
		}
	case lapse:
		r.raise(m, namesProblem)
	case doubt:
		if r.scope == asserted {
			r.hedges++
		}
	case fault, symptom, trouble:
		r.weighFault(m)
	}
}

// raise records an objection in a main clause, and only a remark elsewhere. Approving texts also name faults
// in brackets, in subordinate clauses and in the past tense, to say what does not happen.
func (r *reader) raise(m mark, why reason) {
	if r.aside || r.subordinate || why == namesProblem && r.isPast(m) {
		r.mention(why)
	} else {
		r.object(why)
	}
}

// isOmission tells "no timeout" and "never validated" from "no test failures".
func (r *reader) isOmission(m mark) bool {
	if m.from-r.since > nearby || m.role == idiom && r.scope != denied {
		return false
	}
	switch word := r.word(m.to - 1); r.scope {
	case denied:
		return r.is("@safeguard", word) && !r.markAt(r.clause, r.since).isComplaint() &&
			!r.markAt(r.clause, m.to).isComplaint() && !r.is("@altered", r.word(m.to)) && r.item == r.since
	case negated:
		return r.is("@duty", word) && !r.markAt(r.clause, r.since).isComplaint()
	}
	return false
}

func (r *reader) weighFault(m mark) {
	switch {
	case r.scope != asserted:
		r.weighAbsentFault(m)
	case r.isCalledHarmless(m.to):
		r.assure(confirmation, firm)
	case r.isRepaired(m.to), r.isHistory(m), r.is("@approvingly", r.word(m.from-1)):
		// Mentioned, but not held against the code.
	case m.role == fault:
		r.raise(m, namesProblem)
	case m.role == symptom:
		r.doubts += conclusive
	default:
		r.doubts++
	}
}

// weighAbsentFault scores a fault that is denied, negated or guarded against.
func (r *reader) weighAbsentFault(m mark) {
	switch {
	case r.is("@defence", r.word(m.to)): // "no overflow check"
		r.raise(m, namesProblem)
	case r.scope == guarded && m.role != trouble && m.from-r.since <= nearby: // "prevents a deadlock"
		r.assure(confirmation, firm)
	case r.scope == guarded:
		r.assure(confirmation, slight)
	case !r.governs(m):
		r.doubts++
	case r.scope == negated && m.role != trouble: // "does not leak"
		r.doubts = max(0, r.doubts-1)
		r.assure(allClear, firm)
	case r.scope == denied && r.endsPlainly(m.to), // "no leaks found"
		r.word(0) == "no" && m.from == 1 && m.role == fault: // "No unused imports"
		r.assure(allClear, firm)
	case r.scope == denied && r.is("@auxiliary", r.word(m.to)): // "no errors are kept"
		r.doubts++
	default:
		r.assure(allClear, slight)
	}
}

// governs tells "does not cause a leak", which denies the fault, from "does not reject unsafe input".
func (r *reader) governs(m mark) bool {
	if r.scope != denied || r.word(r.since-1) == "without" {
		return !slices.ContainsFunc(r.clause[r.since:m.from], func(w string) bool { return !r.is("@transparent", w) })
	}
	return m.from-r.item <= 1 || m.from-r.item <= 3 && r.endsPlainly(m.to)
}

// isRepaired reports whether the fault that ends at a position is the subject of "is fixed" or the like.
func (r *reader) isRepaired(at int) bool {
	for end := min(at+guardReach, len(r.clause)); at < end; at++ {
		switch m := r.markAt(r.clause, at); m.role {
		case repair:
			return r.is("@auxiliary", r.clause[at]) || m.to == len(r.clause)
		case negation, contrast, condition, conjunction:
			return false
		}
	}
	return false
}

// isCalledHarmless reports whether the fault that ends at a position goes on "is prevented" or the like.
func (r *reader) isCalledHarmless(at int) bool {
	if !r.is("@be", r.word(at)) {
		return false
	}
	return r.is("@defused", r.word(at+1)) || r.is("@adverb", r.word(at+1)) && r.is("@defused", r.word(at+2))
}

// isHistory reports whether a fault is told in the past tense, after its fix.
func (r *reader) isHistory(m mark) bool {
	before := r.clause[max(0, m.from-guardReach):m.from]
	return r.isPast(m) && (r.repaired || slices.Contains(before, "previously"))
}

func (r *reader) isPast(m mark) bool {
	before := r.clause[max(0, m.from-guardReach):m.to]
	past := strings.HasSuffix(r.clause[m.from], "ed") || slices.ContainsFunc(before, r.in("@past"))
	return past && !slices.ContainsFunc(before, r.in("@present"))
}

// endsPlainly tells "no errors were found" from "no errors are shown".
func (r *reader) endsPlainly(at int) bool {
	if r.is("@auxiliary", r.word(at)) {
		return r.is("@found", r.word(at+1))
	}
	return at == len(r.clause) || r.is("@found", r.word(at)) || r.is("@found", r.word(at+1)) || r.is("@link", r.word(at))
}
