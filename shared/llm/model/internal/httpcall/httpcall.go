// Package httpcall is the HTTP client that the model adapters share. It sends a request, reads the reply's events,
// decides whether a failure may have been billed, retries those that were not, and explains the rest to the owner.
package httpcall

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/llm/model"
)

const (
	longestWait = 5 * time.Minute
	probeStall  = 15 * time.Second
)

// Client calls one provider's API.
type Client struct {
	model.Endpoint
	Name         string        // for messages
	KeyRemedy    string        // what to do when the credentials are refused
	DefaultStall time.Duration // used when the endpoint sets none
	Health       *Health
	Header       http.Header // sent with every request
	// Sign authenticates a request. Nil sends the key, if there is one, as a bearer token.
	Sign func(request *http.Request, body []byte) error
}

// Post sends a JSON body to a path below the base URL, and has read turn the response into a reply.
// It tries again after a temporary failure that cannot have been billed.
func (c Client) Post(ctx context.Context, path string, body []byte, read func(*Attempt) (model.Reply, error)) (reply model.Reply, err error) {
	policy := retry.Policy{Tries: mostTries, FirstWait: 500 * time.Millisecond, LongestWait: longestWait, Jitter: 0.25, FailEarly: true, Sleep: c.Sleep}
	tries := 0
	err = policy.Do(ctx, func() error {
		tries++
		attempt := newAttempt(ctx, cmp.Or(c.Stall, c.DefaultStall))
		defer attempt.close()
		err := attempt.send(c, http.MethodPost, path, body)
		if err == nil {
			reply, err = read(attempt)
		}
		switch {
		case err == nil:
			c.Health.succeeded()
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case attempt.rejection != nil && attempt.rejection.overflow():
			reply = model.Reply{Stop: model.Overflow, Detail: c.quote(attempt.rejection.message)}
			return nil
		}
		failure := c.explain(attempt, err)
		if !failure.Passing || failure.Billed {
			return failure
		}
		if attempt.retryAfter > 0 || tries < c.Health.tries(failure.Status) {
			return retry.After(attempt.retryAfter, failure)
		}
		c.Health.down.Store(true)
		return failure
	})
	if err != nil {
		return model.Reply{}, err
	}
	return dropUnfinished(reply), nil
}

// Probe asks once for the list of models at path, which costs nothing.
func (c Client) Probe(ctx context.Context, path string) error {
	attempt := newAttempt(ctx, cmp.Or(c.Stall, probeStall))
	defer attempt.close()
	err := attempt.send(c, http.MethodGet, path, nil)
	if err == nil {
		err = json.NewDecoder(attempt).Decode(new(json.RawMessage))
	}
	if err != nil {
		return cmp.Or[error](ctx.Err(), c.explain(attempt, err))
	}
	return nil
}

// dropUnfinished leaves only what is safe to act on and to append to the conversation.
// A turn that did not finish keeps only its text: its calls may be cut short, and would each need a result.
func dropUnfinished(reply model.Reply) model.Reply {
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
