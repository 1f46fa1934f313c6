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

// MonthCapError means that too little is left of the month's cap. It wraps budget.ErrExceeded, but a higher --cap does
// not help.
type MonthCapError struct{ Want, Left money.Amount }

func (e *MonthCapError) Error() string {
	return fmt.Sprintf("this may spend %s, and the month's cap leaves %s after its remaining scouts; raise caps.month, or wait for next month", e.Want, e.Left)
}

func (*MonthCapError) Unwrap() error { return budget.ErrExceeded }

// hold reserves want in this month's ledger, after the share kept for scouts, and returns the month.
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

// Month is a budget.Account that charges the ledger of the month in which work began, and leaves the scouts their share.
// Each call is charged as it happens, so a killed process is overcharged only for its unfinished calls.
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

// add reads the ledger before it checks, so that another process's charge in between causes a conflict and a retry.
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
