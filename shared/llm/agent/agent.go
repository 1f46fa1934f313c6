// Package agent runs a model in a tool loop, under caps on turns and dollars.
//
// All that an agent knows is in a Conversation and a Budget, which are plain data. The caller saves them
// when asked, so a killed process resumes by running the same Conversation again.
package agent

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

// Agent holds conversations.
type Agent interface {
	// Run continues c until c.End is set, and saves it. A model's failure is an Ending, not an error.
	// An error is an interruption, after which the saved conversation can be run again.
	// One such is a usage limit, which model.UsageLimit recognises.
	Run(ctx context.Context, c *Conversation, tools []Tool) error
}

// Config is the model that an Agent uses, and the limits that it must keep.
type Config struct {
	Model  model.Choice
	Budget *Budget
	// Cap is what Budget.Spent may reach. Callers hold back a share for later work by lowering it.
	Cap money.Amount
	// Checkpointer may be nil, for work that is never resumed.
	Checkpointer Checkpointer
	// MaxBusyRetries is how many times in a row a busy provider gives ErrBusy, before the conversation ends instead.
	MaxBusyRetries int
}

// Checkpointer lets the caller act between turns.
type Checkpointer interface {
	// Admit is asked before each model call. An error, such as a kill switch or a near deadline, interrupts the agent.
	Admit(ctx context.Context) error
	// Save stores the conversation, the budget and whatever the tools have changed.
	Save(ctx context.Context) error
}

// New returns the Agent for a model.
func New(config Config) Agent { return loop{Config: config} }

// The interruptions that do not come from the Checkpointer or the context.
var (
	// ErrBusy means that the provider is out of reach, down, overloaded or limiting its rate, and comes wrapped with
	// the error that says which. Run the conversation again later.
	ErrBusy = errors.New("the model is not available")
	// ErrInterrupted means that a tool returned an error made by Interrupt.
	ErrInterrupted = errors.New("a tool has interrupted the conversation")
)

// Ask puts one question to an agent, with no tools, and returns its answer.
func Ask(ctx context.Context, a Agent, system, question string) (string, error) {
	c := Open(system, question, nil, lastTurns)
	if err := a.Run(ctx, c, nil); err != nil {
		return "", err
	}
	if c.End != Finished {
		return "", errors.New(c.Detail)
	}
	return c.LastWords(), nil
}
