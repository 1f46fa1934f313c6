package search_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/llm/budget"
)

// scorer charges a cent a run. It reports the first broken cases of each call as broken, and leaves out the last dropped.
type scorer struct {
	score.Scorer
	funds           *budget.Shared
	broken, dropped int
}

func (s scorer) Score(ctx context.Context, files []harness.File, cases []score.Case, _ int) (runs []score.Run, err error) {
	for i, c := range cases[:len(cases)-s.dropped] {
		run := score.Run{Case: c.ID, Quality: float64(len(files)), Trace: []score.Step{{Text: "the case's own words"}}}
		if i < s.broken {
			run.Error = "it crashed"
		}
		runs = append(runs, run)
	}
	price := money.Amount(len(runs)) * money.Cent
	return runs, s.funds.Spend(ctx, price, func() (money.Amount, error) { return price, nil })
}

func cases(n int) (all []score.Case) {
	for i := range n {
		all = append(all, score.Case{ID: fmt.Sprint(i)})
	}
	return all
}

// start returns what a new process would have: the same store, and a full budget.
func start(t *testing.T, blobs blob.Store) (search.Runner, *budget.Shared) {
	t.Helper()
	funds := budget.NewShared(money.Dollar)
	journal, err := search.OpenJournal(t.Context(), blobs, "journal.json", funds)
	if err != nil {
		t.Fatal(err)
	}
	return search.Runner{Scorer: scorer{funds: funds}, Journal: journal, BatchSize: 4}, funds
}

func TestAQueryStoppedBeforeAnyBatchPaysForEachRunOnce(t *testing.T) {
	candidate, errStop := []harness.File{{Path: "AGENTS.md", Text: "Be brief."}}, errors.New("stopped")
	for stop := range 6 {
		blobs, left := blob.Memory(), stop
		runner, _ := start(t, blobs)
		runner.BeforeBatch = func(context.Context) error {
			if left--; left < 0 {
				return errStop
			}
			return nil
		}
		if _, err := runner.Heldout(t.Context(), nil, candidate, cases(10), 1, gate.Options{}); !errors.Is(err, errStop) {
			t.Fatalf("before batch %d: %v", stop, err)
		}
		runner, funds := start(t, blobs)
		paired, err := runner.Heldout(t.Context(), nil, candidate, cases(10), 1, gate.Options{})
		if err != nil || len(paired) != 10 || paired[9].Baseline[0] != 0 || paired[9].Candidate[0] != 1 || funds.Spent() != 20*money.Cent {
			t.Errorf("stopped before batch %d: spent %s on %+v: %v", stop, funds.Spent(), paired, err)
		}
		if stored, err := blobs.Get(t.Context(), "journal.json"); err != nil || strings.Contains(string(stored), "own words") {
			t.Errorf("the journal holds a trace (%v)", err)
		}
	}
}

func TestBothStoredFormatsResume(t *testing.T) {
	for data, want := range map[string]string{`0.25`: "new", `{"spent": 0.25, "proposed": {"edits": ["saved"]}, "runs": {}}`: "saved"} {
		blobs := blob.Memory()
		if err := blobs.Put(t.Context(), "journal.json", []byte(`{"format": 1, "data": `+data+`}`)); err != nil {
			t.Fatal(err)
		}
		for _, idea := range []string{"new", "newer"} {
			runner, funds := start(t, blobs)
			got, err := search.ProposeOnce(runner.Journal, func() (map[string][]string, error) { return map[string][]string{"edits": {idea}}, nil })
			if err != nil || got["edits"][0] != want || funds.Spent() != 25*money.Cent {
				t.Errorf("%s: proposed %v with %s spent: %v", data, got, funds.Spent(), err)
			}
		}
	}
}

func TestAnUnusableBaselineIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		scorer  scorer
		refused bool
	}{"half broken": {scorer{broken: 2}, false}, "mostly broken": {scorer{broken: 3}, true}, "a run missing": {scorer{dropped: 1}, true}} {
		c.scorer.funds = budget.NewShared(money.Dollar)
		if _, err := (search.Runner{Scorer: c.scorer, RefuseBroken: true}).Baseline(t.Context(), nil, cases(4), 1); (err != nil) != c.refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestARoundInBatchesStopsAtTheFirstError(t *testing.T) {
	runner, funds := start(t, blob.Memory())
	candidates := [][]harness.File{{{Path: "a"}}, {{Path: "b"}}, {{Path: "c"}}}
	err := runner.Round(t.Context(), candidates, search.Bar{Cases: cases(60), Repeats: 1}, func(_ int, _ []score.Run, err error) error { return err })
	if !errors.Is(err, budget.ErrExceeded) || funds.Spent() != money.Dollar || runner.Journal.RunCount() != 100 {
		t.Errorf("spent %s on %d runs: %v", funds.Spent(), runner.Journal.RunCount(), err)
	}
}
