package codingagent

import (
	"cmp"
	"strings"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/model"
)

// Attempt is what an agent did with one task.
type Attempt struct {
	// Trace is masked.
	Trace []score.Step
	// Spent is at list prices. If the agent ended without saying, it is the whole limit.
	Spent  money.Amount
	Tokens int

	costKnown bool
	failure   *model.Error
	// commands are those run since the last edit. They are known only if the agent reports them.
	commands []string
	reports  bool
	// printed is set if the last command only printed text, which tee may then write to a file.
	printed bool
}

// Add records a step.
func (a *Attempt) Add(actor, text string, failed bool) {
	if strings.TrimSpace(text) != "" {
		a.Trace = append(a.Trace, score.Step{Actor: actor, Text: text, Failed: failed})
	}
}

// Cost records what the whole attempt cost.
func (a *Attempt) Cost(spent money.Amount, tokens int) {
	a.Spent, a.Tokens, a.costKnown = spent, tokens, true
}

// Fail records that the agent or its provider failed. The first failure is kept.
func (a *Attempt) Fail(err *model.Error) { a.failure = cmp.Or(a.failure, err) }
