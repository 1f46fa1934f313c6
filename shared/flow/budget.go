package flow

import (
	"context"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

// MonthBudget is what a month's cap leaves for work other than scouts, which come first.
type MonthBudget struct {
	Ledger *record.Ledger
	// Scouts is what is kept of Cap for the scouts to come.
	Cap, Scouts money.Amount
}

// MonthBudget reads a month's ledger and the schedule. Whoever calls Hold must put the Ledger.
func (d Env) MonthBudget(ctx context.Context, month string, caps repoconfig.Caps) (MonthBudget, error) {
	repos, err := record.List[record.Repo](ctx, d.DB, "")
	if err != nil {
		return MonthBudget{}, err
	}
	ledger, err := d.DB.Ledger(ctx, month)
	return MonthBudget{ledger, caps.Month, record.ScoutsToCome(repos, caps.Scout, d.Now())}, err
}

// Left is below zero when the scouts alone may need more than the month has.
func (s MonthBudget) Left() money.Amount { return s.Cap - s.Scouts - s.Ledger.Committed() }

// Hold sets aside up to want for id, and returns what id holds.
func (s MonthBudget) Hold(id string, want money.Amount) money.Amount {
	return s.Ledger.Hold(id, want, s.Cap-s.Scouts)
}

// Settle adds to a transaction that id spent this much of what it held in a month.
func (d Env) Settle(ctx context.Context, tx *record.Tx, month, id string, spent money.Amount) error {
	ledger, err := d.DB.Ledger(ctx, month)
	if err == nil {
		ledger.Settle(id, spent)
		tx.Put(ledger)
	}
	return err
}
