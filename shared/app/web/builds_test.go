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
	r.device().get(r.link("", signing.Dashboard)).follow("Builds").
		want(http.StatusOK, "The build reached a cap", "2 phases", "$1.00", "$2.00", "It cost $3.00", "Agreed", "It read every caller.").
		follow("Extend it or leave it").press("Leave it").want(http.StatusOK, "Left at its cap")
	r.wantState(f, finding.Waiting)
	r.device().get(r.link(f.ID, signing.Yes)).want(http.StatusOK, "An earlier Yes did not fix this")
}
