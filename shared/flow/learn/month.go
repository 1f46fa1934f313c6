package learn

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/budget"
)

// MonthCapError says that the month's cap has too little left. It is a budget.ErrExceeded that no higher --cap mends.
type MonthCapError struct{ Want, Left money.Amount }

func (e *MonthCapError) Error() string {
	return fmt.Sprintf("this may spend %s, and the month's cap leaves %s after the scouts to come; raise caps.month, or wait for next month", e.Want, e.Left)
}

func (*MonthCapError) Unwrap() error { return budget.ErrExceeded }

// hold sets aside all of want in this month's ledger, leaving the scouts their share, and returns the month.
func hold(ctx context.Context, d flow.Env, tx *record.Tx, caps repoconfig.Caps, id string, want money.Amount) (string, error) {
	spare, err := d.MonthBudget(ctx, record.Month(d.Now()), caps)
	if err != nil {
		return "", err
	}
	if held := spare.Hold(id, want); held < want {
		return "", &MonthCapError{want, held}
	}
	tx.Put(spare.Ledger)
	return spare.Ledger.Month, nil
}

// Month is the budget.Account of evals and searches: the ledger of the month in which they began, less its scouts' share.
// Work is counted as it goes, so that a process which is killed leaves only its calls in flight on the books.
type Month struct {
	env  flow.Env
	caps repoconfig.Caps
	name string
}

// ThisMonth opens the account.
func ThisMonth(env flow.Env, caps repoconfig.Caps) Month {
	return Month{env, caps, record.Month(env.Now())}
}

// Covers returns a *MonthCapError if less than want is left. It sets nothing aside.
func (m Month) Covers(ctx context.Context, want money.Amount) error {
	spare, err := m.env.MonthBudget(ctx, m.name, m.caps)
	if err != nil {
		return err
	}
	if left := spare.Left(); left < want {
		return &MonthCapError{Want: want, Left: max(left, 0)}
	}
	return nil
}

// Reserve implements budget.Account.
func (m Month) Reserve(ctx context.Context, most money.Amount) error {
	return m.add(ctx, most, func() error { return m.Covers(ctx, most) })
}

// Adjust implements budget.Account.
func (m Month) Adjust(ctx context.Context, change money.Amount) error {
	return m.add(ctx, change, func() error { return nil })
}

// add reads the ledger before it checks, so that a rival's charge in between is a conflict, and is tried again.
func (m Month) add(ctx context.Context, change money.Amount, check func() error) error {
	return m.env.DB.Update(ctx, func(tx *record.Tx) error {
		ledger, err := m.env.DB.Ledger(ctx, m.name)
		if err != nil {
			return err
		}
		ledger.Spent += change
		tx.Put(ledger)
		return check()
	})
}
