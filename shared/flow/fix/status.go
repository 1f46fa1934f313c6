package fix

import (
	"fmt"
	"math"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/sandbox"
)

const outcomePrefix = "outcome-"

// Heading names a build's state in a few words. Only a merge that was seen is called done or fixed.
func Heading(s record.BuildState) string {
	return map[record.BuildState]string{
		record.BuildQueued:    "Queued",
		record.BuildStarting:  "Starting",
		record.BuildRunning:   "Being built",
		record.BuildSubmitted: "Being sealed",
		record.BuildChecking:  "Waiting for checks",
		record.BuildCapped:    "The build reached a cap",
		record.BuildReady:     "A branch is ready",
		record.BuildWaiting:   "A pull request waits for you",
		record.BuildMerged:    "Done and merged",
		record.BuildFixed:     "Fixed in your checkout",
		record.BuildClosed:    "Closed without a merge",
		record.BuildOutdated:  "Already out of date",
		record.BuildObjected:  "The audits objected",
		record.BuildFailed:    "The build failed",
		record.BuildLeft:      "Left at its cap",
		record.BuildWithdrawn: "Not shipped",
	}[s]
}

// Status says where a build stands, in a few sentences of plain, untrusted text.
func Status(b *record.Build) string {
	var lead string
	switch b.State {
	case record.BuildQueued:
		lead = "The build is queued."
	case record.BuildStarting, record.BuildRunning, record.BuildSubmitted:
		lead = "The fix is being built."
	case record.BuildChecking:
		lead = "Its pull request is open, and the merge check is waiting for CI."
	case record.BuildReady:
		lead = fmt.Sprintf("The fix is sealed on the branch `%s`, for you to merge.", b.Change.Branch)
		if b.Approval.Onto != "" {
			lead += " It is based on `" + b.Approval.Onto + "`."
		}
	case record.BuildWaiting:
		lead = "The pull request is yours to merge or close."
	case record.BuildMerged:
		lead = "GitHub confirms that the fix is merged."
	default:
		lead = Heading(b.State) + "."
	}
	return strings.TrimSpace(lead + " " + b.Why)
}

// Detail is Status for a place that has shown the Heading.
func Detail(b *record.Build) string { return strings.TrimPrefix(Status(b), Heading(b.State)+". ") }

// outcome is the email that says how a build ended. An extended build gets a second one.
func outcome(b *record.Build) record.Outcome {
	news := NewsOf(b)
	o := record.Outcome{Key: outcomePrefix + b.ID, Repo: b.Repo, Heading: news.Headline, Title: briefing.Headline(b.Finding), URL: b.Change.URL}
	if b.Approval.Extended {
		o.Key += "-extended"
	}
	add := func(when bool, paragraphs ...string) {
		if when {
			o.Paragraphs = append(o.Paragraphs, paragraphs...)
		}
	}
	built, tests := b.Change.Commit != "", strings.Join(TestResults(b), " ")
	add(true, Detail(b), news.Next)
	add(b.State == record.BuildReady, "```\n"+strings.Join(news.Commands, "\n")+"\n```")
	add(built && b.Summary != "", "In the model's words: "+b.Summary)
	add(built, "It changes "+strings.Join(ChangedFiles(b), ", ")+".")
	add(tests != "" && (built || b.Tests.Failing()), tests)
	add(built && b.Lint != "", b.Lint)
	add(len(b.Audits) > 0, strings.Join(AuditResults(b), " "))
	add(b.State == record.BuildCapped || b.State == record.BuildLeft, Plan(b))
	add(true, Cost(b))
	if b.State == record.BuildCapped {
		o.Extend = b.ID
	} else if givenUp(b.State) {
		o.Retry = b.Finding.ID
	}
	return o
}

// Plan shows the plan of a build that reached a cap.
func Plan(b *record.Build) string {
	if b.Plan == "" {
		return "It stopped before it had a plan."
	}
	return "Its plan: " + b.Plan
}

// nothingLeft says why the month has no money for a build, and what monthly cap would make want available.
func nothingLeft(s flow.MonthBudget, want money.Amount) string {
	enough := math.Ceil((s.Cap - s.Left() + want).Float())
	return fmt.Sprintf("Nothing is left of the month's cap of %s: %s is spent or held, and %s is kept for the scouts to come. "+
		"Wait for next month, or raise caps.month to %.0f (for a stack: saturday setup --month-cap %.0[4]f).", s.Cap, s.Ledger.Committed(), s.Scouts, enough)
}

func lintText(r sandbox.Result) string {
	switch {
	case !r.Ran:
		return r.Output
	case r.Passed:
		return "The linter passed."
	default:
		return "The linter failed: " + r.Output
	}
}

func sentence(s string) string {
	if s = strings.TrimRight(strings.TrimSpace(s), "."); s == "" {
		return ""
	}
	return s + "."
}

func because(lead string, reasons []string) string {
	return sentence(lead + ": " + strings.Join(reasons, "; "))
}
