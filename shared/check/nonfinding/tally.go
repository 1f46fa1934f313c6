package nonfinding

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

// How strong an assurance is.
const (
	slight     = 1 // "matches", "unchanged"
	firm       = 2 // "is correct", "was fixed"
	conclusive = 3 // "no issues found"
)

// A tally is what one sentence asserts.
type tally struct {
	sentence
	verdicts, approvals, supports         int // assurances: conclusive, firm and slight
	hedges, negations, troubles, symptoms int // doubts: "may", "is not", "error" and "race"

	objection reason // the gravest that is made outright; one is enough to keep the text
	remark    reason // the gravest that is made in passing
	kind      reason // of the weightiest assurance
	heaviest  int
	repaired  bool // a fix was reported, here or earlier, so a fault in the past tense is its history
	dismisses bool // "no action needed"
}

func graver(a, b reason) reason {
	gravity := []reason{reservation, namesProblem, unread, asksQuestion, asksForChange}
	if slices.Index(gravity, b) > slices.Index(gravity, a) {
		return b
	}
	return a
}

func (t *tally) object(why reason) { t.objection = graver(t.objection, why) }

// isOpen reports whether a text may be dropped at all: it assures of something, and objects to nothing outright.
func (t tally) isOpen() bool { return t.objection == "" && (t.heaviest >= firm || t.supports > 1) }

func (t tally) isDoubtful() bool {
	return t.objection != "" || t.remark != "" || t.negations+t.troubles+t.symptoms > 0
}

// mention notes an objection that may be none, such as a fault named in a subordinate clause.
func (t *tally) mention(why reason) { t.remark = graver(t.remark, why) }

func (t *tally) credit(kind reason, weight int) {
	switch weight {
	case conclusive:
		t.verdicts++
	case firm:
		t.approvals++
	case slight:
		t.supports++
	}
	if weight >= firm && t.objection == reservation { // "odd but harmless"
		t.objection = ""
		t.mention(reservation)
	}
	if weight > t.heaviest {
		t.kind, t.heaviest = kind, weight
	}
}

// settle applies what only a whole sentence shows.
func (t *tally) settle() {
	if t.remark == namesProblem && t.kind == completedFix { // the account of what was fixed
		t.remark = ""
	}
	if t.objection == namesProblem && t.heaviest >= firm && t.kind != nothingToReport { // approval has to name what it rules out
		t.objection = ""
		t.mention(namesProblem)
	}
}

// withdraw takes back the problems and doubts, but no request or question.
func (t *tally) withdraw() {
	if t.objection == namesProblem || t.objection == reservation {
		t.objection = ""
	}
	t.remark, t.hedges, t.negations, t.troubles, t.symptoms = "", 0, 0, 0, 0
}

// sum tallies a whole text.
func sum(sentences []tally) (all tally) {
	for _, t := range sentences {
		all.object(t.objection)
		all.mention(t.remark)
		if t.heaviest > all.heaviest {
			all.kind, all.heaviest = t.kind, t.heaviest
		}
		all.verdicts += t.verdicts
		all.approvals += t.approvals
		all.supports += t.supports
		all.hedges += t.hedges
		all.negations += t.negations
		all.troubles += t.troubles
		all.symptoms += t.symptoms
	}
	return all
}
