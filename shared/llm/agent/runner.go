package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

// Checkpointer is the caller's hold on a loop between turns.
type Checkpointer interface {
	// Admit is asked before each model call. An error, such as a kill switch or a near deadline, interrupts the loop.
	Admit(ctx context.Context) error
	// Save stores the conversation, the budget and whatever the tools have changed.
	Save(ctx context.Context) error
}

// Runner runs conversations on one model.
type Runner struct {
	Model  model.Choice
	Budget *Budget
	// Cap is what Budget.Spent may reach. Callers hold back a share for later work by lowering it.
	Cap money.Amount
	// Checkpointer may be nil, for work that is never resumed.
	Checkpointer Checkpointer
	// MaxBusyRetries is how often in a row a busy provider interrupts the loop with ErrBusy, before it ends the conversation.
	MaxBusyRetries int
}

// ErrBusy interrupts a loop whose provider is overloaded or limiting its rate. Run it again later.
var ErrBusy = errors.New("the model's provider is busy")

// statusOverloaded is Anthropic's answer when it is busy.
const statusOverloaded = 529

const (
	// maxBadReplies is how many unusable replies in a row end a conversation.
	maxBadReplies = 2
	// lastTurns is how long before a cap the model is told to wrap up.
	lastTurns = 3
)

// Run continues c until c.End is set, and saves it. An error is an interruption by the Keeper or the
// context, after which the saved conversation can be run again. A model's failure is an Ending, not an error.
func (r Runner) Run(ctx context.Context, c *Conversation, tools []Tool) error {
	if c.End != "" {
		return nil
	}
	for c.End == "" {
		if err := r.turn(ctx, c, tools); err != nil {
			return err
		}
	}
	return r.save(ctx)
}

// Ask puts one question to the model, with no tools, and returns its answer.
func (r Runner) Ask(ctx context.Context, system, question string) (string, error) {
	c := Open(system, question, nil, lastTurns)
	if err := r.Run(ctx, c, nil); err != nil {
		return "", err
	}
	if c.End != Finished {
		return "", errors.New(c.Detail)
	}
	return c.LastWords(), nil
}

func (r Runner) turn(ctx context.Context, c *Conversation, tools []Tool) error {
	if c.Turns >= c.MaxTurns {
		c.end(OutOfTurns, fmt.Sprintf("it reached the cap of %d turns", c.MaxTurns))
		return nil
	}
	held, ok := r.reserve(c)
	if !ok {
		c.end(OutOfMoney, "one more call could have passed its share of the dollar cap")
		return nil
	}
	if err := r.admit(ctx); err != nil {
		return err
	}
	// One save holds both the last turn and this reservation, so a kill repeats only the call below.
	r.charge(c, held.worst)
	if err := r.save(ctx); err != nil {
		return err
	}
	reply, err := r.Model.Model.Reply(ctx, model.Request{
		System: c.System, Tools: c.Tools, Messages: c.Messages,
		Effort: r.Model.Effort, MaxTokens: held.room, WebSearches: c.WebSearches,
	})
	if err != nil {
		return cmp.Or(ctx.Err(), r.fail(ctx, c, held, err))
	}
	r.settle(c, held, r.Model.Price.Cost(reply.Usage))
	r.follow(ctx, c, tools, reply, held)
	return ctx.Err()
}

// fail handles a call that gave no reply. Unless the provider surely charged nothing, the reservation stands.
func (r Runner) fail(ctx context.Context, c *Conversation, held reservation, err error) error {
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Billed {
		c.badReply(Broke, err.Error())
		return nil
	}
	r.settle(c, held, 0)
	busy := failure.Passing && (failure.Status == http.StatusTooManyRequests || failure.Status == statusOverloaded)
	if c.Waits++; busy && c.Waits <= r.MaxBusyRetries {
		return cmp.Or(r.save(ctx), ErrBusy)
	}
	c.end(Broke, err.Error())
	return nil
}

// follow acts on a reply. One that cannot be used stays out of the history, and none of its calls run.
func (r Runner) follow(ctx context.Context, c *Conversation, tools []Tool, reply model.Reply, held reservation) {
	switch reply.Stop {
	case model.Called:
		c.accept(reply)
		c.Turns++
		results, finished := answer(ctx, tools, reply.Message.Calls)
		c.Messages = append(c.Messages, model.Message{Role: model.User, Results: results, Text: r.warning(c, tools, reply.Usage)})
		if finished {
			c.end(Finished, "")
			return
		}
		c.tend()
	case model.Paused:
		c.accept(reply)
		c.Turns++
	case model.Ended:
		c.stopped(reply, finalName(tools))
	case model.CutOff:
		if held.squeezed {
			c.end(OutOfMoney, "its share of the dollar cap left too little room for a reply")
			return
		}
		c.LargeReplies = true
		c.badReply(CutOff, "the model's reply was cut off at the token limit, twice")
	case model.Malformed:
		c.badReply(Broke, "the model's reply did not fit the tools' schemas, twice")
	case model.Refused:
		c.end(Refused, "the model refused: "+cmp.Or(reply.Detail, "it gave no reason"))
	case model.Overflow:
		if c.canCompact() {
			c.compact()
			return
		}
		c.end(OutOfRoom, "it filled the model's context window")
	default:
		c.end(Broke, fmt.Sprintf("the model stopped for an unknown reason (%s)", reply.Detail))
	}
}

// warning tells the model, once, that a cap is near, so that it can hand over what it has.
func (r Runner) warning(c *Conversation, tools []Tool, last model.Usage) string {
	final := finalName(tools)
	needed := r.Model.Price.Worst(c.promptBound(), usualRoom, c.WebSearches) + lastTurns*r.Model.Price.Cost(last)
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
	c.Citations = append(c.Citations, reply.Citations...)
	c.Counted, c.CountedMessages = reply.Usage.Prompt()+reply.Usage.Output, len(c.Messages)
	c.BadReplies, c.Waits = 0, 0
}

func (c *Conversation) badReply(ending Ending, detail string) {
	if c.BadReplies++; c.BadReplies >= maxBadReplies {
		c.end(ending, detail)
	}
}

func (r Runner) admit(ctx context.Context) error {
	if r.Checkpointer == nil {
		return nil
	}
	if refusal := r.Checkpointer.Admit(ctx); refusal != nil {
		// A failed save outranks the refusal: the caller must not take the last turn for stored.
		return cmp.Or(r.save(ctx), refusal)
	}
	return nil
}

func (r Runner) save(ctx context.Context) error {
	if r.Checkpointer == nil {
		return nil
	}
	return r.Checkpointer.Save(ctx)
}
