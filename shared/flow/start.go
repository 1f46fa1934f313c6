package flow

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
)

// StaleAfter is when a run that stopped half way is no longer worth resuming.
const StaleAfter = 3 * 24 * time.Hour

// Order asks for a run.
type Order struct {
	Repo, Name string
	// Dir is the checkout and Branch its branch, on a laptop.
	Dir, Branch string
	// Slot is the scheduled time, and an order for the same slot starts nothing. It is zero for a run ordered by hand.
	Slot time.Time
	// Every is the repository's schedule, if it has one.
	Every time.Duration
	// Commit is left empty for the researcher to pin.
	Commit string
	// Topic is left empty for the review of recent changes and the most overdue topic.
	// Again studies it even if its files have not changed.
	Topic string
	Again bool
	Aim   record.Aim
	// Digests asks for the digests that are due, and no audit.
	Digests bool
}

// Answers reports whether a run is what the order asks for, as opposed to an earlier one that must end first.
func (o Order) Answers(run *record.Run) bool {
	return run.Asked == o.Topic && run.Again == o.Again && run.Aim.Equal(o.Aim) && run.Digests == o.Digests && (o.Commit == "" || o.Commit == run.Commit)
}

// Start records the run for an order. If the repository has a run under way that is worth finishing, it returns that.
func (d Env) Start(ctx context.Context, order Order) (*record.Run, error) {
	id := record.RunID(order.Repo, order.Slot)
	byHand := order.Slot.IsZero()
	if byHand {
		order.Slot = d.Now()
		id = record.RunID(order.Repo, order.Slot) + "-" + strings.ToLower(rand.Text()[:4])
	}
	var run *record.Run
	err := d.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if run, err = record.Find[record.Run](ctx, d.DB, id); run != nil || err != nil {
			return err
		}
		repo, err := d.Enrol(ctx, tx, order)
		if err != nil {
			return err
		}
		if run, err = d.resumable(ctx, tx, repo, order); run != nil || err != nil {
			return err
		}
		run = &record.Run{
			ID: id, Repo: order.Repo, Asked: order.Topic, Again: order.Again, Aim: order.Aim, Digests: order.Digests, Commit: order.Commit,
			Branch: order.Branch, Step: record.Research, Started: d.Now(), Touched: d.Now(),
		}
		if repo.Active, repo.Slot = id, order.Slot; !byHand && !order.Digests {
			repo.Scheduled = order.Slot
		}
		tx.Put(run)
		return nil
	})
	return run, err
}

// Enrol adds the repository of an order to a transaction, recording it if it is new.
func (d Env) Enrol(ctx context.Context, tx *record.Tx, order Order) (*record.Repo, error) {
	repo, err := record.Find[record.Repo](ctx, d.DB, record.Tag(order.Repo))
	switch {
	case err != nil:
		return nil, err
	case repo == nil:
		repo = &record.Repo{ID: order.Repo, Added: d.Now()}
	case repo.ID != order.Repo:
		return nil, fmt.Errorf("%s and %s have the same short tag, so they cannot share a home", repo.ID, order.Repo)
	}
	repo.Name, repo.Dir, repo.Every = cmp.Or(order.Name, repo.Name), cmp.Or(order.Dir, repo.Dir), cmp.Or(order.Every, repo.Every)
	tx.Put(repo)
	return repo, nil
}

// resumable returns the repository's unfinished run, or ends it if it has been overtaken.
// A run past its research is always finished: it has findings to tell.
func (d Env) resumable(ctx context.Context, tx *record.Tx, repo *record.Repo, order Order) (*record.Run, error) {
	if repo.Active == "" {
		return nil, nil
	}
	run, err := record.Get[record.Run](ctx, d.DB, repo.Active)
	if err != nil {
		return nil, err
	}
	working := run.Lease.Blocks("", d.Now()) && !d.Exclusive
	if working || run.Step != record.Research || (order.Answers(run) && d.Now().Sub(run.Started) < StaleAfter) {
		return run, nil
	}
	run.Status, run.Summary = cmp.Or(run.Status, briefing.Incomplete), "This run stopped part way, and a newer one took its place."
	_, err = d.EndRun(ctx, tx, run)
	return nil, err
}

// EndRun closes a run and settles what it held in the ledger, which it returns.
func (d Env) EndRun(ctx context.Context, tx *record.Tx, run *record.Run) (*record.Ledger, error) {
	Advance(run, record.Ended)
	run.Finished = d.Now()
	tx.Put(run)
	ledger, err := d.DB.Ledger(ctx, cmp.Or(run.Month, record.Month(d.Now())))
	if err == nil && run.Month != "" {
		ledger.Settle(run.ID, run.Spent)
		tx.Put(ledger)
	}
	return ledger, err
}
