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
//   - Judge weighs the sentences' tallies.
package assertion

// Judge reports whether text asserts a specific problem or asks for a specific change.
// The reason names the kind of text, and is meant for users.
func Judge(text string) (actionable bool, reason string) {
	actionable, why := english().judge(parse(text))
	return actionable, string(why)
}

func (l *lexicon) judge(sentences []sentence) (actionable bool, why reason) {
	if len(sentences) == 0 {
		return false, empty
	}
	var whole tally
	closing := l.tally(sentences[len(sentences)-1])
	for i, s := range sentences {
		t := l.tally(s)
		// "Redundant but harmless, no action needed": the writer withdraws a remark, never a request.
		withdrawn := (t.dismissed || closing.dismissed) && t.objection == reservation
		if t.objection != "" && !withdrawn {
			return true, t.objection
		}
		whole.credit(t.kind, t.heaviest)
		whole.assurances += t.assurances - t.heaviest
		whole.doubts += t.doubts
		if t.assurances == 0 && i > 0 && t.doubts > 1 {
			whole.doubts += t.doubts
		}
		// A finding leads with its claim, so an opening statement that approves of nothing is suspect.
		if i == 0 && t.assurances == 0 && len(s.clauses[0]) > maxHeading {
			whole.doubts += firm
		}
	}
	if whole.assurances < firm || whole.assurances <= whole.doubts {
		return true, notCleared
	}
	return false, whole.kind
}

// maxHeading is the most words that are taken for a heading rather than a statement.
const maxHeading = 4
