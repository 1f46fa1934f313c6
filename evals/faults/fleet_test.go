package faults

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/schedule"
)

// oneBroken is a code host on which one repository never answers.
type oneBroken struct {
	codeHost
	repo string
}

func (b oneBroken) Head(ctx context.Context, repo string) (string, error) {
	if repo == b.repo {
		return "", &codehost.Error{Status: 500, Message: "GitHub failed"}
	}
	return b.codeHost.Head(ctx, repo)
}

func newFleet(t *testing.T, repos int) *world {
	w := newWorld(t, onSQLite(), nil)
	w.fleet, w.owner = nil, nil
	for i := range repos {
		name := fmt.Sprintf("acme/shop-%03d", i)
		w.fleet = append(w.fleet, schedule.Watched{Repo: "github.com/" + name, Name: name, Every: week})
	}
	return w
}

// statuses plays a fleet's slot, checks the invariants, and counts how the runs ended.
func statuses(w *world) map[briefing.Status]int {
	w.play()
	for _, breach := range w.audit() {
		w.t.Error(breach)
	}
	ended := map[briefing.Status]int{}
	for _, run := range all[record.Run](w) {
		ended[run.Status]++
	}
	spent := must(w.db().Ledger(w.t.Context(), record.Month(slot()))).Spent
	w.t.Logf("%v, at most %d at once, %s of %s, %d calls", ended, w.busiest, spent, w.caps.Month, len(w.injector.calls))
	return ended
}

func TestOneBrokenRepositoryHarmsNoOther(t *testing.T) {
	w := newFleet(t, size(20, 200))
	broken := w.fleet[7].Repo
	// At this price the whole fleet fits in the default month.
	w.caps, w.price.Output, w.host = repoconfig.DefaultCaps(), 4*money.Dollar, oneBroken{w.host, broken}
	if ended := statuses(w); ended[briefing.Briefed] != len(w.fleet)-1 || w.busiest != seats {
		t.Errorf("the runs ended as %v, with %d at once", ended, w.busiest)
	}
	for _, run := range all[record.Run](w) {
		if waited := run.Finished.Sub(slot()); (run.Repo == broken) != (waited > 0) || waited > time.Hour {
			t.Errorf("%s ended as %s after %s; only the broken one should have waited for retries", run.Repo, run.Status, waited)
		}
	}
}

func TestAFleetThatWantsMoreThanTheMonthsCapStopsAtIt(t *testing.T) {
	w := newFleet(t, 20)
	w.caps.Month = 14 * money.Dollar
	if ended := statuses(w); ended[briefing.Briefed] < 8 || ended[briefing.Incomplete] < 10 {
		t.Errorf("the cap pays for nine runs at most, and they ended as %v", ended)
	}
}
