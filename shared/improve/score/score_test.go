package score_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
)

func TestParallelWorkFillsThePurseButNeverPassesIt(t *testing.T) {
	purse := score.NewPurse(money.Dollar)
	var saved atomic.Int64
	purse.Resume(20*money.Cent, func(total money.Amount) error {
		if saved.Store(int64(total)); total > money.Dollar {
			t.Errorf("%s is committed", total)
		}
		return nil
	})
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			err := purse.Spend(t.Context(), 30*money.Cent, func() (money.Amount, error) {
				if money.Amount(saved.Load()) < 50*money.Cent {
					t.Error("work began before its hold was saved")
				}
				return 10 * money.Cent, nil
			})
			if err != nil && !errors.Is(err, score.ErrBudget) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if purse.Spent() != 80*money.Cent {
		t.Errorf("spent %s, want all that leaves no room for a hold", purse.Spent())
	}
}

func TestSummaryCountsCasesNotRuns(t *testing.T) {
	s := score.Summarise([]score.Run{
		{Case: "a", Quality: 1, Cost: 2, Habits: score.Habits{"checked": false}},
		{Case: "b", Quality: 1, Cost: 4}, {Case: "b", Quality: 0, Cost: 4}, {Case: "b", Quality: 0.5, Cost: 4},
	})
	if s.Cases != 2 || s.Quality.Mean != 0.75 || s.Quality.Low != 0.5 || s.Cost.Mean != 3 || s.Worst != 0.5 || s.Bounded != 0.5 {
		t.Errorf("%+v", s)
	}
}
