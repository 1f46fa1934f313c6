// Package assertion decides, from a review text alone, whether it leaves anything to act on.
//
// Losing a real finding is the worse mistake, so a text is dropped only on positive evidence:
// it makes no outright objection, and its assurances outweigh its doubts. What the grammar does not
// understand, such as a bare description of behaviour or another language, is kept.
//
// A text passes through four steps, each linear in its length:
//
//   - text.go masks code and quotations, and cuts the rest into sentences and clauses.
//   - lexicon.go gives each phrase a role, from the lists in words/.
//   - clause.go reads the roles in order and tracks negation, by which complaint.go and assurance.go
//     score them: "leaks" objects, "never leaks" assures, "never closed" objects.
//   - weigh.go adds up the tallies of the sentences.
package assertion

import "cmp"

// Judge reports whether text asserts a specific problem or asks for a specific change.
// The reason names the kind of text, and is meant for users.
func Judge(text string) (actionable bool, reason string) {
	return english().judge(text)
}

func (l *lexicon) judge(text string) (actionable bool, reason string) {
	sentences := parse(text)
	if len(sentences) == 0 {
		return false, string(empty)
	}
	tallies := l.read(sentences)
	switch all := sum(tallies); {
	case all.objection != "":
		return true, string(all.objection)
	case isCleared(tallies):
		return false, string(all.kind)
	default:
		return true, string(cmp.Or(all.remark, notCleared))
	}
}

// read tallies each sentence.
func (l *lexicon) read(sentences []sentence) []tally {
	tallies := make([]tally, len(sentences))
	withdrawn := 0
	for i, s := range sentences {
		t := &tallies[i]
		t.sentence, t.repaired = s, i > 0 && tallies[i-1].repaired
		l.readSentence(s, t)
		t.settle()
		if withdrawn > 0 && t.remark == asksForChange { // "No change needed. If it grows, split the file."
			t.remark = ""
		}
		for ; t.dismisses && withdrawn < i; withdrawn++ {
			tallies[withdrawn].withdraw()
		}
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
