package web_test

import (
	"net/http"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

func (r *rig) capped() (*record.Finding, *record.Build) {
	f := waiting(shop, "Close error ignored")
	b := &record.Build{
		Task:     record.Task[record.BuildState]{ID: record.NewID(shop, "build"), Repo: shop, State: record.BuildCapped, Why: "It reached the cap of 20 turns.", Spent: 3 * money.Dollar},
		Approval: record.Approval{Most: 25 * money.Dollar, Writer: record.Model{Name: "compatible/script"}}, Limits: record.Limits{Files: 10, Lines: 500, Turns: 20},
		Finding: f.Finding, Plan: "Return <b>the</b> error.", Phases: []record.Phase{{Name: "plan"}, {Name: "audit-research", Spent: money.Dollar}},
		Audits: []record.Audit{{Angle: "Is the research done?", Agreed: true, Reason: "It read every caller."}},
	}
	f.State, f.Build, f.Decision = finding.Accepted, b.ID, &record.Decision{Answer: finding.Yes, Route: finding.ToBuild}
	r.put(f, b)
	return f, b
}

func TestAnExtensionNeedsThePassphraseAndIsGrantedOnce(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	_, b := r.capped()
	before := r.store.writes.Load()
	page := r.device().get(r.link(b.ID, signing.Extend)).want(http.StatusOK, "20 files, 1000 lines and 40 turns", "at most $50.00", "Return <b>the</b> error.")
	if r.store.writes.Load() != before {
		t.Error("opening the link wrote something")
	}
	page.press("Extend once", "passphrase", "a guess").want(http.StatusForbidden, "not the passphrase")
	page.press("Extend once", "passphrase", passphrase).want(http.StatusOK, "Queued", "of the $50.00 allowed")
	page.press("Extend once", "passphrase", passphrase).want(http.StatusConflict, "of the $50.00 allowed")
}

func TestTheDashboardShowsABuildAndLeadsToLeavingIt(t *testing.T) {
	r := newRig(t, cloud)
	f, _ := r.capped()
	r.device().get(r.link("", signing.Dashboard)).follow("Activity").follow("Close error").
		want(http.StatusOK, "The build reached a cap", "2 phases", "$1.00", "$2.00", "It cost $3.00", "Agreed", "It read every caller.").
		follow("Extend it or leave it").press("Leave it").want(http.StatusOK, "Left at its cap")
	r.wantState(f, finding.Waiting)
	r.device().get(r.link(f.ID, signing.Yes)).want(http.StatusOK, "An earlier Yes did not fix this")
}

// build stores an accepted finding and its build.
func (r *rig) build(title string, state record.BuildState, change func(*record.Finding, *record.Build)) *record.Build {
	f := waiting(shop, title)
	b := &record.Build{
		Task:     record.Task[record.BuildState]{ID: record.NewID(shop, "build", title), Repo: shop, State: state},
		Approval: record.Approval{Most: 25 * money.Dollar, Writer: record.Model{Name: "compatible/script"}}, Finding: f.Finding,
	}
	if f.State, f.Build, f.Decision = finding.Accepted, b.ID, (&record.Decision{Answer: finding.Yes, Route: finding.ToBuild}); change != nil {
		change(f, b)
	}
	r.put(f, b)
	return b
}

func (r *rig) openBuild(title string) screen { return r.dashboard().follow("Activity").follow(title) }

func TestAFinishedBuildShowsItsWork(t *testing.T) {
	r := twoRepositories(t, laptop)
	diff, err := record.Add(t.Context(), r.desk.Blobs, "builds/b/diff", []finding.FileDiff{{Path: "store.go", Hunks: "@@ -3 +3 @@\n-defer file.Close()\n+return <b>file.Close()\n"}})
	must(t, err)
	b := r.build("Fixed one", record.BuildReady, func(_ *record.Finding, b *record.Build) {
		b.Summary, b.Spent, b.Change = "It returns the error.", money.Dollar, record.Change{Paths: []string{"store.go"}, Commit: "abc", Branch: "saturday/b", Diff: diff}
		b.Tests = record.Tests{Before: record.TestRun{Status: "failed", Passed: 8, Failed: 1}, After: record.TestRun{Status: "passed", Passed: 9}}
		b.Audits = []record.Audit{{Angle: "Is it in scope?", Agreed: true, Reason: "Only Save changes."}}
	})
	r.openBuild("Fixed one").want(http.StatusOK, "A branch is ready", "git merge saturday/b", "It returns the error.", "store.go +1 −1", "+return <b>file.Close()",
		"before: 8 passed, 1 failed. After: 9 passed", "Only Save changes.", "It cost $1.00")

	must(t, r.desk.Blobs.Delete(t.Context(), diff))
	r.openBuild("Fixed one").want(http.StatusOK, "store.go", "git show abc")
	stranger := r.device()
	stranger.alter = func(request *http.Request) *http.Request { request.RemoteAddr = "192.0.2.7:50000"; return request }
	stranger.get(r.linker.URL(r.now, payroll, "", signing.Dashboard) + "?page=build&id=" + b.ID).lacks("Fixed one")
	r.device().get(r.link("", signing.Dashboard) + "?page=build").want(http.StatusNotFound)
}

func TestABuildsHeadlineIsItsWorstNews(t *testing.T) {
	for headline, change := range map[string]func(*record.Finding, *record.Build){
		"The fix is built, but the linter fails":  func(_ *record.Finding, b *record.Build) { b.LintFailed = true },
		"The branch now conflicts with your code": func(_ *record.Finding, b *record.Build) { b.LintFailed, b.Change.Conflicts = true, true },
	} {
		r := newRig(t, laptop)
		r.build(title, record.BuildReady, change)
		if got := textOf(r.dashboard().want(http.StatusOK, headline).follow("See the change").all("h1")[0]); got != headline {
			t.Errorf("the headline is %q, want %q", got, headline)
		}
	}
}

func TestAFailedBuildLeadsBackToItsFinding(t *testing.T) {
	r := newRig(t, laptop)
	b := r.build(title, record.BuildFailed, func(f *record.Finding, _ *record.Build) {
		f.State, f.Decision, f.Outcome = finding.Waiting, nil, "The build failed."
	})
	r.dashboard().want(http.StatusOK, "not fixed yet").follow("See the build").want(http.StatusOK, "The build failed", "waits for an answer again").
		follow("Yes").want(http.StatusOK, "A note for this try").press("Confirm", "note", "Mind the lock.").want(http.StatusOK, "Your Yes is recorded")
	if note := r.latest(&record.Finding{Finding: b.Finding}).Decision.Note; note != "Mind the lock." {
		t.Errorf("the note is %q", note)
	}
}

func TestARunningBuildShowsWhatItHasSpentAndNotWhatItHolds(t *testing.T) {
	r := newRig(t, laptop)
	r.build(title, record.BuildRunning, func(_ *record.Finding, b *record.Build) {
		b.Spent, b.Reserved, b.Phases = money.Dollars(0.57), money.Dollars(0.45), []record.Phase{{Name: "plan"}}
	})
	r.openBuild(title).want(http.StatusOK, "$0.12 so far").lacks("$0.57")
}
