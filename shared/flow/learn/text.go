package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Heading names a proposal's state in a few words.
func Heading(s record.ProposalState) string {
	return map[record.ProposalState]string{
		record.ProposalOffered:  "A search waits for your Yes",
		record.ProposalApproved: "The search is queued",
		record.ProposalStarting: "The search is starting",
		record.ProposalRunning:  "The search is running",
		record.ProposalPassed:   "The change is being written",
		record.ProposalOpen:     "A change waits for you to merge it",
		record.ProposalMerged:   "Merged, and being observed",
		record.ProposalObserved: "Thirty days after the merge",
		record.ProposalDeclined: "You said No to the search",
		record.ProposalLapsed:   "The offer no longer applies",
		record.ProposalRefused:  "No edit was shown to help",
		record.ProposalFailed:   "It did not finish",
		record.ProposalRejected: "Rejected; not proposed again for 90 days",
	}[s]
}

// Detail says where a proposal stands, in paragraphs of plain, untrusted text.
func Detail(p *record.Proposal) (paragraphs []string) {
	if p.State == record.ProposalOffered {
		return []string{offerText(p)}
	}
	if p.Why != "" {
		paragraphs = append(paragraphs, p.Why)
	}
	if p.State == record.ProposalOpen && p.Change.Pull == 0 {
		paragraphs = append(paragraphs, fmt.Sprintf(
			"Read it with `git show %[1]s`, and take it with `git merge %[1]s`. Or turn it down: `saturday evolve reject %[2]s --reason WHY`.", p.Change.Branch, p.ID))
	}
	if p.Spent > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("The search cost %s of the %s allowed.", p.Spent, p.Quote.Most))
	}
	return paragraphs
}

func offerText(p *record.Proposal) string {
	q := p.Quote
	files, cases, runner := "AGENTS.md or CLAUDE.md, a topic or a skill", "cases", q.Models[string(settings.Research)].Name
	switch {
	case q.OnAgent():
		files, cases, runner = "your coding agent's instructions or skills", "tasks from your history", "your agent, "+q.Agent.Name
	case q.TopicsOnly:
		files = "a topic"
	}
	tries, quoted := "3 to 5 small edits to "+files, " Its description quotes some of the corrections, unless the repository is public."
	if p.Pruning() {
		tries, quoted = "removing large sections of "+files, ""
	}
	cost := fmt.Sprintf("It should cost about %s, and stops at %s.", q.Estimate, q.Most)
	if q.Most == 0 {
		cost = "The model has no price, so it costs nothing."
	}
	return fmt.Sprintf("Saturday will try %s, and test the best on %d held-out %s: up to %d runs with %s. %s A change that passes is yours to merge.%s",
		tries, q.Heldout, cases, q.Runs, runner, cost, quoted)
}

func (d proposalDocs) subject() string {
	var titles []string
	for _, e := range d.result.Edits {
		titles = append(titles, e.Title())
	}
	return escape.Commit(escape.Cut(escape.Line(strings.Join(titles, "; ")), 72))
}

func (d proposalDocs) gateSummary() string {
	if d.Unmeasured {
		return "This edit is not measured: there were too few cases to test it, and the owner adopted it untested."
	}
	return "It passed the gate: " + d.assignment.Rule.Judge(d.result.Scores).Reason + "."
}

// section is one part of a pull request's description. Its points are untrusted text.
type section struct {
	heading string
	points  []string
}

func (d proposalDocs) sections() []section {
	change := section{heading: "The change"}
	for _, e := range d.result.Edits {
		point := e.Title() + "."
		if !d.public { // the model's reasoning may repeat the corrections
			point += " " + escape.Cut(e.Why, maxQuote)
		}
		change.points = append(change.points, point)
	}
	undo := section{"How to undo it", []string{
		"Before the merge: close the pull request with a comment, or run `saturday evolve reject " + d.ID + " --reason WHY`. It is then not proposed again for 90 days.",
		"After the merge: `git revert` the commit. Nothing else depends on it.",
	}}
	return []section{change, {"The evidence", d.evidence()}, {"The gate's report", append([]string{d.gateSummary()}, d.figures()...)}, undo}
}

// evidence quotes nothing in a public repository, since the reasons for a No were given in private.
func (d proposalDocs) evidence() []string {
	if d.Pruning() {
		return []string{d.Title + "."}
	}
	count := fmt.Sprintf("%d corrections from %s in 60 days.", d.Count, briefing.Count(d.People, "person", "people"))
	if d.public {
		return []string{count, "This repository is public, so they are not quoted. The owner can read them on Saturday's dashboard."}
	}
	points := []string{d.Title + ".", count}
	for _, quote := range d.Quotes {
		points = append(points, "“"+quote+"”")
	}
	return points
}

func (d proposalDocs) figures() []string {
	if d.Unmeasured {
		return nil
	}
	v := d.assignment.Rule.Judge(d.result.Scores)
	points := []string{
		fmt.Sprintf("Dev: %+.1f points on %d cases, the best of %d changes in %d runs.", v.Gain, v.Tune, len(d.result.Trials), d.result.Runs),
		fmt.Sprintf("Held out: %s, %+.1f points on %d cases (99%% interval %+.1f to %+.1f).", v.Verdict, v.Change, v.Heldout, v.Interval[0], v.Interval[1]),
		"No working habit slipped.",
	}
	if d.Quote.OnAgent() {
		points = slices.Insert(points, 0, d.taskSummary())
	}
	if !d.Pruning() {
		points = append(points, fmt.Sprintf("The pattern's own held-out cases: %+.1f points on %d.", v.OwnChange, v.OwnCases))
	}
	if v.CostRatio != nil {
		points = append(points, fmt.Sprintf("A run costs %.0f%% of what it did.", 100*v.CostRatio.Mean))
	}
	if len(v.Regressed) > 0 {
		points = append(points, "Cases that got worse: "+strings.Join(v.Regressed, ", ")+".")
	}
	return points
}

func (d proposalDocs) taskSummary() string {
	summary := "The cases are past commits, done again by " + d.Quote.Agent.Name + " and graded by their own tests."
	if d.assignment.mustCheck() {
		summary += " A run counted only if the agent also ran tests after its last edit."
	}
	return summary
}

func (d proposalDocs) write(heading string, quote func(string) string) string {
	var out strings.Builder
	for _, c := range d.sections() {
		fmt.Fprintf(&out, heading, c.heading)
		for _, point := range c.points {
			out.WriteString("- " + quote(escape.Line(point)) + "\n")
		}
	}
	return out.String()
}

func (d proposalDocs) pullText() string {
	return "Saturday proposes this change to the guidance that models read. Only a person merges it.\n\n" + escape.Diff(d.Diff) + "\n" + d.write("\n## %s\n\n", escape.Markdown)
}

// commitText has all that the pull request has, since a local branch has no other place for it.
func (d proposalDocs) commitText() string {
	return d.subject() + "\n" + strings.TrimRight(d.write("\n%s:\n", escape.Commit), "\n")
}
