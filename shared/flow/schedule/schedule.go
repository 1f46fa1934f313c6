// Package schedule starts the runs that are due on a stack, a few at a time, and records a laptop's weekly schedule.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

const (
	// missedAfter is how long after a slot its event is taken to be lost.
	missedAfter = 10 * time.Minute
	// slack lets a slot count that comes a little early, as daylight saving makes one.
	slack = 3 * time.Hour
)

// ErrNotWatched refuses a repository that the owner's settings do not list.
var ErrNotWatched = errors.New("it is not one of the stack's repositories; add it with saturday setup")

// Timetable is the slots at which scheduled runs start.
type Timetable interface {
	// Next returns the first slot after t, and Last the latest that is not after t.
	Next(t time.Time) time.Time
	Last(t time.Time) time.Time
}

// Watched is a repository on the schedule.
type Watched struct {
	Repo, Name string
	// Every says which slots it takes: the first that comes this long after its last.
	Every time.Duration
	// PublicBriefs lets its briefs be committed while it is public. A brief can describe a hole that is not yet fixed.
	PublicBriefs bool
}

// Fleet is the repositories in the owner's settings.
type Fleet []Watched

// Find returns the repository with that id.
func (f Fleet) Find(repo string) (Watched, bool) {
	if i := slices.IndexFunc(f, func(w Watched) bool { return w.Repo == repo }); i >= 0 {
		return f[i], true
	}
	return Watched{}, false
}

// Scheduler records the runs of a fleet of repositories as they fall due. Its Usher then gets them going.
type Scheduler struct {
	RunQueue
	Fleet     Fleet
	Timetable Timetable
}

// Tick starts the repositories that are due at a slot. Repeating it starts nothing, and one repository's failure
// holds up no other. While research is switched off it does nothing, and CatchUp makes that good later.
func (s Scheduler) Tick(ctx context.Context, slot time.Time) error {
	return s.order(ctx, slot, func(w Watched, repo *record.Repo) bool {
		return repo == nil || repo.Scheduled.IsZero() || !s.due(w, repo).After(slot)
	})
}

// CatchUp starts what the latest slot should have started, and the runs that stalled or were paused.
// A repository that was added after that slot waits for the next.
func (s Scheduler) CatchUp(ctx context.Context) error {
	err := s.enrolFleet(ctx)
	slot := s.Timetable.Last(s.Now().Add(-missedAfter))
	return errors.Join(err, s.order(ctx, slot, func(w Watched, repo *record.Repo) bool {
		return repo != nil && !s.due(w, repo).After(slot)
	}))
}

// Scout starts a run that the owner ordered by hand, ahead of those that the schedule has queued.
// As with Start, the result may be an earlier run that must end first.
func (s Scheduler) Scout(ctx context.Context, order flow.Order) (*record.Run, error) {
	w, watched := s.Fleet.Find(order.Repo)
	if !watched {
		return nil, fmt.Errorf("%s: %w", order.Repo, ErrNotWatched)
	}
	if err := switches.Allow(ctx, s.Switches, switches.Research); err != nil {
		return nil, err
	}
	order.Name, order.Every = w.Name, w.Every
	run, err := s.Start(ctx, order)
	if err != nil {
		return nil, err
	}
	return run, s.Fill(ctx)
}

// Lateness is how long the most overdue repository has waited for a run to finish. A pause does not excuse it,
// since a pause that was forgotten looks just like a quiet week.
func (s Scheduler) Lateness(ctx context.Context) (late time.Duration, repo string, err error) {
	known, err := s.known(ctx)
	for _, w := range s.Fleet {
		r := known[w.Repo]
		if r == nil {
			continue
		}
		owed := s.due(w, r)
		if r.Active != "" && r.Slot.Before(owed) {
			owed = r.Slot
		}
		if wait := s.Now().Sub(owed); wait > late {
			late, repo = wait, w.Repo
		}
	}
	return late, repo, err
}

// due is the slot of a repository's next scheduled run.
func (s Scheduler) due(w Watched, repo *record.Repo) time.Time {
	if repo.Scheduled.IsZero() {
		return s.Timetable.Next(repo.Added)
	}
	return s.Timetable.Next(repo.Scheduled.Add(max(w.Every-slack, 0)))
}

func (s Scheduler) order(ctx context.Context, slot time.Time, due func(Watched, *record.Repo) bool) error {
	if err := switches.Allow(ctx, s.Switches, switches.Research); err != nil {
		return errors.Unwrap(err) // a switch that is off is no failure; one that cannot be read is
	}
	known, err := s.known(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, w := range s.Fleet {
		repo := known[w.Repo]
		busy := repo != nil && repo.Active != "" && s.Now().Sub(repo.Slot) < flow.StaleAfter
		audit := due(w, repo)
		if busy || (!audit && !digestDue(repo, slot)) {
			continue
		}
		if _, err := s.Start(ctx, flow.Order{Repo: w.Repo, Name: w.Name, Slot: slot, Every: w.Every, Digests: !audit}); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.Repo, err))
		}
	}
	return errors.Join(append(failures, s.Fill(ctx))...)
}

func (s Scheduler) known(ctx context.Context) (map[string]*record.Repo, error) {
	repos, err := record.List[record.Repo](ctx, s.DB, "")
	known := make(map[string]*record.Repo, len(repos))
	for _, repo := range repos {
		known[repo.ID] = repo
	}
	return known, err
}

// enrolFleet brings the records in line with the settings. A repository is then owed a run even if the schedule
// never fires, and one that has left the fleet has no more of the month's cap kept for it.
func (s Scheduler) enrolFleet(ctx context.Context) error {
	known, err := s.known(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, w := range s.Fleet {
		if repo := known[w.Repo]; repo == nil || repo.Every != w.Every {
			failures = append(failures, s.watch(ctx, w))
		}
		delete(known, w.Repo)
	}
	for _, repo := range known {
		if repo.Every != 0 {
			failures = append(failures, s.unwatch(ctx, repo.ID))
		}
	}
	return errors.Join(failures...)
}

func (s Scheduler) watch(ctx context.Context, w Watched) error {
	return s.DB.Update(ctx, func(tx *record.Tx) error {
		repo, err := s.Enrol(ctx, tx, flow.Order{Repo: w.Repo, Name: w.Name})
		if err == nil {
			repo.Every = w.Every
		}
		return err
	})
}

// unwatch also ends a run whose research waits for a seat, since nobody wants it paid for any more.
func (s Scheduler) unwatch(ctx context.Context, id string) error {
	return s.DB.Update(ctx, func(tx *record.Tx) error {
		repo, err := s.DB.Repo(ctx, id)
		if err != nil {
			return err
		}
		repo.Every = 0
		if tx.Put(repo); repo.Active == "" {
			return nil
		}
		run, err := record.Get[record.Run](ctx, s.DB, repo.Active)
		if err != nil || run.Step != record.Research || !awaitsSlot(run) {
			return err
		}
		repo.Active, run.Status, run.Summary = "", briefing.Incomplete, "This run was called off, because the repository is no longer watched."
		_, err = s.EndRun(ctx, tx, run)
		return err
	})
}

// digestDue reports whether a slot between a repository's audits should start a run for its digests alone.
func digestDue(repo *record.Repo, slot time.Time) bool {
	return repo != nil && repo.Slot.Before(slot) && slices.ContainsFunc(repo.Topics, func(t coverage.TopicDue) bool { return t.Gathers && t.Due(slot) })
}
