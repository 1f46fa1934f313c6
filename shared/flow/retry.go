package flow

import (
	"context"
	"errors"
	"time"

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

// RetryAt is an error that asks for a step or an effect to be tried again at a certain time.
type RetryAt struct {
	// At may be left zero for an effect, which then waits longer after each failure.
	At time.Time
	// Cause is nil for a planned wait.
	Cause error
	// Undone is set when the attempt surely changed nothing.
	Undone bool
}

func (l *RetryAt) Error() string {
	if l.Cause == nil {
		return "waiting until " + l.At.Format(time.RFC3339)
	}
	return l.Cause.Error()
}

func (l *RetryAt) Unwrap() error { return l.Cause }

const (
	// CleanupTime is kept back from a deadline to store how the step ended.
	CleanupTime = 5 * time.Second
	// MaxErrorLength is how many characters of an error are stored.
	MaxErrorLength = 500
)
