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
//   - clause.go reads the roles in order: "leaks" objects, "never leaks" assures, "never closed" objects.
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
	case t.assurances < firm || t.assurances <= t.doubts:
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
		unexplained = l.readSentence(s, &t) || unexplained
		switch gained := t.assurances - before.assurances; {
		case gained == 0 && i == 0 && len(s.clauses[0]) > maxHeading:
			t.doubts += firm // a finding opens with its claim
		case gained >= firm && t.doubts > before.doubts:
			t.doubts-- // approval has to name what it rules out
		}
	}
	// Beside cited code such statements are mostly supporting detail. In plain prose they are mostly the point.
	if unexplained && !slices.ContainsFunc(sentences, sentence.citesCode) {
		t.doubts += conclusive
	}
	return t
}

// readSentence adds a sentence to the tally, and reports whether a statement in it approves of nothing.
func (l *lexicon) readSentence(s sentence, t *tally) (unexplained bool) {
	if l.isVague(s) {
		t.credit(vagueAdvice, firm)
		return false
	}
	if s.question || l.isQuestion(s.clauses[0]) {
		t.object(asksQuestion)
	}
	for _, c := range s.clauses {
		before := t.assurances
		r := reader{lexicon: l, tally: t, clause: c}
		r.read()
		if t.assurances == before && len(c) > maxHeading {
			unexplained = true
		}
	}
	return unexplained
}
