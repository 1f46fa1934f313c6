// Package evolve turns corrections into a tested change to a repository's harness. It stores nothing itself.
//
//	label.go     a model labels corrections, and splits a group by cause
//	ticket.go    a model words a past commit as a task for a coding agent
//	edit.go      limits the size of an edit, and the files that it may change
//	screen.go    refuses edits before they are scored
//	propose.go   a model proposes edits for a pattern; code proposes removals and the one-line edit
//	search.go    scores edits on the dev cases, and takes the best to the gate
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
	// tries is how often the model may answer, so that it can correct a refused answer.
	tries = 3
)

// ask shows the model some data, and has it answer through one tool. These prompts are not part of the harness, so an
// evolved harness cannot influence how it is evolved.
func ask[T any](ctx context.Context, m budget.Model, prompt string, data T, answer agent.Tool) error {
	shown, err := json.MarshalIndent(data, "", " ")
	if err != nil {
		return err
	}
	tools := []agent.Tool{answer.Final()}
	system := harness.New(harness.Prompts(prompts)...).Prompt(prompt)
	return m.Run(ctx, min(Allowance, m.Budget.Left()), agent.Open(system, string(shown), tools, tries), tools)
}
