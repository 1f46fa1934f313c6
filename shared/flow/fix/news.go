package fix

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/record"
)

// News is what the owner should hear first about a build. Its text is plain and untrusted, with `code spans`.
type News struct {
	// Headline is the worst that is known, in a few words and with no full stop.
	Headline string
	// Bad is set if the build gave no fix, or its fix has a problem.
	Bad bool
	// Next says what happens next, or what the owner can do, in one or two sentences.
	Next string
	// Commands do that from a terminal. There may be none.
	Commands []string
}

// NewsOf gives a build's headline and next step. The terminal, the outcome email and the pages all use it.
func NewsOf(b *record.Build) News {
	news := News{Headline: Heading(b.State), Bad: givenUp(b.State) || b.State == record.BuildCapped}
	switch show := "git show " + b.Change.Branch; {
	case b.State == record.BuildQueued && strings.HasSuffix(b.Why, pullFirst):
		news.Headline, news.Next = "Waiting for you to pull an earlier fix", "Run git pull on the branch that was scouted."
	case b.State == record.BuildQueued && b.After != "":
		news.Headline, news.Next = "Waiting for an earlier fix", "Merge the earlier fix, or close it. This build then starts from the result."
	case b.State == record.BuildRunning && b.Why != "":
		news.Headline, news.Next = "Waiting for the model", "Your Yes and the work so far are kept. Once the model is available, this goes on from here:"
		news.Commands = []string{"saturday build " + b.Finding.ID}
	case b.State == record.BuildReady:
		news.Next, news.Commands = "Read it, and merge it if you agree. Your working tree was not touched.", []string{show, "git merge " + b.Change.Branch}
	case b.State == record.BuildWaiting:
		news.Next = "Review the pull request, and merge or close it."
	case b.State == record.BuildChecking:
		news.Next = "Saturday waits up to two hours for your checks."
	case b.State == record.BuildCapped:
		news.Next = "Nothing was changed. You can extend it once, or leave it."
		news.Commands = []string{"saturday build " + b.Finding.ID + " --extend", "saturday build " + b.Finding.ID + " --leave"}
	case givenUp(b.State), b.State == record.BuildWithdrawn:
		news.Next = "Nothing was merged, and the finding waits for an answer again. You can try again with a note, or say No."
	case b.State.Underway():
		news.Next = "There is nothing to do until it ends."
	default:
		news.Next = "There is nothing left to do."
	}
	if b.State == record.BuildFailed && b.Tests.Failing() {
		news.Headline = "The fix did not pass the tests"
	}
	if headline, next := problem(b); headline != "" && (b.State.HandedOver() || b.State == record.BuildChecking) {
		news.Headline, news.Next, news.Bad = headline, next, true
		if b.Change.Unsound {
			news.Commands = news.Commands[:min(len(news.Commands), 1)]
		}
	}
	return news
}

// problem names the worst thing that is wrong with a fix that is not yet merged, and what to do about it.
func problem(b *record.Build) (headline, next string) {
	what, discard := "pull request", "close it"
	if b.Change.Pull == 0 {
		what, discard = "branch", "delete the branch"
	}
	switch t := b.Tests; {
	case b.Change.Unsound:
		return "The " + what + " has changed, or the write policy no longer allows it", "Saturday does not vouch for it. Read all of it before you merge it."
	case b.Change.Conflicts:
		return fmt.Sprintf("The %s now conflicts with %s", what, cmp.Or(b.Change.Target, "your code")),
			"Resolve the conflict as you merge it, or " + discard + " and say Yes again for a fix of today's code."
	case b.Change.CheckFailed:
		return "A check failed on the pull request", "Read the check's log. Run it again if it is flaky, and otherwise fix the pull request or close it."
	case b.Change.NoPull != "":
		return "The fix is built, but its pull request could not be opened", sentence("The cause: "+b.Change.NoPull) + " Then run `saturday build " + b.Finding.ID + " --pr`."
	case b.LintFailed:
		return "The fix is built, but the linter fails", "Read the linter's output before you merge it. It may fail without this change too."
	case len(t.Flaky) > 0:
		return "The fix is built, but a test failed in one of two runs", "Check that the test was flaky already before you merge it."
	case len(t.Unjudged) > 0:
		return "The fix is built, but some tests fail that did not run before", "Check that the change is not the cause before you merge it."
	case len(t.Gone) > 0:
		return "The fix is built, but some tests no longer run", "Check that those tests should go before you merge it."
	case t.Before.Status != "" && t.After.Status == "":
		return "The fix is built, but the test suite gave no result", "Run the tests yourself before you merge it."
	case t.Reproduction.Path != "" && !t.Reproduction.FailedBefore:
		return "The fix is built, but the finding's test no longer shows the defect", "Check that the fix is still needed before you merge it."
	}
	return "", ""
}

// ChangedFiles lists the files of a build's diff, each with its added and removed lines where those were recorded.
func ChangedFiles(b *record.Build) []string {
	if len(b.Change.Files) == 0 {
		return b.Change.Paths
	}
	files := make([]string, len(b.Change.Files))
	for i, f := range b.Change.Files {
		files[i] = fmt.Sprintf("%s (+%d -%d)", f.Path, f.Added, f.Removed)
	}
	return files
}

// AuditResults sums up a build's audits in a sentence, followed by each objection. It is empty if none was held.
func AuditResults(b *record.Build) []string {
	if len(b.Audits) == 0 {
		return nil
	}
	var objections []string
	latest := map[string]bool{}
	for _, a := range b.Audits {
		if latest[a.Phase] = a.Agreed; !a.Agreed {
			objections = append(objections, fmt.Sprintf("An auditor objected (%s) %s", a.Angle, a.Reason))
		}
	}
	agreed := 0
	for _, ok := range latest {
		if ok {
			agreed++
		}
	}
	sum := fmt.Sprintf("%d of 6 audits agreed", agreed)
	if b.Change.Audited && len(objections) > 0 {
		sum += ", after the work was revised"
	}
	return append([]string{sum + "."}, objections...)
}

// Cost says what a build has cost. Money that is only held, or only assumed to be spent, is named as such.
func Cost(b *record.Build) string {
	switch {
	case b.Approval.Exact() && needsJob(b.State):
		return "It uses no model, and costs nothing."
	case b.Approval.Exact():
		return "It used no model, and cost nothing."
	case needsJob(b.State):
		return fmt.Sprintf("It has cost %s so far, of the %s allowed.", b.KnownCost(), b.Approval.Most)
	case b.Job.Lease.Holder != "" && !b.Job.Submitted:
		return fmt.Sprintf("Its job stopped reporting, so its cost is not known. %s is counted against the month.", b.Spent)
	}
	says := []string{fmt.Sprintf("It cost %s of the %s allowed.", b.KnownCost(), b.Approval.Most)}
	if unknown := b.Spent - b.KnownCost(); unknown > 0 {
		says = append(says, fmt.Sprintf("Another %s is counted against the month, as the most that an interrupted call can have cost.", unknown))
	}
	return strings.Join(says, " ")
}
