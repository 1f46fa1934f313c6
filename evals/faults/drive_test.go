package faults

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/flow/scout"
)

// patience is how long a world has to come to rest.
const patience = 48 * time.Hour

// play goes through one slot, until nothing is left to do or its patience runs out.
func (w *world) play() {
	// The fleet was enrolled long ago, by a sweep that is no part of the story.
	faults := w.injector
	w.injector = injector{}
	w.sweep()
	w.injector, w.now = faults, slot()
	for range 2 { // the schedule delivers at least once
		_ = w.invoke("scheduler", func(ctx context.Context, p *process) error { return p.scheduler().Tick(ctx, slot()) })
	}
	for sweep := w.now.Add(w.sweepEvery()); w.now.Sub(slot()) < patience; {
		if w.runMachines() {
			continue
		}
		if w.owner != nil {
			w.owner.act(w)
		}
		w.runJobs()
		if w.now = w.nextEvent(sweep); w.now.Before(sweep) {
			continue
		}
		w.sweep()
		if len(w.pending()) == 0 {
			return
		}
		for _, pull := range w.hub.pulls() {
			w.hub.passChecks(pull.Head)
		}
		sweep = w.now.Add(w.sweepEvery())
	}
}

// sweepEvery is five minutes at first. Most later sweeps would find nothing due, so they are thinned out.
func (w *world) sweepEvery() time.Duration { return max(5*time.Minute, w.now.Sub(slot())/4) }

func (w *world) sweep() {
	_ = w.invoke("sweeper", func(ctx context.Context, p *process) error {
		return errors.Join(p.scheduler().CatchUp(ctx), prove.Admit(ctx, p.desk()), flow.Sweep(ctx, p.effects()))
	})
}

func (w *world) runJobs() {
	for _, d := range w.hub.dispatches()[min(w.jobs, len(w.hub.dispatches())):] {
		if w.jobs++; w.runReproduction(d) {
			continue
		}
		_ = w.invoke("job", func(ctx context.Context, p *process) error {
			_, err := p.job(d).Run(ctx, gatePort{p, job.Caller{Repo: shopID, Run: d.run, Attempt: 1}}, d.build)
			return err
		})
		w.hub.endRun(d.run)
	}
}

func (w *world) nextEvent(next time.Time) time.Time {
	for _, e := range w.underway() {
		if e.due.Before(next) {
			next = e.due
		}
	}
	return next
}

// execution is one execution of infra/scout.asl.json, with its retries and its bound on laps.
type execution struct {
	name, run     string
	step          record.Step // Ended stands for the state "Hand on"
	retries, laps int
	due           time.Time
	over          bool
}

func (w *world) launch(name, run string) {
	if !slices.ContainsFunc(w.executions, func(e *execution) bool { return e.name == name }) {
		w.executions = append(w.executions, &execution{name: name, run: run, step: record.Research, due: w.now})
	}
}

func (w *world) underway() []*execution {
	return slices.DeleteFunc(slices.Clone(w.executions), func(e *execution) bool { return e.over })
}

// runMachines gives each execution that is due one task, so that they interleave. It reports whether any was.
func (w *world) runMachines() (moved bool) {
	underway := w.underway()
	w.busiest = max(w.busiest, len(underway))
	for _, e := range underway {
		if !e.due.After(w.now) {
			w.runTask(e)
			moved = true
		}
	}
	return moved
}

func (w *world) runTask(e *execution) {
	outcome, err := spawn(w, string(e.step), func(ctx context.Context, p *process) (scout.Outcome, error) {
		if e.step == record.Ended {
			return scout.Outcome{Next: scout.Done}, p.scheduler().Release(ctx, e.name)
		}
		return p.step(ctx, e.step, e.run)
	})
	if err != nil && e.retries < 5 {
		e.due = w.now.Add(min(20*time.Second<<e.retries, 4*time.Minute))
		e.retries++
		return
	}
	switch e.retries = 0; {
	case e.step == record.Ended:
		e.over = true
	case err == nil && outcome.Next == scout.Done:
		e.step = scout.After(e.step)
	case err != nil || e.laps >= 200:
		e.step = record.Ended
	default:
		e.due = outcome.Until
		e.laps++
	}
}
