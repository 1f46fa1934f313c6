package evolving

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/money"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/trial"
)

type pointer[T any] interface {
	*T
	record.Record
}

// addNew stores those of a repository's records that are not there yet, each after prepare, and counts them.
func addNew[T any, P pointer[T]](ctx context.Context, db *record.DB, repo string, all []P, id func(P) string, prepare func(P)) (added int, err error) {
	stored, err := record.List[T, P](ctx, db, record.Prefix(repo))
	if err != nil {
		return 0, err
	}
	known := map[string]bool{}
	for _, r := range stored {
		known[id(r)] = true
	}
	var fresh []P
	for _, r := range all {
		if !known[id(r)] {
			prepare(r)
			known[id(r)], fresh = true, append(fresh, r)
		}
	}
	for some := range slices.Chunk(fresh, perCommit) {
		var count int
		err := db.Update(ctx, func(tx *record.Tx) error {
			count = 0
			for _, r := range some {
				if raced, err := record.Find[T, P](ctx, db, id(r)); err != nil {
					return err
				} else if raced == nil {
					count++
					tx.Put(r)
				}
			}
			return nil
		})
		if err != nil {
			return added, err
		}
		added += count
	}
	return added, nil
}

// forget deletes a repository's stale records. Any beyond one commit's worth go the next time.
func forget[T any, P pointer[T]](ctx context.Context, db *record.DB, repo string, stale func(P) bool) error {
	return db.Update(ctx, func(tx *record.Tx) error {
		all, err := record.List[T, P](ctx, db, record.Prefix(repo))
		all = slices.DeleteFunc(all, func(r P) bool { return !stale(r) })
		for _, r := range all[:min(len(all), perCommit)] {
			tx.Delete(r)
		}
		return err
	})
}

// ShortError says that the month's cap has too little left. It is a trial.ErrBudget that no higher --cap mends.
type ShortError struct{ Want, Left money.Amount }

func (e *ShortError) Error() string {
	return fmt.Sprintf("this may spend %s, and the month's cap leaves %s after the scouts to come; raise caps.month, or wait for next month", e.Want, e.Left)
}

func (*ShortError) Unwrap() error { return trial.ErrBudget }

// hold sets aside all of want in this month's ledger, leaving the scouts their share, and returns the month.
func hold(ctx context.Context, d flow.Desk, tx *record.Tx, caps config.Caps, id string, want money.Amount) (string, error) {
	repos, err := record.List[record.Repo](ctx, d.DB, "")
	if err != nil {
		return "", err
	}
	ledger, err := d.DB.Ledger(ctx, record.Month(d.Now()))
	if err != nil {
		return "", err
	}
	if held := ledger.Hold(id, want, caps.Month-record.ScoutsToCome(repos, caps.Scout, d.Now())); held < want {
		return "", &ShortError{want, held}
	}
	tx.Put(ledger)
	return ledger.Month, nil
}

func settle(ctx context.Context, d flow.Desk, tx *record.Tx, month, id string, spent money.Amount) error {
	ledger, err := d.DB.Ledger(ctx, month)
	if err == nil {
		ledger.Settle(id, spent)
		tx.Put(ledger)
	}
	return err
}
