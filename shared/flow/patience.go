package flow

import (
	"context"
	"errors"
	"maps"

	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/snapshot"
)

// maxFailures is how often an effect that someone waits on may fail in a row, which takes about an hour.
const maxFailures = 6

// hopeless reports whether an effect's failure should be told to whoever waits on it, and not be retried.
func hopeless(err error, e *record.Effect) bool {
	if _, waits := errors.AsType[*Later](err); waits || err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	refusal, refused := errors.AsType[permanent](err)
	return (refused && refusal.Permanent()) || errors.Is(err, snapshot.ErrTooLarge) || e.Tries >= maxFailures
}

// Quick leaves out the slow performers, for a sweep that must go on while a build takes hours.
func (e Effects) Quick() Effects {
	e.Performers = maps.Clone(e.Performers)
	maps.DeleteFunc(e.Performers, func(_ record.EffectKind, p Performer) bool { return p.Slow })
	return e
}
