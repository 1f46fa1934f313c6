package building

import (
	"context"
	"fmt"
	"math"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/money"
	"github.com/saturday/saturday/shared/record"
)

// month is the month's cap, with what has a claim on it before any build.
type month struct {
	ledger       *record.Ledger
	most, scouts money.Amount
}

func thisMonth(ctx context.Context, d flow.Desk, caps config.Caps) (month, error) {
	repos, err := record.List[record.Repo](ctx, d.DB, "")
	if err != nil {
		return month{}, err
	}
	ledger, err := d.DB.Ledger(ctx, record.Month(d.Now()))
	return month{ledger, caps.Month, record.ScoutsToCome(repos, caps.Scout, d.Now())}, err
}

func (m month) left() money.Amount { return m.most - m.scouts - m.ledger.Committed() }

// refusal says why nothing is left, and what cap would leave want.
func (m month) refusal(want money.Amount) string {
	enough := math.Ceil((m.most - m.left() + want).Float())
	return fmt.Sprintf("Nothing is left of the month's cap of %s: %s is spent or held, and %s is kept for the scouts to come. "+
		"Wait for next month, or raise caps.month to %.0f (for a stack: saturday setup --month-cap %.0[4]f).", m.most, m.ledger.Committed(), m.scouts, enough)
}
