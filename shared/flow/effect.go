package flow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/escape"
)

// A failed effect is tried again after a minute, then ever more slowly.
const (
	firstRetry   = time.Minute
	slowestRetry = 6 * time.Hour
)

// clockSkew is more than two clocks that are right can differ by.
const clockSkew = 24 * time.Hour

// EffectHandler does one kind of effect.
type EffectHandler struct {
	// Layer is the kill switch that is read just before.
	Layer switches.Name
	// Limit is how long one attempt may take.
	Limit time.Duration
	// Slow leaves the effect to Sweep, so that nobody waits on a page for it.
	Slow bool
	// Orphaned, if set, reports that no process is working on an effect, so that its lease need not be waited out.
	Orphaned func(*record.Effect) bool
	// Do makes one attempt. If the effect has a Doubt, it must first look whether it has happened already.
	// After an error the effect is tried again: at the time that a *Later names, or else with a growing delay.
	Do func(context.Context, *record.Effect) (Result, error)
}

// Result stores what came of an effect, in the commit that removes it. It may run more than once, and may be nil.
type Result func(context.Context, *record.Tx) error

// Effects performs the kinds of effect that it has performers for, and leaves the rest to other workers.
type Effects struct {
	Env
	Handlers map[record.EffectKind]EffectHandler
}

// Sweep advances every effect that is due, and those that they cause. One that fails does not hold up the rest.
func Sweep(ctx context.Context, e Effects) error {
	due, err := record.List[record.Effect](ctx, e.DB, "")
	if err != nil {
		return err
	}
	var failures []error
	for ; len(due) > 0 && ctx.Err() == nil; due = due[1:] {
		caused, err := e.perform(ctx, due[0])
		due, failures = append(due, caused...), append(failures, err)
	}
	return errors.Join(append(failures, ctx.Err())...)
}

// Attempt performs effects that were just stored, and those that they cause. A failure is kept on the effect, for Sweep.
func (e Effects) Attempt(ctx context.Context, effects ...*record.Effect) {
	for _, effect := range effects {
		if !e.Handlers[effect.Kind].Slow {
			caused, _ := e.perform(ctx, effect)
			e.Attempt(ctx, caused...)
		}
	}
}

// Perform makes one attempt at an effect now, even if it is slow or was to be retried later.
func (e Effects) Perform(ctx context.Context, kind record.EffectKind, subject string) error {
	var effect *record.Effect
	err := e.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if effect, err = record.Find[record.Effect](ctx, e.DB, record.EffectKey(kind, subject)); effect != nil && effect.Due.After(e.Now()) {
			effect.Due = e.Now()
			tx.Put(effect)
		}
		return err
	})
	if effect == nil || err != nil {
		return err
	}
	caused, err := e.perform(ctx, effect)
	e.Attempt(ctx, caused...)
	return err
}

func (e Effects) perform(ctx context.Context, effect *record.Effect) (caused []*record.Effect, err error) {
	performer, mine := e.Handlers[effect.Kind]
	if !mine || !e.ready(effect, "") {
		return nil, nil
	}
	if err := switches.Allow(ctx, e.Switches, performer.Layer); err != nil {
		return nil, errors.Unwrap(err) // a switch that is off is no failure; one that cannot be read is
	}
	a := attempt{Effects: e, key: record.EffectKey(effect.Kind, effect.Subject), holder: rand.Text()}
	if e.Workers != nil {
		a.holder = e.Workers.Self() + " " + a.holder
	}
	if effect, err = a.take(ctx, performer.Limit); effect == nil || err != nil {
		return nil, err
	}
	working, stop := context.WithTimeout(ctx, performer.Limit)
	result, failure := performer.Do(working, effect)
	stop()
	tidying, stop := CleanupContext(ctx)
	defer stop()
	if failure == nil {
		return a.finish(tidying, result)
	}
	err = a.postpone(tidying, effect, failure)
	if later, ok := errors.AsType[*RetryAt](failure); ok && later.Cause == nil {
		return nil, err
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", a.key, failure), err)
}

func (e Effects) ready(effect *record.Effect, holder string) bool {
	// An effect that was made under a clock set far ahead would otherwise wait until that time comes round.
	misdated := effect.Created.After(e.Now().Add(clockSkew)) && effect.Due.After(e.Now().Add(clockSkew))
	if effect.Due.After(e.Now()) && !misdated {
		return false
	}
	if !effect.Lease.Blocks(holder, e.Now()) {
		return true
	}
	worker, _, _ := strings.Cut(effect.Lease.Holder, " ")
	orphaned := e.Handlers[effect.Kind].Orphaned
	return (e.Workers != nil && e.Workers.Dead(worker)) || (orphaned != nil && orphaned(effect))
}

// attempt is one worker's lease on one effect.
type attempt struct {
	Effects
	key, holder string
}

// take leases the effect and returns it as it stood before, or nil if it is not to be had. From here on it is
// in doubt: if the worker dies, the next cannot know how far it got.
func (a attempt) take(ctx context.Context, limit time.Duration) (before *record.Effect, err error) {
	err = a.DB.Update(ctx, func(tx *record.Tx) error {
		effect, err := record.Find[record.Effect](ctx, a.DB, a.key)
		if before = nil; effect == nil || !a.ready(effect, a.holder) {
			return err
		}
		unchanged := *effect
		before = &unchanged
		effect.Lease = record.Lease{Holder: a.holder, Until: a.Now().Add(limit + 2*CleanupTime)}
		if effect.Tries++; effect.UnknownSince.IsZero() {
			effect.UnknownSince = a.Now()
		}
		tx.Put(effect)
		return nil
	})
	return before, err
}

func (a attempt) finish(ctx context.Context, result Result) (caused []*record.Effect, err error) {
	err = a.update(ctx, func(tx *record.Tx, effect *record.Effect) error {
		tx.Delete(effect)
		if result != nil {
			if err := result(ctx, tx); err != nil {
				return err
			}
		}
		caused = tx.Effects()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return caused, nil
}

func (a attempt) postpone(ctx context.Context, before *record.Effect, failure error) error {
	return a.update(ctx, func(tx *record.Tx, effect *record.Effect) error {
		effect.Lease, effect.Error = record.Lease{}, escape.Cut(failure.Error(), MaxErrorLength)
		effect.Due = a.Now().Add(min(firstRetry<<min(before.Tries, 10), slowestRetry))
		if limited, ok := errors.AsType[*codehost.Error](failure); ok && limited.RetryAt.After(effect.Due) {
			effect.Due = limited.RetryAt
		}
		if later, ok := errors.AsType[*RetryAt](failure); ok {
			if !later.At.IsZero() {
				effect.Due = later.At
			}
			if later.Undone {
				effect.UnknownSince = before.UnknownSince
			}
			if later.Cause == nil {
				effect.Tries, effect.Error = 0, ""
			}
		}
		tx.Put(effect)
		return nil
	})
}

// update changes the effect only while this worker still holds it.
func (a attempt) update(ctx context.Context, change func(*record.Tx, *record.Effect) error) error {
	return a.DB.Update(ctx, func(tx *record.Tx) error {
		effect, err := record.Find[record.Effect](ctx, a.DB, a.key)
		if effect == nil || effect.Lease.Holder != a.holder {
			return err
		}
		return change(tx, effect)
	})
}

// Quick leaves out the slow performers, for a sweep that must go on while a build takes hours.
func (e Effects) Quick() Effects {
	e.Handlers = maps.Clone(e.Handlers)
	maps.DeleteFunc(e.Handlers, func(_ record.EffectKind, p EffectHandler) bool { return p.Slow })
	return e
}

// Stuck returns the age of the oldest effect whose latest attempt failed, or died, with that effect.
func (d Env) Stuck(ctx context.Context) (age time.Duration, oldest *record.Effect, err error) {
	effects, err := record.List[record.Effect](ctx, d.DB, "")
	for _, e := range effects {
		died := e.Lease.Holder != "" && e.Tries > 1
		if since := d.Now().Sub(e.Created); (e.Error != "" || died) && since > age {
			age, oldest = since, e
		}
	}
	return age, oldest, err
}
