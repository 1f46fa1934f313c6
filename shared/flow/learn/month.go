package learn

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/score"
)

// ShortError says that the month's cap has too little left. It is a trial.ErrBudget that no higher --cap mends.
type ShortError struct{ Want, Left money.Amount }

func (e *ShortError) Error() string {
	return fmt.Sprintf("this may spend %s, and the month's cap leaves %s after the scouts to come; raise caps.month, or wait for next month", e.Want, e.Left)
}

func (*ShortError) Unwrap() error { return score.ErrBudget }

// hold sets aside all of want in this month's ledger, leaving the scouts their share, and returns the month.
func hold(ctx context.Context, d flow.Env, tx *record.Tx, caps repoconfig.Caps, id string, want money.Amount) (string, error) {
	spare, err := d.MonthBudget(ctx, record.Month(d.Now()), caps)
	if err != nil {
		return "", err
	}
	if held := spare.Hold(id, want); held < want {
		return "", &ShortError{want, held}
	}
	tx.Put(spare.Ledger)
	return spare.Ledger.Month, nil
}
