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
