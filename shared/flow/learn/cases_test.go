package learn

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

func casesOf(dev, heldout int) (set caseSet) {
	for split, n := range map[score.Split]int{score.Tune: dev, score.Heldout: heldout} {
		for i := range n {
			set.all = append(set.all, record.Case{ID: fmt.Sprint(split, i), Split: split})
		}
	}
	return set
}

func TestTheDevBatchLeadsWithThePatternsCasesAndKeepsRoomForOthers(t *testing.T) {
	dev, heldout := casesOf(10, 100).pick(evolve.Rule{Own: []string{"tune5", "tune6", "tune7", "tune8", "heldout99"}})
	var ids []string
	for _, c := range dev {
		ids = append(ids, c.ID)
	}
	if !slices.Equal(ids, []string{"tune5", "tune6", "tune7", "tune0", "tune1"}) || len(heldout) != mostHeldout || heldout[0].ID != "heldout99" {
		t.Errorf("dev cases %q, and %d held-out ones from %s", ids, len(heldout), heldout[0].ID)
	}
}

func TestTheShortfallCountsTheAnswersThatASearchNeeds(t *testing.T) {
	own := evolve.Rule{Own: []string{"tune0", "heldout0"}}
	for name, c := range map[string]struct {
		rule             evolve.Rule
		heldout, answers int
	}{
		"enough":                 {own, 10, 0},
		"three short":            {own, 7, 6},
		"no held-out of its own": {evolve.Rule{Own: []string{"tune0"}}, 10, 2},
		"pruning at 5 points":    {evolve.Rule{Pruning: true, Margin: 5}, 58, 2},
		"pruning at 15 points":   {evolve.Rule{Pruning: true, Margin: 15}, 19, 0},
	} {
		if answers, why := casesOf(5, c.heldout).shortfall(c.rule); answers != c.answers || (why == "") != (answers == 0) {
			t.Errorf("%s: %d answers: %s", name, answers, why)
		}
	}
}

func TestHeldOutCasesAreReplacedAfterTheirLastQuery(t *testing.T) {
	db, proposal := record.Open(store.Memory()), &record.Proposal{Task: record.Task[record.ProposalState]{ID: "p", Repo: "github.com/acme/shop"}}
	var stored []*record.Case
	for i := range 100 {
		stored = append(stored, &record.Case{ID: record.NewID(proposal.Repo, "case", fmt.Sprint(i))})
	}
	if _, err := addNew(t.Context(), db, proposal.Repo, stored, func(c *record.Case) string { return c.ID }, func(*record.Case) {}); err != nil {
		t.Fatal(err)
	}
	heldout := func() []string {
		set, err := loadCaseSet(t.Context(), db, proposal.Repo, false)
		if err != nil {
			t.Fatal(err)
		}
		var ids []string
		for _, c := range set.all {
			if c.Split == score.Heldout {
				ids = append(ids, c.ID)
			}
		}
		return ids
	}
	first := heldout()
	for n := 1; n <= gate.Queries; n++ {
		if !slices.Equal(heldout(), first) {
			t.Fatalf("the held-out cases changed before query %d", n)
		}
		if err := ask(t.Context(), db, proposal, n); err != nil {
			t.Fatal(err)
		}
	}
	if next := heldout(); len(next) < gate.Fewest || slices.ContainsFunc(next, func(id string) bool { return slices.Contains(first, id) }) {
		t.Errorf("%q was followed by %q", first, next)
	}
}

func TestAPatternIsOfferedAgainOnlyWithANewCorrectionOrAfter90Days(t *testing.T) {
	now := time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		state               record.ProposalState
		ended, lastReported time.Duration // before now
		due                 bool
	}{
		"refused":                {record.ProposalRefused, 90 * day, 91 * day, false},
		"refused long ago":       {record.ProposalRefused, 91 * day, 92 * day, true},
		"refused, then repeated": {record.ProposalRefused, 2 * day, day, true},
		"open, then repeated":    {record.ProposalOpen, 2 * day, day, false},
		"failed":                 {record.ProposalFailed, day, 2 * day, true},
	} {
		p := Pattern{Proposal: &record.Proposal{Task: record.Task[record.ProposalState]{State: c.state, Since: now.Add(-c.ended)}}, corrections: []correction.Correction{{At: now.Add(-c.lastReported)}}}
		if p.due(now) != c.due {
			t.Errorf("%s: due is %t", name, !c.due)
		}
	}
}

func TestARevertsReasonNamesNobody(t *testing.T) {
	got := reasonIn("Revert the fix\n\nAs @ada says, it breaks user@host logins and `x @Override`.\n\nSigned-off-by: Ada <ada@example.com>")
	if strings.Contains(strings.ToLower(got), "ada") || !strings.Contains(got, "As @someone says, it breaks user@host logins and `x @Override`.") {
		t.Errorf("got %q", got)
	}
}
