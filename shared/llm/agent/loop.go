package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/llm/model"
)

// loop is the Agent. It calls the model once for each turn.
type loop struct {
	Config
	session *model.Session
}

const (
	// maxBadReplies is how many unusable replies in a row end a conversation.
	maxBadReplies = 2
	// lastTurns is how long before a cap the model is told to wrap up.
	lastTurns = 3
)

func (r loop) Run(ctx context.Context, c *Conversation, tools []Tool) error {
	if c.End != "" {
		return nil
	}
	r.session = &model.Session{}
	defer r.closeSession(ctx)
	tools = c.withNote(tools)
	for c.End == "" {
		if err := r.turn(ctx, c, tools); err != nil {
			return err
		}
	}
	return r.save(ctx)
}

func (r loop) closeSession(ctx context.Context) {
	if r.session.Open != nil {
		Unlocked(ctx, r.session.Close)
	}
}

func (r loop) turn(ctx context.Context, c *Conversation, tools []Tool) error {
	if c.Turns >= c.MaxTurns {
		c.end(OutOfTurns, fmt.Sprintf("it reached the cap of %d turns", c.MaxTurns))
		return nil
	}
	held, ok := r.reserve(c)
	for (!ok || held.squeezed) && awaitOthers(ctx) {
		held, ok = r.reserve(c)
	}
	if !ok {
		c.end(OutOfMoney, "one more call could have passed its share of the dollar cap")
		return nil
	}
	if size := r.Model.ContextSize; size > 0 && c.promptEstimate(5) > size { // a server might cut this prompt and not say so
		c.overflowed(fmt.Sprintf("context_size is %d tokens", size))
		return nil
	}
	if err := r.admit(ctx); err != nil {
		return err
	}
	// One save holds both the last turn and this reservation, so a kill repeats only the call below.
	r.charge(c, held.worst)
	r.Budget.reserved += held.worst
	if err := r.save(ctx); err != nil {
		r.Budget.reserved -= held.worst
		return err
	}
	request := model.Request{
		System: c.System, Tools: c.Tools, Messages: c.Messages,
		Effort: r.Model.Effort, MaxTokens: held.room, WebSearches: c.WebSearches, Session: r.session,
	}
	var reply model.Reply
	var err error
	Unlocked(ctx, func() { reply, err = r.Model.Model.Reply(ctx, request) })
	r.Budget.reserved -= held.worst
	if err != nil {
		return cmp.Or(ctx.Err(), r.fail(ctx, c, held, err))
	}
	r.settle(c, held, r.Model.Price.Cost(reply.Usage))
	if interrupted := r.follow(ctx, c, tools, reply, held); interrupted {
		return cmp.Or(r.save(ctx), ErrInterrupted)
	}
	return ctx.Err()
}

// fail handles a call that gave no reply. Unless the provider surely charged nothing, the reservation stands.
func (r loop) fail(ctx context.Context, c *Conversation, held reservation, err error) error {
	failure, ok := errors.AsType[*model.Error](err)
	if _, limited := model.UsageLimit(err); limited {
		if !failure.Billed {
			r.settle(c, held, 0)
		}
		return cmp.Or(r.save(ctx), err)
	}
	if !ok || failure.Billed {
		c.badReply(Broke, err.Error())
		return nil
	}
	r.settle(c, held, 0)
	if c.Waits++; failure.Passing && c.Waits <= r.MaxBusyRetries {
		return cmp.Or(r.save(ctx), fmt.Errorf("%w: %w", ErrBusy, err))
	}
	c.end(Broke, err.Error())
	return nil
}

// follow acts on a reply. One that cannot be used stays out of the history, and none of its calls run.
func (r loop) follow(ctx context.Context, c *Conversation, tools []Tool, reply model.Reply, held reservation) (interrupted bool) {
	switch reply.Stop {
	case model.Called:
		// The tools run first, so that a checkpoint made meanwhile never holds calls without their results.
		turn := answer(ctx, tools, reply.Message.Calls)
		c.accept(reply)
		c.Turns++
		c.Messages = append(c.Messages, model.Message{Role: model.User, Results: turn.results, Text: r.warning(c, tools, reply.Usage)})
		c.Sending = turn.shown
		if turn.finished {
			c.end(Finished, "")
			return false
		}
		c.compactIfDue(r.Model.ContextSize)
		return turn.interrupted
	case model.Paused:
		c.accept(reply)
		c.Turns++
	case model.Ended:
		c.stopped(reply, finalName(tools))
	case model.CutOff:
		if held.squeezed {
			c.end(OutOfMoney, "its share of the dollar cap left too little room for a reply")
			return false
		}
		c.LargeReplies = true
		c.badReply(CutOff, "the model's reply was cut off at the token limit, twice")
	case model.Malformed:
		c.badReply(Broke, "the model's reply did not fit the tools' schemas, twice")
	case model.Refused:
		c.end(Refused, "the model refused: "+cmp.Or(reply.Detail, "it gave no reason"))
	case model.Overflow:
		c.overflowed(reply.Detail)
	default:
		c.end(Broke, fmt.Sprintf("the model stopped for an unknown reason (%s)", reply.Detail))
	}
	return false
}

// warning tells the model, once, that a cap is near, so that it can hand over what it has.
func (r loop) warning(c *Conversation, tools []Tool, last model.Usage) string {
	final := finalName(tools)
	needed := r.Model.Price.Worst(c.promptBound(), min(usualRoom, r.fullRoom(c)), c.WebSearches) + lastTurns*r.Model.Price.Cost(last)
	near := c.MaxTurns-c.Turns <= lastTurns || (needed > 0 && r.Budget.Spent+needed > r.Cap)
	if c.Warned || final == "" || !near {
		return ""
	}
	c.Warned = true
	return fmt.Sprintf("At most %d turns are left, fewer if the budget ends first. Hand over what you have, then call %s.",
		min(lastTurns, c.MaxTurns-c.Turns), final)
}

// stopped handles a turn that called nothing.
func (c *Conversation) stopped(reply model.Reply, final string) {
	c.accept(reply)
	switch {
	case final == "":
		c.end(Finished, "")
	case c.Reminded:
		c.end(Silent, "the model stopped without calling "+final)
	default:
		c.Reminded = true
		c.Messages = append(c.Messages, model.Message{
			Role: model.User,
			Text: "Only tool calls are read; text is not. Go on with the tools, and call " + final + " when you are done.",
		})
	}
}

func (c *Conversation) accept(reply model.Reply) {
	c.Messages = append(c.Messages, reply.Message)
	c.Shown, c.Sending = append(c.Shown, c.Sending...), nil
	c.Citations = append(c.Citations, reply.Citations...)
	c.Counted, c.CountedMessages = reply.Usage.Prompt()+reply.Usage.Output, len(c.Messages)
	c.BadReplies, c.Waits = 0, 0
}

func (c *Conversation) badReply(ending Ending, detail string) {
	if c.BadReplies++; c.BadReplies >= maxBadReplies {
		c.end(ending, detail)
	}
}

func (r loop) admit(ctx context.Context) error {
	if r.Checkpointer == nil {
		return nil
	}
	if refusal := r.Checkpointer.Admit(ctx); refusal != nil {
		// A failed save outranks the refusal: the caller must not take the last turn for stored.
		return cmp.Or(r.save(ctx), refusal)
	}
	return nil
}

func (r loop) save(ctx context.Context) error {
	if r.Checkpointer == nil {
		return nil
	}
	return r.Checkpointer.Save(ctx)
}
