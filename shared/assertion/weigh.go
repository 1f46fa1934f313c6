package assertion

import "slices"

// What each piece of evidence is worth, in tenths of the log-odds that a text leaves nothing to act on.
// They started from a logistic regression and were then adjusted: see docs/figures/non-findings.md.
const (
	presumption = -20 // a text is a finding until it shows otherwise

	perVerdict  = 17
	perApproval = 13
	perSupport  = 11
	perDoubt    = -1
	perNegation = -8
	perSymptom  = -24
	perRemark   = -36 // for each sentence that objects in passing

	approvingEnd    = 22  // a finding ends on the harm or the remedy
	headedOpening   = 14  // "Lock order: ...", a line from a list of things checked
	claimingOpening = -25 // a finding opens with its claim
	accusingOpening = -13 // and the claim is about a piece of code
	troubledOpening = -12
	plainPoint      = -26 // see makesPlainPoint
)

// maxCounted is how many assurances of one weight count, so that no amount of praise buries a complaint.
const maxCounted = 4

// maxHeading is the most words that are taken for a heading rather than a statement.
const maxHeading = 4

// isCleared weighs a text that makes no outright objection.
func isCleared(sentences []tally) bool {
	all := sum(sentences)
	if all.heaviest < firm && all.supports < conclusive {
		return false
	}
	score := presumption + opening(sentences) +
		perVerdict*min(all.verdicts, maxCounted) + perApproval*min(all.approvals, maxCounted) + perSupport*min(all.supports, conclusive) +
		perDoubt*(all.hedges+all.troubles) + perNegation*all.negations + perSymptom*all.symptoms
	for _, t := range sentences {
		if t.remark != "" {
			score += perRemark
		}
	}
	if sentences[len(sentences)-1].heaviest >= firm {
		score += approvingEnd
	}
	if makesPlainPoint(sentences, all) {
		score += plainPoint
	}
	return score > 0
}

func opening(sentences []tally) int {
	first, score := sentences[0], 0
	troubled := first.troubles+first.symptoms > 0 || first.remark != ""
	if troubled && first.heaviest < firm {
		score += troubledOpening
	}
	switch {
	case first.isStatement() && first.heaviest < firm:
		score += claimingOpening
		if first.clauses[0][0] == codeWord {
			score += accusingOpening
		}
	case !first.isStatement() && !troubled && (len(sentences) > 1 || len(first.clauses) > 1):
		score += headedOpening
	}
	return score
}

// makesPlainPoint looks for a statement that approves of nothing. It is mostly the point after a lone kind word,
// or in prose that cites no code. Elsewhere it is mostly supporting detail.
func makesPlainPoint(sentences []tally, all tally) bool {
	loneWord := len(sentences) == 2 && all.verdicts+all.approvals+all.supports == 1
	return slices.ContainsFunc(sentences, func(t tally) bool { return t.isStatement() && t.heaviest == 0 }) &&
		(loneWord || !slices.ContainsFunc(sentences, tally.citesCode))
}
