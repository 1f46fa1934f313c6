// Package evolve does the thinking that turns corrections into a proven change to a repository's harness.
//
//	label.go     a model labels corrections, and splits a group by cause
//	edit.go      the four kinds of small edit
//	screen.go    what refuses an edit before anything is spent on it
//	propose.go   a model proposes edits for a pattern; code proposes the diet's, and the one-line edit
//	search.go    edits meet the dev cases, and the best meets the gate
package evolve

import (
	"context"
	"embed"
	"encoding/json"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
)

//go:embed prompts/*.md
var prompts embed.FS

const (
	// Allowance is the most that one question to the model may cost.
	Allowance = 2 * money.Dollar
	// tries is how often the model may answer, so that it can mend an answer that was refused.
	tries = 3
)

// ask shows the model some data, and has it answer through one tool. The prompts here are no part of
// the harness: what evolves must not steer its own evolution.
func ask[T any](ctx context.Context, m budget.Model, prompt string, data T, answer agent.Tool) error {
	shown, err := json.MarshalIndent(data, "", " ")
	if err != nil {
		return err
	}
	tools := []agent.Tool{answer.Final()}
	system := harness.New(harness.Prompts(prompts)...).Prompt(prompt)
	return m.Run(ctx, min(Allowance, m.Budget.Left()), agent.Open(system, string(shown), tools, tries), tools)
}
