package nonfinding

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

// How many words each kind of phrase applies to. A denial applies to the whole of its list.
const (
	negationReach = 5
	guardReach    = 8
	provisoReach  = 4 // "LGTM to me once it is rebased"
	nearby        = 2 // within this many, the word is surely the one meant
)

// A reader walks through one clause from left to right, and notes what it asserts.
type reader struct {
	*lexicon
	*tally
	clause       clause
	scope        scope
	since        int  // where the scope opened
	item         int  // where the latest item of a denied list began
	hypothetical bool // after "if" or "claims", approval is not the writer's own
	denials      int

	aside       bool // the clause is in brackets
	subordinate bool // after "which", "if" or "would"
}

func (r *reader) read() {
	switch {
	case !r.hasCommand(r.clause):
	case r.aside || !slices.ContainsFunc(r.clause[:min(len(r.clause), 3)], r.in("@command")): // it may be a noun, or a step that was taken
		r.mention(asksForChange)
	default:
		r.object(asksForChange)
	}
	if slices.ContainsFunc(r.clause, isOtherScript) {
		r.object(unread)
	}
	for at := 0; at < len(r.clause); {
		if r.scope != asserted && !r.reaches(at) {
			r.scope = asserted
		}
		if word := r.clause[at]; word == "," || word == "and" || word == "or" {
			r.item = at + 1
		}
		m := r.markAt(r.clause, at)
		r.structure(m)
		r.complaint(m)
		r.assurance(m)
		r.subordinate = r.subordinate || r.is("@subordinator", r.clause[at])
		at = m.to
	}
}

// reaches reports whether the open scope goes on to the word at a position.
func (r *reader) reaches(at int) bool {
	word, next := r.clause[at], r.word(at+1)
	joins := word == "," || word == "and"
	switch {
	case joins && r.is("@subject", next), // "no blockers, the cache leaks"
		word == "," && (next == codeWord || strings.HasSuffix(next, "ing")),                     // "no lock, corrupting it"
		word == "and" && strings.HasSuffix(next, "s") && r.markAt(r.clause, at+1).isComplaint(): // "catches it and crashes"
		return false
	case r.scope == denied:
		return word != "against" && (word != "the" || at == r.since)
	case r.scope == guarded:
		return at-r.since <= guardReach
	}
	return !joins && at-r.since <= negationReach
}

// structure follows the words that shape a clause.
func (r *reader) structure(m mark) {
	switch m.role {
	case denial:
		r.scope, r.since, r.item = denied, m.to, m.to
		r.denials++
		if r.word(m.from) != "without" && (r.denials > 1 || m.from == 0 && r.isVerbless()) {
			r.assure(allClear, slight) // from a checklist: "No global state", "no shell, no network"
		}
	case negation:
		r.scope, r.since = negated, m.to
		if r.word(m.from-1) == "," {
			r.scope = excluded
		}
		if r.is("@auxiliary", r.word(m.from-1)) {
			r.doubts++
		}
	case exclusion:
		r.scope, r.since = excluded, m.to
	case conjunction:
		r.scope = asserted
		r.hypothetical = r.hypothetical && r.word(m.from-1) != ","
	case condition:
		r.scope, r.hypothetical = asserted, true
		r.hedges++
	case hearsay:
		r.hypothetical = true
		r.hedges++
	case contrast:
		r.scope, r.subordinate = asserted, false
		r.raise(m, reservation)
	case foreign:
		r.object(unread)
	}
}

func (r *reader) isVerbless() bool { return !slices.ContainsFunc(r.clause, r.in("@auxiliary")) }

func (r *reader) word(at int) string {
	if at < 0 || at >= len(r.clause) {
		return ""
	}
	return r.clause[at]
}

func isOtherScript(word string) bool {
	return len(word) > 3 && strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) })
}
