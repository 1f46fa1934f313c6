package claudecode

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
)

// maxSilence is how long the program may print nothing while a reply is awaited.
const maxSilence = 15 * time.Minute

// overageDelay holds back each answer. The program reports paid overage just after a reply, and an answer that came
// first would let it send another paid request.
const overageDelay = 200 * time.Millisecond

// conversation is a process, its tool server, and what both have been told.
type conversation struct {
	process *process
	server  *toolServer
	// asked is the latest request, and replied the turn that answered it.
	asked   model.Request
	replied model.Message
	// announced is set once the program has listed its tools, and they are Saturday's.
	announced bool
	// unconfirmed holds the results that the program has yet to show as part of its next request.
	unconfirmed []model.Result
	// stream is the reply that is arriving, or nil.
	stream *anthropic.Stream
}

func (m *Model) begin(ctx context.Context, request model.Request) (*conversation, error) {
	server, err := serveTools(ctx, request.Tools)
	if err != nil {
		return nil, err
	}
	process, err := m.start(ctx, request, server.config())
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return &conversation{process: process, server: server}, nil
}

// Close ends the program first: it would take a closed server for a failed tool, and ask the model what to do.
func (c *conversation) Close() error { return errors.Join(c.process.Close(), c.server.Close()) }

// continuesTo reports whether a request only adds the user's answer to the last reply. The limit on a reply is fixed
// when the program starts, so that must be unchanged too.
func (c *conversation) continuesTo(request model.Request) bool {
	n := len(c.asked.Messages)
	return len(request.Messages) == n+2 && request.MaxTokens == c.asked.MaxTokens && len(request.Messages[n+1].Results) == len(c.replied.Calls)
}

func (c *conversation) first(ctx context.Context, request model.Request) (model.Reply, error) {
	return c.await(ctx, request, 0, func() { c.process.say(opening(request.Messages)) })
}

func (c *conversation) next(ctx context.Context, request model.Request) (model.Reply, error) {
	answer := request.Messages[len(request.Messages)-1]
	if len(answer.Results) == 0 {
		return c.await(ctx, request, overageDelay, func() { c.process.say(answer.Text) })
	}
	c.unconfirmed = results(answer)
	return c.await(ctx, request, overageDelay, func() {
		for _, result := range results(answer) {
			c.server.deliver(result)
		}
	})
}

// await calls send after a delay, and follows the program's events until the model's turn is whole.
func (c *conversation) await(ctx context.Context, request model.Request, delay time.Duration, send func()) (model.Reply, error) {
	c.asked = request
	due := time.After(delay)
	for {
		select {
		case <-due:
			send()
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		case <-time.After(maxSilence):
			return model.Reply{}, &model.Error{Message: fmt.Sprintf("Claude Code was silent for %s", maxSilence), Billed: true}
		case event, running := <-c.process.events:
			if !running {
				return model.Reply{}, &model.Error{Message: "Claude Code exited early: " + c.process.lastWords(), Billed: c.announced}
			}
			if event.Get("event.type").Str == "message_stop" && c.stream != nil {
				return c.reply(), nil
			}
			if err := c.follow(event); err != nil {
				return model.Reply{}, err
			}
		}
	}
}

func (c *conversation) follow(event gjson.Result) error {
	switch kind := event.Get("type").Str; {
	case kind == "system" && event.Get("subtype").Str == "init":
		c.announced = true
		return checkTools(event, c.asked.Tools)
	case kind == "user":
		c.unconfirmed = withoutConfirmed(c.unconfirmed, event)
	case kind == "stream_event":
		return c.receive(event.Get("event"))
	case kind == "rate_limit_event":
		return usageLimit(event.Get("rate_limit_info"))
	case kind == "result" && (event.Get("is_error").Bool() || c.stream != nil): // a failure's subtype can be "success"
		return failure(event, c.stream != nil)
	}
	return nil
}

func (c *conversation) receive(event gjson.Result) error {
	if event.Get("type").Str == "message_start" {
		switch {
		case !c.announced:
			return &model.Error{Message: "Claude Code did not list its tools, so Saturday will not use it", Billed: true}
		case len(c.unconfirmed) > 0:
			// The model must not be taken to have read what it was never shown.
			return &model.Error{Message: "a tool's result did not reach the model whole through Claude Code", Billed: true}
		case c.stream != nil:
			return &model.Error{Message: "the model's reply broke off", Billed: true, Passing: true}
		}
		c.stream = &anthropic.Stream{}
	}
	if c.stream == nil {
		return nil
	}
	if err := c.stream.Add(event); err != nil {
		return &model.Error{Message: "the model's reply could not be read: " + err.Error(), Billed: true}
	}
	return nil
}

func (c *conversation) reply() model.Reply {
	reply := c.stream.Reply()
	reply.Message.Role, reply.Message.Raw = model.Assistant, nil
	for i, call := range reply.Message.Calls {
		name, ours := strings.CutPrefix(call.Name, toolPrefix)
		if !ours { // the program refuses this call, so no tool of that name may run
			name = "unknown:" + name
		}
		reply.Message.Calls[i].Name = name
	}
	c.stream, c.replied = nil, reply.Message
	return reply
}
