// Package budget runs model conversations and other paid work in parallel under one dollar cap.
package budget

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
)

// Model is a model and the budget that pays for it.
type Model struct {
	Choice model.Choice
	Budget *Shared
}

// Run runs a conversation to its end, spending at most allowance. If that is too little it returns ErrExceeded.
func (m Model) Run(ctx context.Context, allowance money.Amount, c *agent.Conversation, tools []agent.Tool) error {
	const plenty = 1_000_000
	if m.Choice.Price.Worst(plenty, plenty, 0) == 0 {
		allowance = 0
	}
	err := m.Budget.Spend(ctx, allowance, func() (money.Amount, error) {
		var budget agent.Budget
		err := agent.New(agent.Config{Model: m.Choice, Budget: &budget, Cap: allowance}).Run(ctx, c, tools)
		return budget.Spent, err
	})
	switch {
	case err != nil || c.End == agent.Finished:
		return err
	case c.End == agent.OutOfMoney:
		return ErrExceeded
	}
	return errors.New(c.Detail)
}
