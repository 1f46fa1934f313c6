package evolve_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	forPattern = false
	forPruning = true
)

func TestFromCorrectionsToTheThirtyDayFigure(t *testing.T) {
	r := newRig(t, append(useless(), bullet(cure), bullet("Go slowly."))...)
	r.after(time.Hour)
	if offer := r.latest(forPattern, record.ProposalOffered); r.scouts > 0 || offer.Count != 22 || offer.Quote.Estimate == 0 {
		t.Fatalf("%d runs before the Yes to %+v", r.scouts, offer)
	}
	p := r.search(forPattern, record.ProposalOpen)
	if searched := r.scouts - 2*p.Quote.Heldout*p.Quote.Repeats; searched < 10 || searched > evolve.MostRuns {
		t.Errorf("the search made %d runs", searched)
	}
	if ledger := r.ledger(); p.Spent == 0 || ledger.Spent < p.Spent || len(ledger.Held) > 0 {
		t.Errorf("it spent %s, and the ledger is %+v", p.Spent, ledger)
	}
	if err := r.work(); !errors.Is(err, job.ErrNotYours) {
		t.Errorf("a second job got %v", err)
	}
	r.after(day)
	pulls := r.repo.PullRequests()
	if len(pulls) != 1 || !pulls[0].Open {
		t.Fatalf("pull requests: %+v", pulls)
	}
	contains(t, pulls[0].Body, "+- "+cure, "22 corrections from 1 person", reason, "Held out: better", "How to undo it")

	r.repo.Merge(pulls[0].Number)
	r.after(10 * day)
	r.answer(finding.No, 22, 23)
	r.after(19 * day)
	r.latest(forPattern, record.ProposalMerged)
	r.after(day + time.Hour)
	if got := *r.latest(forPattern, record.ProposalObserved).Observation; got != (recurring.Observation{Before: 22, After: 1}) {
		t.Errorf("observed %+v", got)
	}
	contains(t, strings.Join(r.repo.PullRequests()[0].Comments, "\n"), "11 before the merge", "1 after", "not proof")
}

func TestAPublicRepositoryIsToldNoPrivateReason(t *testing.T) {
	r := newRig(t, append(useless(), bullet(cure))...)
	r.repo.Configure(func(s *codehosttest.Settings) { s.Public = true })
	r.after(time.Hour)
	p := r.search(forPattern, record.ProposalOpen)
	published := r.repo.PullRequests()[0].Body + r.repo.Git("log", "-1", "--format=%B", p.Change.Commit)
	contains(t, published, "corrections from", "not quoted")
	for _, private := range []string{reason, cause, bullet(cure).Why} {
		if strings.Contains(published, private) {
			t.Errorf("%q is in:\n%s", private, published)
		}
	}
}

func TestTheProposerSeesNothingOfAHeldOutCase(t *testing.T) {
	r := newRig(t, useless()...)
	r.after(time.Hour)
	p := r.search(forPattern, record.ProposalRefused)
	dealt, err := record.Load[learn.Assignment](t.Context(), r.Blobs, p.Assignment)
	check(t, err)
	shown, heldout := strings.Join(r.briefs, "\n"), 0
	contains(t, shown, reason+" See ")
	for _, c := range dealt.Cases {
		if c.Split == score.Heldout {
			if heldout++; strings.Contains(shown, c.Finding.ID) {
				t.Errorf("it saw the No to %s", c.Finding.ID)
			}
		}
	}
	// The model that named the cause had read every correction.
	if heldout == 0 || !strings.Contains(p.Title, cause) || strings.Contains(shown, cause) {
		t.Errorf("with %d held-out cases of %q, it saw:\n%s", heldout, p.Title, shown)
	}
}

func TestUselessAndForbiddenEditsAreRefused(t *testing.T) {
	r := newRig(t, append(useless(),
		edit.Edit{Kind: edit.Replace, Path: "AGENTS.md", Old: lockedRule, Text: cure, Why: "It would score higher."},
		bullet(cure+" "+falseAlarm().Body))...)
	r.after(time.Hour)
	p := r.search(forPattern, record.ProposalRefused)
	contains(t, p.Why, "held-out ones were not asked", "locked section", "eight words in a row")
	if want := (1 + len(useless())) * evolve.Batch; r.scouts != want || p.Queries != 0 || len(r.repo.PullRequests()) > 0 {
		t.Errorf("%d runs (want %d), %d queries, pull requests %v", r.scouts, want, p.Queries, r.repo.PullRequests())
	}
	r.after(day)
	r.latest(forPattern, record.ProposalRefused) // it does not ask again until there is something new
}

func TestARejectedChangeStaysAwayUntilDay91(t *testing.T) {
	r := newRig(t, append(useless(), bullet(cure))...)
	r.after(time.Hour)
	pull := r.search(forPattern, record.ProposalOpen).Change.Pull
	r.repo.Comment(pull, "maintainer", "", "Some of those files are written too.")
	r.repo.Comment(pull, codehosttest.Stranger, "", "Buy my course.")
	r.repo.Close(pull)
	r.after(2 * time.Hour)
	r.latest(forPattern, record.ProposalRejected)

	r.now = r.now.Add(89 * day)
	r.answer(finding.No, 22, 25)
	r.ideas = append(useless(), bullet("Remember: "+cure))
	r.after(day - time.Hour)
	contains(t, r.search(forPattern, record.ProposalRefused).Why, "the owner rejected this change")
	if brief := r.briefs[len(r.briefs)-1]; !strings.Contains(brief, "Some of those files are written too.") || strings.Contains(brief, "my course") {
		t.Errorf("the proposer read:\n%s", brief)
	}

	r.now = r.now.Add(2 * time.Hour)
	r.answer(finding.No, 25, 26)
	r.after(time.Minute)
	contains(t, r.search(forPattern, record.ProposalOpen).Diff, cure)
}

func TestPruningRemovesADeadSectionAndKeepsANeededOne(t *testing.T) {
	r := newRig(t)
	r.settings.Evolution.Margin = 25
	r.after(time.Hour)
	p := r.search(forPruning, record.ProposalOpen)
	text, _ := r.repo.File(p.Change.Branch, "AGENTS.md")
	if contains(t, text, neededRule, lockedRule); strings.Contains(text, "market stall") {
		t.Errorf("the dead section is still there:\n%s", text)
	}
	r.repo.Merge(p.Change.Pull)
	r.after(89 * day)
	r.latest(forPruning, record.ProposalObserved)
	r.after(3 * day)
	contains(t, r.search(forPruning, record.ProposalRefused).Why, "None of 1 edits")
}

func TestNothingIsRemovedOnTheWordOfBrokenRuns(t *testing.T) {
	r := newRig(t)
	r.settings.Evolution.Margin, r.judgeBroken = 25, true
	r.after(time.Hour)
	contains(t, r.search(forPruning, record.ProposalFailed).Why, "nothing can be measured")
}

func TestASearchKeepsToItsSwitchAndTheMonth(t *testing.T) {
	r := newRig(t, useless()...)
	r.after(time.Hour)
	p, tight := r.latest(forPattern, record.ProposalOffered), r.settings.Caps
	tight.Month = p.Quote.Most - 1
	if _, short := errors.AsType[*learn.MonthCapError](r.patterns().Approve(t.Context(), p.ID, p.Quote.Most, tight)); !short {
		t.Error("the month's cap did not stop it")
	}
	if err := r.patterns().Approve(t.Context(), p.ID, p.Quote.Most-1, r.settings.Caps); !errors.Is(err, decision.ErrOfferChanged) {
		t.Errorf("a Yes to another price got %v", err)
	}
	r.approve(p)
	check(t, r.Switches.Set(t.Context(), switches.Evolve, false))
	check(t, r.work())
	if r.latest(forPattern, record.ProposalFailed); r.scouts+len(r.briefs) > 0 || len(r.ledger().Held) > 0 {
		t.Errorf("with the switch off: %d runs, ledger %+v", r.scouts, r.ledger())
	}
}

func TestOnlyMembersReviewsAndStandingAnswersCount(t *testing.T) {
	r := newRig(t)
	r.repo.Push("fix", codehosttest.Change{Message: "Fix", Write: map[string]string{"jobs/a.go": "package jobs\n"}})
	pull, err := r.client.OpenPullRequest(t.Context(), r.repo.ID, codehost.NewPullRequest{Branch: "fix", Title: "Fix"})
	check(t, err)
	for _, author := range []string{"maintainer", "linter[bot]", codehosttest.Stranger} {
		r.repo.Comment(pull.Number, author, "jobs/a.go", "Wrap the error, as @maintainer says.")
	}
	r.repo.Revert(r.repo.Merge(pull.Number))
	built := &record.Build{
		Task:    record.Task[record.BuildState]{ID: record.NewID(r.repo.ID, "build"), Repo: r.repo.ID, State: record.BuildMerged, Since: r.now},
		Finding: finding.Finding{Repo: r.repo.ID}, Change: record.Change{Pull: pull.Number},
	}
	built.Change.Paths = []string{"jobs/a.go", "jobs/a_test.go"}
	built.Patch, err = record.Add(t.Context(), r.Blobs, "builds", []byte("the patch"))
	check(t, err)
	check(t, r.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(built); return nil }))
	check(t, r.collector().Collect(t.Context(), r.repo.ID))
	_, err = decision.Decider{Env: r.Env}.Undo(t.Context(), record.NewID(r.repo.ID, "no", "0"))
	check(t, errors.Join(err, r.collector().Collect(t.Context(), r.repo.ID)))

	all, err := r.DB.Corrections(t.Context(), r.repo.ID)
	check(t, err)
	count := map[correction.Source]int{}
	for _, c := range all {
		if count[c.Source]++; strings.Contains(c.Person+c.Text, "maintainer") {
			t.Errorf("a name is stored: %+v", c)
		}
	}
	if count[correction.No] != 21 || count[correction.Review] != 1 || count[correction.Reverted] != 1 {
		t.Errorf("corrections: %v", count)
	}
	cases, err := record.List[record.Case](t.Context(), r.DB, "")
	check(t, err)
	kinds := map[finding.Answer]int{}
	for _, c := range cases {
		kinds[c.Answer]++
	}
	if kinds[finding.No] != 21 || kinds[finding.Yes] != 8 || kinds[""] != 1 {
		t.Errorf("cases: %v", kinds)
	}
}

func TestAYesWhoseBuildFailedIsStillACase(t *testing.T) {
	r := newRig(t)
	f, err := record.Get[record.Finding](t.Context(), r.DB, record.NewID(r.repo.ID, "yes", "0"))
	check(t, err)
	f.State, f.Decision, f.Answers, f.Build = finding.Waiting, nil, 1, "the failed build"
	check(t, r.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(f); return nil }))
	check(t, r.collector().Collect(t.Context(), r.repo.ID))

	cases, err := record.List[record.Case](t.Context(), r.DB, "")
	check(t, err)
	if !slices.ContainsFunc(cases, func(c *record.Case) bool { return c.Finding.ID == f.ID && c.Answer == finding.Yes }) {
		t.Errorf("none of %d cases is its Yes", len(cases))
	}
}

func TestOnlyAPassingOutageLeavesASearchToGoOn(t *testing.T) {
	for status, want := range map[int]record.ProposalState{503: record.ProposalRunning, 404: record.ProposalFailed} {
		t.Run(string(want), func(t *testing.T) {
			r := newRig(t, useless()...)
			r.after(day)
			r.approve(r.latest(false, record.ProposalOffered))
			r.journal, r.status = r.Blobs, status
			if err := r.work(); (err != nil) != (want == record.ProposalRunning) {
				t.Errorf("the job ended with %v", err)
			}
			r.latest(false, want)
		})
	}
}

func TestARepositoryWithOnlyClaudeMdHasThatFileEdited(t *testing.T) {
	r := newRig(t, append(useless(), bullet(cure))...)
	rules, _ := r.repo.File("main", "AGENTS.md")
	r.repo.Push("main", codehosttest.Change{Message: "Rename", Write: map[string]string{"CLAUDE.md": rules}, Delete: []string{"AGENTS.md"}})
	r.after(time.Hour)
	if p := r.search(forPattern, record.ProposalOpen); !slices.Equal(p.Change.Paths, []string{"CLAUDE.md"}) {
		t.Errorf("it changed %q", p.Change.Paths)
	}
}

func TestAnAdoptedLineGoesToClaudeMdIfThatIsAllThereIs(t *testing.T) {
	r := newRig(t)
	r.repo.Push("main", codehosttest.Change{Message: "Rename", Write: map[string]string{"CLAUDE.md": "# Rules\n"}, Delete: []string{"AGENTS.md"}})
	r.after(time.Hour)
	cases, err := record.List[record.Case](t.Context(), r.DB, "")
	check(t, errors.Join(err, r.DB.Update(t.Context(), func(tx *record.Tx) error {
		for _, c := range cases { // only a pattern with too few cases has a line to adopt
			tx.Delete(c)
		}
		return nil
	})))
	found, err := r.patterns().ForRepo(t.Context(), r.repo.ID)
	check(t, err)
	_, err = r.patterns().Adopt(t.Context(), found.Patterns[0].ID, found.Patterns[0].Edit.Text)
	check(t, err)
	r.sweep()
	p := r.latest(forPattern, record.ProposalOpen)
	if title := r.repo.PullRequests()[0].Title; !slices.Equal(p.Change.Paths, []string{"CLAUDE.md"}) || !strings.Contains(title, "CLAUDE.md") {
		t.Errorf("%q changes %q", title, p.Change.Paths)
	}
}

func TestWithACodingAgentNosChangeOnlyATopic(t *testing.T) {
	const copied = harness.TopicDir + "correctness.md"
	inTopic := func(text string) edit.Edit {
		return edit.Edit{Kind: edit.Bullet, Path: copied, Text: text, Why: "It may help."}
	}
	// The first would work as well, but a scout is no judge of a file that steers the owner's agent.
	r := newRig(t, bullet(cure), inTopic("Think hard."), inTopic("Be careful."), inTopic(cure))
	r.settings.Evolution.Agent.Name = "codex/any"
	check(t, r.DB.Update(t.Context(), func(tx *record.Tx) error {
		repo, err := r.DB.Repo(t.Context(), r.repo.ID)
		repo.Dir = t.TempDir() // only a checkout has an agent
		tx.Put(repo)
		return err
	}))
	r.after(time.Hour)
	p := r.search(forPattern, record.ProposalOpen)
	if !slices.Equal(p.Change.Paths, []string{copied}) {
		t.Fatalf("it changed %q", p.Change.Paths)
	}
	builtin, _ := edit.Text(harness.Builtin(), harness.BuiltinDir+"correctness.md")
	contains(t, r.repo.Git("show", p.Change.Commit+":"+copied), builtin[:200], "- "+cure)
}
