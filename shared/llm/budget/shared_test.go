package budget_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/budget"
)

func TestParallelWorkFillsTheBudgetButNeverPassesIt(t *testing.T) {
	shared := budget.NewShared(money.Dollar)
	var saved atomic.Int64
	shared.Resume(20*money.Cent, func(total money.Amount) error {
		if saved.Store(int64(total)); total > money.Dollar {
			t.Errorf("%s is committed", total)
		}
		return nil
	})
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			err := shared.Spend(t.Context(), 30*money.Cent, func() (money.Amount, error) {
				if money.Amount(saved.Load()) < 50*money.Cent {
					t.Error("work began before its hold was saved")
				}
				return 10 * money.Cent, nil
			})
			if err != nil && !errors.Is(err, budget.ErrExceeded) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if shared.Spent() != 80*money.Cent {
		t.Errorf("spent %s, want all that leaves no room for a hold", shared.Spent())
	}
}
