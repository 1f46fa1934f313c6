// Package nonfinding decides, from a review text alone, whether it leaves anything to act on.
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
//   - clues.go lists the tallies and the words, and weigh.go adds up their weights, which evals/nonfindings fits.
package nonfinding

import (
	"cmp"
	"slices"
)

// Judge reports whether text asserts a specific problem or asks for a specific change.
// The reason names the kind of text, and is meant for users.
func Judge(text string) (actionable bool, reason string) {
	sentences := parse(text)
	if len(sentences) == 0 {
		return false, string(empty)
	}
	tallies := english().read(sentences)
	switch all := sum(tallies); {
	case all.objection != "":
		return true, string(all.objection)
	case all.isOpen() && (onlyAssure(tallies) || isCleared(tallies)):
		return false, string(all.kind)
	default:
		return true, string(cmp.Or(all.remark, notCleared))
	}
}

// read tallies each sentence that has a bearing.
func (l *lexicon) read(sentences []sentence) (tallies []tally) {
	withdrawn := 0
	for _, s := range sentences {
		t := tally{sentence: s, repaired: len(tallies) > 0 && tallies[len(tallies)-1].repaired}
		l.readSentence(s, &t)
		t.settle()
		moot := withdrawn > 0 && t.remark == asksForChange && t.objection == "" // "No change needed. If it grows, split the file."
		if moot || !s.question && slices.Equal(s.words(), []string{codeWord}) {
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
