package fix_test

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
)

const shipOne = "checks: [test]\nauto_ship: {enabled: true, per_week: 1}\n"

// drifted has two links to documents that have moved.
func drifted(t *testing.T, conf string) *rig {
	r := newRig(t, files{
		repoconfig.File: conf, "docs/a.md": "See [install](install.md).\n", "docs/b.md": "See [usage](usage.md).\n",
		"docs/guide/install.md": "# Install\n", "docs/guide/usage.md": "# Usage\n",
	})
	r.turn(switches.AutoShip, true)
	return r
}

// ci runs the jobs that were dispatched, and gives every pull request's check this word.
func (r *rig) ci(word string) func() {
	return func() {
		for r.answered < len(r.repo.Dispatches()) {
			r.work()
		}
		for _, pull := range r.repo.PullRequests() {
			r.repo.Check(pull.Head, "test", word)
		}
	}
}

func (r *rig) onlyBuild() *record.Build {
	r.Helper()
	builds := must(r.DB.Builds(r.Context(), ""))
	if len(builds) != 1 {
		r.Fatalf("there are %d builds, want one", len(builds))
	}
	return builds[0]
}

func TestSmallFixesShipUpToTheWeeklyCount(t *testing.T) {
	r := drifted(t, shipOne)
	told := r.scout(r.ci("success"))
	equal(r, len(told.Shipped), 1)
	equal(r, len(told.Calls()), 1)
	r.want(r.onlyBuild().ID, record.BuildMerged, finding.Shipped)
	r.holds(r.repo.Git("show", "main:docs/a.md", "main:docs/b.md"), "](guide/")
	equal(r, r.calls.Load(), 0)
	r.wantMail("acme/shop: 1 finding needs")

	r.repo.Commit(files{"docs/c.md": "See [faq](faq.md).\n", "docs/guide/faq.md": "# FAQ\n"})
	equal(r, len(r.scout(r.ci("success")).Shipped), 0)
	r.after(7 * day)
	r.repo.Commit(files{"docs/d.md": "See [api](api.md).\n", "docs/guide/api.md": "# API\n"})
	equal(r, len(r.scout(r.ci("success")).Shipped), 1)
}

func TestWhatDoesNotShipInTimeIsAnOrdinaryFinding(t *testing.T) {
	r := drifted(t, shipOne)
	told := r.scout(r.ci("in_progress"))
	equal(r, len(told.Shipped), 0)
	equal(r, len(told.Calls()), 2)
	r.ci("success")()
	r.wantRest()
	r.want(r.onlyBuild().ID, record.BuildWithdrawn, finding.Waiting)
	pull := r.repo.PullRequests()[0]
	equal(r, pull.Open || pull.MergeCommit != "", false)
	r.wantMail("acme/shop: 2 findings need")
}

func TestANoStopsAFixFromShipping(t *testing.T) {
	r := drifted(t, shipOne)
	r.scout(func() {
		r.ci("success")()
		_, _ = r.decider().Decide(t.Context(), r.onlyBuild().Finding.ID, decision.Reply{Answer: finding.No})
	})
	r.want(r.onlyBuild().ID, record.BuildWithdrawn, finding.Declined, "has been answered")
}

func TestNothingShipsWithoutEveryConsent(t *testing.T) {
	for name, c := range map[string]struct {
		conf string
		off  switches.Name
	}{"repository": {"checks: [test]\n", switches.Evolve}, "autoship": {shipOne, switches.AutoShip}, "merge": {shipOne, switches.Merge}} {
		t.Run(name, func(t *testing.T) {
			r := drifted(t, c.conf)
			r.turn(c.off, false)
			equal(r, len(r.scout(func() { t.Error("the briefing waited") }).Calls()), 2)
		})
	}
}

func TestOnlyLowFindingsShipAndOnlyWhatThePatchAllows(t *testing.T) {
	r := newRig(t, files{repoconfig.File: shipOne})
	r.turn(switches.AutoShip, true)
	r.scout(nil)
	f, run := r.defect().Finding, &record.Run{ID: "run", Repo: r.repo.ID}
	must(r.planner().Ship(t.Context(), run, []finding.Finding{f}))
	equal(r, len(must(r.DB.Builds(t.Context(), ""))), 0)

	f.Severity, f.Edits = finding.Low, []finding.Edit{{Path: "total.go", Line: 3, Old: "a - b", New: "a + b"}}
	for range 3 {
		_, _ = r.planner().Ship(t.Context(), run, []finding.Finding{f})
		r.after(0)
		r.ci("success")()
	}
	r.want(r.onlyBuild().ID, record.BuildFailed, finding.Waiting, "total.go")
	equal(r, len(r.repo.PullRequests()), 0)
	r.wantMail()
}
