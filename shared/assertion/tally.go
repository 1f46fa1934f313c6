package assertion

import "slices"

// A reason is a decision in the words that users read.
type reason string

const (
	asksForChange reason = "asks for a change"
	asksQuestion  reason = "raises a question"
	namesProblem  reason = "asserts a problem"
	reservation   reason = "has a reservation"
	unread        reason = "is not all in English, so it was not judged"
	notCleared    reason = "may describe a problem"

	empty           reason = "empty: it says nothing"
	nothingToReport reason = "no-op message: it says there is nothing to report"
	allClear        reason = "all-clear: it says that nothing is wrong"
	confirmation    reason = "all-clear: it confirms that the code works"
	compliment      reason = "praise: it asks for no change"
	completedFix    reason = "completed fix: the work is already done"
	description     reason = "description: it says what changed and names no problem"
	vagueAdvice     reason = "vague advice: it names no specific problem or change"
)

// How much an assurance counts. A doubt counts as much as a slight one.
const (
	slight     = 1 // "matches", "unchanged"
	firm       = 2 // "is correct", "was fixed"
	conclusive = 3 // "no issues found"
)

// A tally is what a text has asserted so far.
type tally struct {
	objection  reason // the gravest; one is enough to keep the text
	kind       reason // of the weightiest assurance
	heaviest   int
	assurances int
	doubts     int
	repaired   bool // a fix was reported, so a fault in the past tense is its history
}

func (t *tally) object(why reason) {
	gravity := []reason{reservation, namesProblem, unread, asksQuestion, asksForChange}
	if slices.Index(gravity, why) > slices.Index(gravity, t.objection) {
		t.objection = why
	}
}

func (t *tally) credit(kind reason, weight int) {
	t.assurances += weight
	if weight > t.heaviest {
		t.kind, t.heaviest = kind, weight
	}
}

// dismiss follows "no action needed", with which a writer withdraws earlier remarks, but no request.
func (t *tally) dismiss() {
	if t.objection == namesProblem || t.objection == reservation {
		t.objection = ""
	}
	t.doubts = 0
}
