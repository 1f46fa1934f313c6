package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// stallAfter outlasts a slice and the state machine's slowest retries. Too short would only be wasteful:
// of two executions of one run, the lease lets one work.
const stallAfter = 45 * time.Minute

// Launcher starts an execution of the state machine for a run. A name that has been used starts nothing.
type Launcher interface {
	Launch(ctx context.Context, execution, run string) error
}

// RunQueue gives a few seats to the runs that wait in the store. Only a seated run has an execution, so a fleet of any
// size costs nothing while it waits, and calls no faster than a few runs can.
type RunQueue struct {
	flow.Env
	Slots    int
	Launcher Launcher
}

// Release frees the seat of an execution that is over, however it went, and fills it.
func (u RunQueue) Release(ctx context.Context, execution string) error {
	err := u.updateSlots(ctx, func(taken []record.Slot) []record.Slot {
		return slices.DeleteFunc(taken, func(s record.Slot) bool { return s.Execution == execution })
	})
	if err != nil {
		return err
	}
	return u.Fill(ctx)
}

// Fill frees the seats of runs that have ended or stalled, and launches waiting runs in the free ones.
// A seat is recorded before its execution starts, so a launch that fails is repeated under the same name.
func (u RunQueue) Fill(ctx context.Context) error {
	if err := switches.Allow(ctx, u.Switches, switches.Research); err != nil {
		return errors.Unwrap(err)
	}
	var seats *record.Slots
	var unreadable error
	err := u.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if seats, err = u.DB.Slots(ctx); err != nil {
			return err
		}
		before := slices.Clone(seats.Taken)
		seats.Taken = slices.DeleteFunc(seats.Taken, func(s record.Slot) bool { return u.vacated(ctx, s) })
		if unreadable = u.assign(ctx, tx, seats); !slices.Equal(before, seats.Taken) {
			tx.Put(seats)
		}
		return nil
	})
	if err != nil {
		return err
	}
	failures := []error{unreadable}
	for _, seat := range seats.Taken {
		if !seat.Launched {
			failures = append(failures, u.launch(ctx, seat))
		}
	}
	return errors.Join(failures...)
}

func (u RunQueue) vacated(ctx context.Context, seat record.Slot) bool {
	run, err := record.Get[record.Run](ctx, u.DB, seat.Run)
	if err != nil {
		return u.Now().Sub(seat.Since) > stallAfter
	}
	return run.Step == record.Ended || (seat.Launched && u.stalled(run))
}

func awaitsSlot(run *record.Run) bool { return run.Executions == 0 || run.Status == briefing.Paused }

func (u RunQueue) stalled(run *record.Run) bool {
	now := u.Now()
	return !run.Lease.Blocks("", now) && now.Sub(run.Touched) > stallAfter && now.Sub(run.Launched) > stallAfter
}

// assign fills the free seats. A run that cannot be read is passed over and reported.
func (u RunQueue) assign(ctx context.Context, tx *record.Tx, seats *record.Slots) error {
	if len(seats.Taken) >= u.Slots {
		return nil
	}
	queue, err := u.queue(ctx)
	failures := []error{err}
	var again []*record.Run
	for _, id := range queue {
		if len(seats.Taken) >= u.Slots {
			break
		}
		if slices.ContainsFunc(seats.Taken, func(s record.Slot) bool { return s.Run == id }) {
			continue
		}
		switch run, err := record.Get[record.Run](ctx, u.DB, id); {
		case err != nil:
			failures = append(failures, err)
		case run.Step == record.Ended:
		case awaitsSlot(run):
			u.take(tx, seats, run)
		case u.stalled(run):
			again = append(again, run)
		}
	}
	// Runs that failed come last and in turn, so that they cannot keep the seats from the rest.
	slices.SortStableFunc(again, func(a, b *record.Run) int { return a.Launched.Compare(b.Launched) })
	for _, run := range again[:min(len(again), u.Slots-len(seats.Taken))] {
		u.take(tx, seats, run)
	}
	return errors.Join(failures...)
}

// queue lists the runs under way: first those that someone ordered by hand, then by how long their
// repositories have gone without one, so that the month's cap does not always run out on the same ones.
func (u RunQueue) queue(ctx context.Context) ([]string, error) {
	repos, err := record.List[record.Repo](ctx, u.DB, "")
	scheduled := func(r *record.Repo) int {
		if r.Slot.Equal(r.Scheduled) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(repos, func(a, b *record.Repo) int {
		return cmp.Or(scheduled(a)-scheduled(b), a.Finished.Compare(b.Finished))
	})
	var runs []string
	for _, repo := range repos {
		if repo.Active != "" {
			runs = append(runs, repo.Active)
		}
	}
	return runs, err
}

func (u RunQueue) take(tx *record.Tx, seats *record.Slots, run *record.Run) {
	run.Executions++
	run.Launched, run.Status = u.Now(), ""
	tx.Put(run)
	seat := record.Slot{Run: run.ID, Execution: run.ID, Since: u.Now()}
	if run.Executions > 1 {
		seat.Execution = fmt.Sprintf("%s_%d", run.ID, run.Executions)
	}
	seats.Taken = append(seats.Taken, seat)
}

func (u RunQueue) launch(ctx context.Context, seat record.Slot) error {
	if err := u.Launcher.Launch(ctx, seat.Execution, seat.Run); err != nil {
		return err
	}
	return u.updateSlots(ctx, func(taken []record.Slot) []record.Slot {
		if i := slices.IndexFunc(taken, func(s record.Slot) bool { return s.Execution == seat.Execution }); i >= 0 {
			taken[i].Launched = true
		}
		return taken
	})
}

func (u RunQueue) updateSlots(ctx context.Context, change func([]record.Slot) []record.Slot) error {
	return u.DB.Update(ctx, func(tx *record.Tx) error {
		seats, err := u.DB.Slots(ctx)
		if err == nil {
			seats.Taken = change(seats.Taken)
			tx.Put(seats)
		}
		return err
	})
}
