// Package nonfinding decides, from a review text alone, whether it leaves anything to act on.
//
// Losing a real finding is the worse mistake, so a text is an all-clear only if it says so plainly. What the rules
// do not understand, such as a bare description of behaviour or another language, counts as a finding.
//
// A text passes through four steps, each linear in its length:
//
//   - text.go masks code and quotations, and cuts the rest into sentences and clauses.
//   - lexicon.go gives each phrase a role, from the lists in words/.
//   - clause.go reads the roles in order and tracks negation, so that complaint.go and assurance.go can tell
//     "leaks" and "never closed" from "never leaks".
//   - tally.go adds up each sentence, and Judge adds up the text.
package nonfinding

import (
	"cmp"
	"slices"
)

// Class is what a text is taken for.
type Class int

const (
	// Finding objects to something, or approves of nothing.
	Finding Class = iota
	// Doubtful approves, but also says things that may be a defect. Only a model or a person can tell.
	Doubtful
	// Plain clearly leaves nothing to act on: an all-clear, praise, a completed fix or vague advice.
	Plain
)

// Judge classifies a text. The reason is meant for users.
func Judge(text string) (class Class, why string) {
	sentences := parse(text)
	if len(sentences) == 0 {
		return Plain, string(empty)
	}
	tallies := english().read(sentences)
	var all tally
	balance := 0
	for _, t := range tallies {
		all.object(t.objection)
		all.mention(t.remark)
		if t.strongest > all.strongest {
			all.kind, all.strongest = t.kind, t.strongest
		}
		balance += t.balance()
	}
	switch {
	case all.objection != "":
		return Finding, string(all.objection)
	case all.strongest < firm:
		return Finding, string(cmp.Or(all.remark, notCleared))
	case balance <= 0 || tallies[len(tallies)-1].isNeutral(): // a review often makes its point last
		return Doubtful, string(cmp.Or(all.remark, notCleared))
	}
	return Plain, string(all.kind)
}

// read tallies each sentence, except those that are only code and advice that follows "no change needed".
func (l *lexicon) read(sentences []sentence) (tallies []tally) {
	withdrawn := 0
	for _, s := range sentences {
		t := tally{sentence: s, repaired: len(tallies) > 0 && tallies[len(tallies)-1].repaired}
		l.readSentence(s, &t)
		t.finish()
		optional := withdrawn > 0 && t.remark == asksForChange && t.objection == "" // "No change needed. If it grows, split the file."
		if optional || !s.question && slices.Equal(s.words(), []string{codeWord}) {
			continue
		}
		for ; t.dismisses && withdrawn < len(tallies); withdrawn++ {
			tallies[withdrawn].withdraw()
		}
		tallies = append(tallies, t)
	}
	return tallies
}

func (l *lexicon) readSentence(s sentence, t *tally) {
	if l.isVague(s) {
		t.credit(vagueAdvice, firm)
		return
	}
	if s.question || l.isQuestion(s.clauses[0]) {
		t.object(asksQuestion)
	}
	for _, c := range s.asides {
		r := reader{lexicon: l, tally: t, clause: c, aside: true}
		r.read()
	}
	for i, c := range s.clauses {
		if i+1 < len(s.clauses) && len(c) <= maxHeading && l.isAnswer(s.clauses[i+1]) {
			t.credit(allClear, firm)
			continue
		}
		r := reader{lexicon: l, tally: t, clause: c}
		r.read()
	}
}

// isAnswer reports whether a clause clears the heading before it, as in "Dead code: none found".
func (l *lexicon) isAnswer(c clause) bool {
	return l.is("@answer", c[0]) && (len(c) == 1 || len(c) == 2 && l.is("@found", c[1]))
}
