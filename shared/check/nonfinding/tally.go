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

// How much a phrase counts for or against the code.
const (
	slight     = 1 // "matches", "unchanged"; against: "may", "is not", "error"
	firm       = 2 // "is correct", "was fixed"
	conclusive = 3 // "no issues found"; against: "race", "attacker"
)

// A tally is what one sentence asserts.
type tally struct {
	sentence
	assurances int // the sum of their weights
	doubts     int // the same for negations and words of trouble
	hedges     int // "may", "if", "only"

	objection reason // the most serious that is made outright; one makes the text a finding
	remark    reason // the most serious that is made in passing
	kind      reason // of the strongest assurance
	strongest int
	repaired  bool // a fix was reported, here or earlier, so a fault in the past tense is the one that was fixed
	dismisses bool // "no action needed"
}

// balance is the weight of what the sentence says for the code, less what may be against it.
func (t tally) balance() int {
	balance := t.assurances - t.doubts - t.hedges
	if t.remark != "" {
		balance -= conclusive
	}
	// A statement that does not approve may describe a defect in words that no list has.
	if t.isNeutral() || t.isStatement() && t.strongest < firm && (t.doubts > 0 || t.remark != "") {
		balance -= firm
	}
	return balance
}

// isNeutral reports whether the sentence states something and approves of nothing.
func (t tally) isNeutral() bool { return t.isStatement() && t.strongest == 0 }

func moreSerious(a, b reason) reason {
	order := []reason{reservation, namesProblem, unread, asksQuestion, asksForChange}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

func (t *tally) object(why reason) { t.objection = moreSerious(t.objection, why) }

// mention notes what may be an objection, such as a fault named in a subordinate clause.
func (t *tally) mention(why reason) { t.remark = moreSerious(t.remark, why) }

func (t *tally) credit(kind reason, weight int) {
	t.assurances += weight
	if weight >= firm && t.objection == reservation { // "odd but harmless"
		t.objection = ""
		t.mention(reservation)
	}
	if weight > t.strongest {
		t.kind, t.strongest = kind, weight
	}
}

// finish applies the rules that need the whole sentence.
func (t *tally) finish() {
	if t.remark == namesProblem && t.kind == completedFix && len(t.asides) > 0 { // "CR-01 (path traversal) is fixed"
		t.remark = ""
	}
	if t.objection == namesProblem && t.strongest >= firm && t.kind != nothingToReport { // approval often names what it rules out
		t.objection = ""
		t.mention(namesProblem)
	}
}

// withdraw takes back the problems and doubts, but no request or question.
func (t *tally) withdraw() {
	if t.objection == namesProblem || t.objection == reservation {
		t.objection = ""
	}
	t.remark, t.hedges, t.doubts = "", 0, 0
}
