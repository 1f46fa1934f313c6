// Package httpcall is what every adapter does around its SDK: it watches one HTTP call, decides whether a failure
// may have been billed, retries those that were not, and words the rest for the owner.
package httpcall

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/llm/model"
)

const (
	firstBackoff = 500 * time.Millisecond
	blindTries   = 4 // a dead server fails in about four seconds
	guidedTries  = 8 // a server that says when to come back is worth more
	longestWait  = 5 * time.Minute
	probeStall   = 15 * time.Second
)

// Provider is one adapter's side of an exchange.
type Provider struct {
	model.Endpoint
	Name         string        // for messages
	KeyRemedy    string        // what to do when the credentials are refused
	DefaultStall time.Duration // used when the endpoint sets none
}

// Attempt makes one call through an SDK whose HTTP client is the line and whose own retries are off.
type Attempt func(ctx context.Context, line *Line) (model.Reply, error)

// ErrUnfinished is an attempt's error for a stream that ended cleanly but too soon.
var ErrUnfinished = errors.New("the stream ended before its last event")

// Run repeats an attempt until it gives a reply, a fault that must not be retried, or the time is up.
func (p Provider) Run(ctx context.Context, attempt Attempt) (model.Reply, error) {
	for try := 1; ; try++ {
		line := newLine(ctx, p.HTTP, cmp.Or(p.Stall, p.DefaultStall))
		reply, err := attempt(line.ctx, line)
		line.close()
		if err == nil {
			return settle(reply), nil
		}
		if ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		if line.rejection != nil && line.rejection.overflow() {
			return model.Reply{Message: model.Message{Role: model.Assistant}, Stop: model.Overflow, Detail: p.quote(line.rejection.words)}, nil
		}
		failure := p.explain(line, err)
		wait, worthIt := pause(ctx, try, line.retryAfter)
		if failure.Billed || !failure.Passing || !worthIt {
			return model.Reply{}, failure
		}
		if err := p.sleep(ctx, wait); err != nil {
			return model.Reply{}, err
		}
	}
}

// Probe makes one call that costs nothing.
func (p Provider) Probe(ctx context.Context, call func(ctx context.Context, line *Line) error) error {
	line := newLine(ctx, p.HTTP, cmp.Or(p.Stall, probeStall))
	defer line.close()
	if err := call(line.ctx, line); err != nil {
		return cmp.Or[error](ctx.Err(), p.explain(line, err))
	}
	return nil
}

// pause says how long to wait after a failed try, and whether another is worth the wait.
func pause(ctx context.Context, try int, retryAfter time.Duration) (time.Duration, bool) {
	wait, tries := retryAfter, guidedTries
	if wait <= 0 {
		wait, tries = firstBackoff<<(try-1), blindTries
		wait -= rand.N(wait / 4) // calls that failed together should not return together
	}
	if deadline, ok := ctx.Deadline(); ok && wait >= time.Until(deadline) {
		return 0, false
	}
	return wait, try < tries && wait <= longestWait
}

func (p Provider) sleep(ctx context.Context, wait time.Duration) error {
	if p.Sleep != nil {
		return p.Sleep(ctx, wait)
	}
	return retry.For(ctx, wait)
}

// settle leaves only what is safe to act on and to append to the conversation.
// A turn that did not finish keeps its text alone: its calls may be cut short, and would each need a result.
func settle(reply model.Reply) model.Reply {
	hasCalls := len(reply.Message.Calls) > 0
	if reply.Stop == model.Called && !hasCalls {
		reply.Stop, reply.Detail = model.Malformed, "the reply stopped for a tool call but held none"
	}
	finished := reply.Stop == model.Called || !hasCalls && (reply.Stop == model.Ended || reply.Stop == model.Paused)
	if !finished {
		reply.Message.Calls, reply.Message.Raw = nil, nil
	}
	reply.Message.Role = model.Assistant
	return reply
}
