package eval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/money"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/trial"
)

// WithinMonth holds what is left in a purse in the month's ledger while work runs, and then books what it spent.
// It leaves the month's scheduled scouts their share. Work that is killed keeps its hold.
func WithinMonth(ctx context.Context, desk flow.Desk, caps config.Caps, purse *trial.Purse, work func() error) error {
	id, month, want, before := "eval-"+rand.Text(), record.Month(desk.Now()), purse.Left(), purse.Spent()
	change := func(ctx context.Context, edit func(*record.Ledger) error) error {
		return desk.DB.Update(ctx, func(tx *record.Tx) error {
			ledger, err := desk.DB.Ledger(ctx, month)
			if err != nil {
				return err
			}
			tx.Put(ledger)
			return edit(ledger)
		})
	}
	repos, err := record.List[record.Repo](ctx, desk.DB, "")
	if err != nil {
		return err
	}
	limit := caps.Month - record.ScoutsToCome(repos, caps.Scout, desk.Now())
	err = change(ctx, func(ledger *record.Ledger) error {
		if held := ledger.Hold(id, want, limit); held < want {
			return shortOf(want, held)
		}
		return nil
	})
	if err != nil {
		return err
	}
	failure := work()
	return errors.Join(failure, change(context.WithoutCancel(ctx), func(ledger *record.Ledger) error {
		ledger.Settle(id, purse.Spent()-before)
		return nil
	}))
}

func shortOf(want, left money.Amount) error {
	return fmt.Errorf("this may spend %s, and the month's cap leaves %s after its scheduled scouts; lower --cap, or raise caps.month in the settings", want, left)
}
