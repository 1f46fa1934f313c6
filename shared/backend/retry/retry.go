// Package retry repeats an operation that failed, with a growing wait between tries.
package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// Policy says how often an operation is tried, and how long to wait in between.
type Policy struct {
	Tries int
	// TriesIfTold replaces Tries when the failure came with a wait of its own. See After.
	TriesIfTold int
	// The wait starts at FirstWait and doubles up to LongestWait. A failure that asks for a longer wait is final.
	FirstWait, LongestWait time.Duration
	// Jitter, from 0 to 1, is the largest share of a wait that is cut at random, to spread out callers that failed together.
	Jitter float64
	// FailEarly returns the last failure at once if the wait would outlast the context's deadline.
	FailEarly bool
	Sleep     func(context.Context, time.Duration) error // nil means real time
}

type temporary struct {
	error
	wait time.Duration
}

// Again marks a failure as worth another try.
func Again(err error) error { return After(0, err) }

// After is Again with the wait that a server asked for. Zero leaves the wait to the policy.
func After(wait time.Duration, err error) error { return temporary{err, wait} }

// Do calls try until it returns anything but a marked failure, or the tries run out.
// It returns the last error without its mark, or the context's error if that ends during a wait.
func (p Policy) Do(ctx context.Context, try func() error) error {
	if p.Sleep == nil {
		p.Sleep = Sleep
	}
	for tries, backoff := 1, p.FirstWait; ; tries, backoff = tries+1, min(2*backoff, p.LongestWait) {
		err := try()
		failure, marked := errors.AsType[temporary](err)
		if !marked {
			return err
		}
		wait, limit := failure.wait, max(p.Tries, p.TriesIfTold)
		if wait <= 0 {
			wait, limit = time.Duration(float64(backoff)*(1-p.Jitter*rand.Float64())), p.Tries
		}
		deadline, limited := ctx.Deadline()
		if tries >= limit || wait > p.LongestWait || p.FailEarly && limited && wait >= time.Until(deadline) {
			return failure.error
		}
		if err := p.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// Sleep waits for d and returns nil, or returns the context's error as soon as that ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
