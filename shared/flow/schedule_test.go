package flow_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
)

const oneWeek = 7 * 24 * time.Hour

// scheduled is a scheduler with a clock to move, whose executions last until the test ends them.
type scheduled struct {
	schedule.Scheduler
	t        *testing.T
	now      time.Time
	launched []string
	running  []record.Slot
	outage   error
}

// onSchedule starts at six on a Saturday in New York, the day before clocks go forward.
func onSchedule(t *testing.T, repos int, every time.Duration) *scheduled {
	s, backend := &scheduled{t: t, now: time.Date(2027, 3, 13, 11, 0, 0, 0, time.UTC)}, store.Memory()
	s.Env = flow.Env{DB: record.Open(backend), Switches: switches.Stored(backend), Now: func() time.Time { return s.now }}
	s.Slots, s.Launcher = 3, s
	s.keep("cron(0 6 ? * SAT *)")
	for i := range repos {
		s.Fleet = append(s.Fleet, schedule.Watched{Repo: fmt.Sprint("github.com/acme/r", i), Every: every})
	}
	return s
}

func (s *scheduled) keep(cron string) {
	timetable, err := stack.ParseSchedule(cron, "America/New_York")
	s.must(err)
	s.Timetable = timetable
}

func (s *scheduled) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scheduled) Launch(_ context.Context, execution, run string) error {
	if s.outage == nil {
		s.launched, s.running = append(s.launched, execution), append(s.running, record.Slot{Run: run, Execution: execution})
	}
	return s.outage
}

// finish ends the oldest execution's run, as the briefer would, and hands its seat on.
func (s *scheduled) finish() {
	ctx, seat := s.t.Context(), s.running[0]
	s.running = s.running[1:]
	s.must(s.DB.Update(ctx, func(tx *record.Tx) error {
		run, err := record.Get[record.Run](ctx, s.DB, seat.Run)
		s.must(err)
		repo, err := s.DB.Repo(ctx, run.Repo)
		s.must(err)
		run.Step, repo.Active, repo.Finished = record.Ended, "", s.now
		tx.Put(run, repo)
		return nil
	}))
	s.must(s.Release(ctx, seat.Execution))
}

func (s *scheduled) late() time.Duration {
	late, _, err := s.Lateness(s.t.Context())
	s.must(err)
	return late
}

func TestTwoHundredRepositoriesTakeTurns(t *testing.T) {
	s := onSchedule(t, 200, oneWeek)
	for range 3 {
		s.must(s.Tick(t.Context(), s.now))
	}
	for len(s.running) > 0 {
		if want := min(3, 200-len(s.launched)+len(s.running)); len(s.running) != want {
			t.Fatalf("%d are running, want %d", len(s.running), want)
		}
		s.finish()
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(s.launched))); len(distinct) != 200 || len(s.launched) != 200 {
		t.Errorf("%d launches of %d runs", len(s.launched), len(distinct))
	}
}

func TestEveryChoosesAmongSlots(t *testing.T) {
	for _, c := range []struct {
		cron  string
		every time.Duration
		want  string
	}{
		{"cron(0 6 ? * SAT *)", oneWeek, "xxxxxx"}, // the second week is an hour short
		{"cron(0 6 ? * SAT *)", 2 * oneWeek, "x.x.x."},
		{"cron(0 6 ? * SAT *)", time.Hour, "xxxxxx"},
		{"cron(0 6 ? * TUE,SAT *)", oneWeek, "x.x.x."},
	} {
		s, got := onSchedule(t, 1, c.every), ""
		for s.keep(c.cron); len(got) < len(c.want); s.now = s.Timetable.Next(s.now) {
			s.must(s.Tick(t.Context(), s.now))
			if got += "."; len(s.running) > 0 {
				got = got[:len(got)-1] + "x"
				s.finish()
			}
			s.now = s.now.Add(time.Hour)
			if s.must(s.CatchUp(t.Context())); len(s.running) > 0 || s.late() > 0 {
				t.Errorf("%+v: the sweeper found something owed", c)
			}
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARunByHandGoesFirstAndKeepsTheSchedule(t *testing.T) {
	s := onSchedule(t, 6, oneWeek)
	all := s.Fleet
	s.Fleet = all[:5]
	s.must(s.Tick(t.Context(), s.now))
	s.Fleet, s.now = all, s.now.Add(time.Minute)
	run, err := s.Scout(t.Context(), flow.Order{Repo: all[5].Repo})
	s.must(err)
	if s.finish(); s.launched[3] != run.ID {
		t.Errorf("launched %v, want %s fourth", s.launched, run.ID)
	}
	for len(s.running) > 0 {
		s.finish()
	}
	s.now = s.now.Add(6 * 24 * time.Hour)
	_, err = s.Scout(t.Context(), flow.Order{Repo: all[0].Repo})
	s.must(err)
	s.finish()
	s.now, s.launched = s.Timetable.Next(s.now), nil
	for s.must(s.Tick(t.Context(), s.now)); len(s.running) > 0; {
		s.finish()
	}
	if len(s.launched) != 6 {
		t.Errorf("the next slot launched %v", s.launched)
	}
}

func TestALaunchThatFailsIsRepeatedUnderItsName(t *testing.T) {
	s := onSchedule(t, 1, oneWeek)
	s.outage = errors.New("throttled")
	id := record.RunID(s.Fleet[0].Repo, s.now)
	if err := s.Tick(t.Context(), s.now); !errors.Is(err, s.outage) {
		t.Fatal(err)
	}
	s.outage, s.now = nil, s.now.Add(2*time.Hour)
	if s.must(s.CatchUp(t.Context())); !slices.Equal(s.launched, []string{id}) {
		t.Errorf("launched %v", s.launched)
	}
}

func TestStalledRunsGiveWayAndThenRestart(t *testing.T) {
	s := onSchedule(t, 5, oneWeek)
	s.must(s.Tick(t.Context(), s.now))
	s.now = s.now.Add(20 * time.Minute)
	if s.must(s.CatchUp(t.Context())); len(s.launched) != 3 {
		t.Fatalf("after one slice: %v", s.launched)
	}
	s.now = s.now.Add(25 * time.Hour)
	s.must(s.CatchUp(t.Context()))
	if len(s.launched) != 6 || slices.Contains(s.launched[:3], s.launched[4]) || s.launched[5] != s.launched[0]+"_2" {
		t.Errorf("the two that waited should go before a restart: %v", s.launched)
	}
	if s.late() < 24*time.Hour {
		t.Errorf("no run has finished, and the fleet is only %v late", s.late())
	}
}

func TestARepositoryThatLeavesIsOwedNothing(t *testing.T) {
	s := onSchedule(t, 2, oneWeek)
	s.must(s.CatchUp(t.Context()))
	left := s.Fleet[1].Repo
	s.Fleet, s.now = s.Fleet[:1], s.now.Add(2*oneWeek)
	s.must(s.CatchUp(t.Context()))
	repo, err := s.DB.Repo(t.Context(), left)
	if s.must(err); repo.Every != 0 || len(s.launched) != 1 {
		t.Errorf("launched %v; the one that left is %+v", s.launched, repo)
	}
}

func TestARepositoryThatLeavesTheQueueIsNotScouted(t *testing.T) {
	s := onSchedule(t, 5, oneWeek)
	s.must(s.Tick(t.Context(), s.now))
	s.Fleet = nil
	s.must(s.CatchUp(t.Context()))
	for len(s.running) > 0 {
		s.finish()
	}
	runs, err := record.List[record.Run](t.Context(), s.DB, "")
	s.must(err)
	if unended := slices.DeleteFunc(runs, func(r *record.Run) bool { return r.Step == record.Ended }); len(s.launched) != s.Slots || len(unended) > 0 {
		t.Errorf("launched %v, and %d runs are left", s.launched, len(unended))
	}
}
