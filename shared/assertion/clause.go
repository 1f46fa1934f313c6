package assertion

import (
	"slices"
	"strings"
	"unicode"
)

// A scope is what an earlier word does to the words after it.
type scope int

const (
	asserted scope = iota
	denied         // "no leaks, races or crashes"
	negated        // "does not leak"
	excluded       // "a real server, not a stub"
	guarded        // "prevents a leak", "fixed the leak"
)

// How many words a negation and a guard reach over. A denial runs on through its list.
const (
	negationReach = 5
	guardReach    = 8
)

// A reader walks through one clause from left to right, and notes what it asserts.
type reader struct {
	*lexicon
	*tally
	clause   clause
	scope    scope
	since    int  // where the scope opened
	item     int  // where the latest item of a denied list began
	supposed bool // after "if" or "claims", approval is not the writer's own
}

func (r *reader) read() {
	if r.hasCommand(r.clause) {
		r.object(asksForChange)
	}
	if slices.ContainsFunc(r.clause, isOtherScript) {
		r.object(unread)
	}
	for at := 0; at < len(r.clause); {
		r.closeScope(at)
		m := r.markAt(r.clause, at)
		r.structure(m)
		r.complaint(m)
		r.assurance(m)
		at = m.to
	}
}

// closeScope ends the scope if it does not reach the word at a position.
func (r *reader) closeScope(at int) {
	word, next := r.clause[at], r.word(at+1)
	joins := word == "," || word == "and"
	switch {
	case joins && (r.scope == negated || r.scope == excluded || r.is("@subject", next) || word == "," && strings.HasSuffix(next, "ing")),
		(r.scope == negated || r.scope == excluded) && at-r.since > negationReach,
		r.scope == denied && word == "against",
		r.scope == guarded && at-r.since > guardReach,
		r.scope != asserted && word == "and" && r.markAt(r.clause, at+1).isComplaint() && strings.HasSuffix(next, "s"):
		r.scope = asserted
	case joins || word == "or":
		r.item = at + 1
	}
}

// structure follows the words that shape a clause.
func (r *reader) structure(m mark) {
	switch m.role {
	case denial:
		r.scope, r.since, r.item = denied, m.to, m.to
		if m.from == 0 && r.word(0) != "without" && !slices.ContainsFunc(r.clause, r.in("@auxiliary")) {
			r.assure(allClear, slight) // a line from a checklist: "No global state."
		}
	case negation:
		r.scope, r.since = negated, m.to
		if r.word(m.from-1) == "," {
			r.scope = excluded
		}
		if r.is("@auxiliary", r.word(m.from-1)) || r.word(m.from) == "never" {
			r.doubts++
		}
	case exclusion:
		r.scope, r.since = excluded, m.to
	case conjunction:
		r.scope = asserted
	case condition:
		r.scope, r.supposed = asserted, true
		r.doubts++
	case hearsay:
		r.supposed = true
		r.doubts++
	case contrast:
		r.scope = asserted
		r.object(reservation)
	case foreign:
		r.object(unread)
	}
}

// complaint weighs the words that speak against the code.
func (r *reader) complaint(m mark) {
	if r.isOmission(m) {
		r.object(namesProblem)
	}
	switch m.role {
	case request:
		r.object(asksForChange)
	case lapse:
		r.object(namesProblem)
	case doubt:
		if r.scope == asserted {
			r.doubts++
		}
	case fault, symptom, trouble:
		r.weighFault(m)
	}
}

// isOmission tells "no timeout" and "never validated" from "no test failures".
func (r *reader) isOmission(m mark) bool {
	if m.from-r.since > 2 || m.role == idiom && r.scope != denied {
		return false
	}
	switch word := r.word(m.to - 1); r.scope {
	case denied:
		return r.is("@safeguard", word) && !r.markAt(r.clause, r.since).isComplaint() &&
			!r.markAt(r.clause, m.to).isComplaint() && !r.is("@altered", r.word(m.to)) && r.item == r.since
	case negated:
		return r.is("@duty", word)
	}
	return false
}

func (r *reader) weighFault(m mark) {
	switch {
	case r.scope == guarded && m.role != trouble && m.from-r.since <= 2:
		r.assure(confirmation, firm)
	case r.scope == guarded:
		r.assure(confirmation, slight)
	case r.scope != asserted && !r.governs(m):
		r.doubts++
	case r.scope == denied && r.endsPlainly(m.to), r.scope == negated && m.role == fault:
		r.assure(allClear, firm)
	case r.scope == denied && r.is("@auxiliary", r.word(m.to)):
		r.doubts++
	case r.scope != asserted:
		r.assure(allClear, slight)
	case r.isRepaired(m.to), r.isHistory(m), r.is("@approvingly", r.word(m.from-1)):
	case m.role == fault:
		r.object(namesProblem)
	case m.role == symptom:
		r.doubts += conclusive
	default:
		r.doubts++
	}
}

// governs tells "does not cause a leak", which denies the fault, from "does not reject unsafe input".
func (r *reader) governs(m mark) bool {
	if r.scope != denied {
		return !slices.ContainsFunc(r.clause[r.since:m.from], func(w string) bool { return !r.is("@transparent", w) })
	}
	return m.from-r.item <= 1 || m.from-r.item <= 3 && r.endsPlainly(m.to)
}

// assurance weighs the words that speak for the code. Negated, they speak against it.
func (r *reader) assurance(m mark) {
	switch m.role {
	case idle:
		r.approve(m, nothingToReport, firm)
	case dismissal:
		if !r.supposed {
			r.dismiss()
		}
		r.assure(allClear, conclusive)
	case verdict:
		r.approve(m, allClear, conclusive)
		if slices.ContainsFunc(r.clause[m.to:min(m.to+maxGap, len(r.clause))], r.in("@proviso")) {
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
		r.shield(m)
	case guard:
		r.approve(m, confirmation, 0)
		r.shield(m)
	}
}

func (r *reader) approve(m mark, kind reason, weight int) {
	switch {
	case r.scope == negated && m.from-r.since < 3 && m.role == support:
		r.doubts += conclusive
	case r.scope == negated && m.from-r.since < 3:
		r.object(namesProblem)
	case r.scope == negated, r.scope == excluded, r.scope == denied && weight < firm:
	case r.scope == denied:
		r.doubts++
	default:
		r.assure(kind, weight)
	}
}

func (r *reader) assure(kind reason, weight int) {
	if !r.supposed {
		r.credit(kind, weight)
	}
}

func (r *reader) shield(m mark) {
	if r.scope == asserted && !r.supposed {
		r.scope, r.since = guarded, m.to
	}
}

// qualityWeight tells "the token is valid", which approves, from "a valid token", which only names.
func (r *reader) qualityWeight(m mark) int {
	before := m.from - 1
	if r.is("@adverb", r.word(before)) {
		before--
	}
	switch {
	case r.is("@copula", r.word(before)) && !r.is("@circumstance", r.word(m.to)), m.to == len(r.clause) && r.word(before) != "as",
		m.from == 0 && len(r.clause) < maxHeading:
		return firm
	case m.from == 0, r.is("@copula", r.word(before)), r.word(before) == "and", r.word(m.to) == ",":
		return slight
	}
	return 0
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

// isHistory reports whether a fault is told in the past tense, after its fix.
func (r *reader) isHistory(m mark) bool {
	before := r.clause[max(0, m.from-guardReach):m.from]
	past := strings.HasSuffix(r.clause[m.from], "ed") || slices.ContainsFunc(before, r.in("@past"))
	return r.repaired && past && !slices.ContainsFunc(before, r.in("@present"))
}

// endsPlainly tells "no errors were found" from "no errors are shown".
func (r *reader) endsPlainly(at int) bool {
	if r.is("@auxiliary", r.word(at)) {
		return r.is("@found", r.word(at+1))
	}
	return at == len(r.clause) || r.is("@found", r.word(at)) || r.is("@found", r.word(at+1)) || r.is("@link", r.word(at))
}

func (r *reader) word(at int) string {
	if at < 0 || at >= len(r.clause) {
		return ""
	}
	return r.clause[at]
}

func isOtherScript(word string) bool {
	return len(word) > 3 && strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) })
}
