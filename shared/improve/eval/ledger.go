package eval

import (
	"context"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
)

// Month is the trial.Account of evals and searches: the ledger of the month in which they began, less its scouts' share.
// Work is counted as it goes, so that a process which is killed leaves only its calls in flight on the books.
type Month struct {
	desk flow.Env
	caps repoconfig.Caps
	name string
}

// ThisMonth opens the account.
func ThisMonth(desk flow.Env, caps repoconfig.Caps) Month {
	return Month{desk, caps, record.Month(desk.Now())}
}

// Covers returns a *evolving.ShortError if less than want is left. It sets nothing aside.
func (m Month) Covers(ctx context.Context, want money.Amount) error {
	spare, err := m.desk.MonthBudget(ctx, m.name, m.caps)
	if err != nil {
		return err
	}
	if left := spare.Left(); left < want {
		return &learn.MonthCapError{Want: want, Left: max(left, 0)}
	}
	return nil
}

// Reserve implements trial.Account.
func (m Month) Reserve(ctx context.Context, most money.Amount) error {
	return m.add(ctx, most, func() error { return m.Covers(ctx, most) })
}

// Adjust implements trial.Account.
func (m Month) Adjust(ctx context.Context, change money.Amount) error {
	return m.add(ctx, change, func() error { return nil })
}

// add reads the ledger before it checks, so that a rival's charge in between is a conflict, and is tried again.
func (m Month) add(ctx context.Context, change money.Amount, check func() error) error {
	return m.desk.DB.Update(ctx, func(tx *record.Tx) error {
		ledger, err := m.desk.DB.Ledger(ctx, m.name)
		if err != nil {
			return err
		}
		ledger.Spent += change
		tx.Put(ledger)
		return check()
	})
}
