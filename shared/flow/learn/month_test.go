package learn_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/llm/budget"
)

func TestTheMonthBooksAllThatIsSpentAndRefusesWhatCannotFit(t *testing.T) {
	now := time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)
	env := flow.Env{DB: record.Open(store.Memory()), Now: func() time.Time { return now }}
	booked := func() money.Amount {
		ledger, err := env.DB.Ledger(t.Context(), record.Month(now))
		if err != nil {
			t.Fatal(err)
		}
		return ledger.Committed()
	}
	funds := budget.NewShared(100 * money.Dollar)
	funds.Charge(learn.ThisMonth(env, repoconfig.Caps{Month: 5 * money.Dollar}))

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := funds.Spend(ctx, 3*money.Dollar, func() (money.Amount, error) {
		if interrupt(); booked() != 3*money.Dollar {
			t.Errorf("a kill now would leave %s on the books", booked())
		}
		return money.Dollar, nil
	})
	if err != nil || booked() != money.Dollar {
		t.Fatalf("interrupted work is booked at %s: %v", booked(), err)
	}
	err = funds.Spend(t.Context(), 5*money.Dollar, func() (money.Amount, error) { return 0, errors.New("it ran") })
	if short, ok := errors.AsType[*learn.MonthCapError](err); !ok || short.Left != 4*money.Dollar || booked() != money.Dollar {
		t.Fatalf("work that cannot fit left %s on the books: %v", booked(), err)
	}
	// A user's command can spend more than it was allowed.
	err = funds.Spend(t.Context(), money.Dollar, func() (money.Amount, error) { return 6 * money.Dollar, nil })
	if err != nil || booked() != 7*money.Dollar {
		t.Errorf("an overrun is booked at %s: %v", booked(), err)
	}
}
