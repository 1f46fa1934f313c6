package flow_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func (r *rig) set(name switches.Name, on bool) {
	if err := r.Switches.Set(r.Context(), name, on); err != nil {
		r.Error(err)
	}
}

func (r *rig) sweep() { _ = flow.Sweep(r.Context(), r.effects()) }

func TestOneSlotIsOneRunAndOneEmail(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	order := r.order("security")
	order.Slot = r.Now()
	steps := r.steps()
	steps.Sleep = func(context.Context, time.Time) error {
		time.Sleep(5 * time.Millisecond)
		return nil
	}
	trigger := func() { must(steps.Run(t.Context(), must(r.Start(t.Context(), order)).ID)) }
	var both sync.WaitGroup
	both.Go(trigger)
	both.Go(trigger)
	both.Wait()
	trigger()
	if runs, sent := must(r.DB.Runs(t.Context(), repoID)), r.resend.Sent(); len(runs) != 1 || len(sent) != 1 || len(r.requests) != 4 {
		t.Errorf("%d runs, %d emails, %d calls; want 1, 1, 4", len(runs), len(sent), len(r.requests))
	}
}

func TestAKilledRunResumesAndItsSpendCounts(t *testing.T) {
	r := newRig(t, shop())
	r.price = model.Price{Output: 10 * money.Dollar}
	r.researcher = func(request model.Request) modeltest.Turn {
		if turnOf(request) == 2 {
			runtime.Goexit() // the worker is gone, with no chance to store anything
		}
		return reports("store.go", injection())(request)
	}
	run := must(r.Start(t.Context(), r.order("security")))
	var worker sync.WaitGroup
	worker.Go(func() { must(r.steps().Do(t.Context(), record.Research, run.ID)) })
	worker.Wait()

	r.researcher, r.requests = reports("store.go", injection()), nil
	if outcome := must(r.steps().Do(t.Context(), record.Research, run.ID)); outcome.Next != scout.Wait {
		t.Fatalf("got %v while the dead worker's lease lasts, want a wait", outcome)
	}
	told := r.scout("security")
	r.want(told, briefing.Briefed, 1, finding.Kept)
	if told.Run != run.ID || len(r.requests) != 2 || turnOf(r.requests[0]) != 2 {
		t.Errorf("run %s made %d calls; want %s to repeat only the call in flight, then the second pass", told.Run, len(r.requests), run.ID)
	}
	if worstCase := 16 * money.Cent; told.Spent < worstCase || told.Spent > worstCase+money.Cent {
		t.Errorf("spent %s; want the dead call's %s and little more", told.Spent, worstCase)
	}
}

func TestASwitchStopsResearchBetweenTurns(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = func(request model.Request) modeltest.Turn {
		if turnOf(request) == 1 {
			r.set(switches.All, false)
		}
		return reports("store.go", injection())(request)
	}
	paused := r.scout("security")
	if r.want(paused, briefing.Paused, 0); len(r.requests) != 2 {
		t.Fatalf("%d calls, want 2", len(r.requests))
	}
	r.want(r.scout("security"), briefing.Paused, 0)

	r.set(switches.All, true)
	told := r.scout("security")
	if r.want(told, briefing.Briefed, 1, finding.Kept); told.Run != paused.Run || len(r.requests) != 2 {
		t.Errorf("run %s made %d calls; want %s to go on with 2", told.Run, len(r.requests), paused.Run)
	}
}

func TestAnOvertakenRunGivesBackWhatItHeld(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = func(request model.Request) modeltest.Turn {
		r.set(switches.Research, false)
		return reports("store.go")(request)
	}
	paused := r.scout("security")
	r.set(switches.Research, true)
	r.researcher = reports("store.go")
	r.want(r.scout("tests"), briefing.Quiet, 0)
	old, ledger := must(record.Get[record.Run](t.Context(), r.DB, paused.Run)), must(r.DB.Ledger(t.Context(), record.Month(r.Now())))
	if old.Step != record.Ended || len(ledger.Held) != 0 {
		t.Errorf("the old run is at %s, and the ledger holds %v", old.Step, ledger.Held)
	}
}

func TestAStoredEmailGoesOnce(t *testing.T) {
	for name, c := range map[string]struct {
		fault mailtest.Fault
		pause time.Duration
		want  []string // a word from each subject
	}{
		"after an outage":               {mailtest.Outage(), time.Hour, []string{"shop"}},
		"after a lost answer":           {mailtest.LostAnswer(), time.Hour, []string{"shop"}},
		"days after a refusal":          {mailtest.DailyQuota(), 3 * 24 * time.Hour, []string{"shop"}},
		"and not once the key has gone": {mailtest.LostAnswer(), 3 * 24 * time.Hour, []string{"shop", "may not have reached you"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, shop())
			r.researcher = reports("store.go", injection())
			r.resend.Fail(c.fault)
			r.scout("security")
			r.requests = nil
			for range 3 {
				r.wait(c.pause)
				r.sweep()
			}
			sent := r.resend.Sent()
			if len(sent) != len(c.want) || len(r.requests) != 0 {
				t.Fatalf("%d emails and %d new calls; want %d and 0", len(sent), len(r.requests), len(c.want))
			}
			for i, word := range c.want {
				r.contains(sent[i].Subject, word)
			}
		})
	}
}

func TestTheEmailSwitchHoldsMailWithoutLosingIt(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	r.set(switches.Email, false)
	told := r.scout("security")
	r.sweep()
	r.want(told, briefing.Briefed, 0, finding.Kept)
	r.set(switches.Email, true)
	r.sweep()
	r.want(told, briefing.Briefed, 1, finding.Kept)
}
