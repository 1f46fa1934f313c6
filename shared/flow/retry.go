package flow

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// MaxFailures is how often an effect that someone waits on may fail in a row, which takes about an hour.
const MaxFailures = 6

// permanent is how an adapter says that trying again cannot help until the owner changes something.
type permanent interface {
	error
	Permanent() bool
}

// Permanent reports whether an error will come again until the owner changes something.
func Permanent(err error) bool {
	refusal, ok := errors.AsType[permanent](err)
	return (ok && refusal.Permanent()) || errors.Is(err, snapshot.ErrTooLarge)
}

// ShouldGiveUp reports whether an effect's failure should be told to whoever waits on it, and not be retried.
func ShouldGiveUp(err error, e *record.Effect) bool {
	if _, waits := errors.AsType[*RetryAt](err); waits || err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	return Permanent(err) || e.Tries >= MaxFailures
}

// CleanupContext gives a few seconds to store how some work ended, even if its context has.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), CleanupTime)
}
