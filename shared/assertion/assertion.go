// Package assertion decides, from a review text alone, whether it leaves anything to act on.
//
// Losing a real finding is the worse mistake, so a text is dropped only on positive evidence:
// it objects to nothing, and its assurances outweigh its doubts. What the grammar does not
// understand, such as a bare description of behaviour or another language, is kept.
//
// A text passes through four steps, each linear in its length:
//
//   - text.go masks code and quotations, and cuts the rest into sentences and clauses.
//   - lexicon.go gives each phrase a role, from the lists in words/.
//   - clause.go reads the roles in order and tracks negation, by which complaint.go and assurance.go
//     score them: "leaks" objects, "never leaks" assures, "never closed" objects.
//   - Judge weighs the tally.
package assertion

import "slices"

// Judge reports whether text asserts a specific problem or asks for a specific change.
// The reason names the kind of text, and is meant for users.
func Judge(text string) (actionable bool, reason string) {
	sentences := parse(text)
	if len(sentences) == 0 {
		return false, string(empty)
	}
	t := english().weigh(sentences)
	switch {
	case t.objection != "":
		return true, string(t.objection)
	case t.assurances <= t.doubts, t.heaviest < firm && t.assurances < conclusive:
		return true, string(notCleared)
	}
	return false, string(t.kind)
}

// maxHeading is the most words that are taken for a heading rather than a statement.
const maxHeading = 4

// weigh tallies a text. A statement that approves of nothing may be a finding in plain words, so it casts doubt too.
func (l *lexicon) weigh(sentences []sentence) tally {
	var t tally
	unexplained := false
	for i, s := range sentences {
		before := t
		l.readSentence(s, &t)
		gained, isStatement := t.assurances-before.assurances, len(s.clauses[0]) > maxHeading
		unexplained = unexplained || gained == 0 && isStatement
		switch {
		case gained < firm && i == 0 && isStatement:
			t.doubts += firm - gained // a finding opens with its claim
		case gained >= firm && t.doubts > before.doubts:
			t.doubts-- // approval has to name what it rules out
		}
	}
	// Such a statement is mostly the point after a lone kind word, or in prose that cites no code.
	// Elsewhere it is mostly supporting detail.
	loneWord := len(sentences) == 2 && t.assurances == t.heaviest
	if unexplained && (loneWord || !slices.ContainsFunc(sentences, sentence.citesCode)) {
		t.doubts += conclusive
	}
	return t
}

func (l *lexicon) readSentence(s sentence, t *tally) {
	if l.isVague(s) {
		t.credit(vagueAdvice, firm)
		return
	}
	if s.question || l.isQuestion(s.clauses[0]) {
		t.object(asksQuestion)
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
