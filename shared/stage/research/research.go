// Package research has a model study one topic and report what is wrong.
package research

import (
	"context"
	"embed"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

// compactAt is the size, in tokens, at which a pass goes on in a fresh conversation: room for some thirty files at once.
const compactAt = 85_000

// Pass is the state of one look at a topic. It is plain data, so that it can be checkpointed.
type Pass struct {
	Topic        string              `json:"topic"`
	Conversation *agent.Conversation `json:"conversation"`
	// Claims are all that the model reported, including those whose evidence failed: each drop is explained later.
	Claims []finding.Finding `json:"claims"`
	// Complete is the model's word that it looked everywhere the topic asks.
	Complete bool `json:"complete"`
}

// Researcher runs passes over one commit.
type Researcher struct {
	Evidence evidence.Checker
	Harness  harness.Harness
	Agent    agent.Agent
	// Base is the commit that changes are measured from. It may be empty.
	Base string
	// Tools are offered beside the stage's own.
	Tools []agent.Tool
}

// Begin prepares a pass, without calling the model.
func (r Researcher) Begin(a Assignment) *Pass {
	p := &Pass{Topic: a.Topic.Name}
	opening := r.Evidence.Mask.Mask(a.opening(r.Harness.Guidance()))
	p.Conversation = agent.Open(r.Harness.Prompt("research"), opening, r.tools(p), a.MaxTurns)
	p.Conversation.CompactAt = compactAt
	return p
}

// Run continues a pass until its conversation ends. An error is an interruption, as for agent.Agent.Run.
func (r Researcher) Run(ctx context.Context, p *Pass) error {
	return r.Agent.Run(ctx, p.Conversation, r.tools(p))
}

type finishArguments struct {
	Complete bool `json:"complete" jsonschema:"true if you looked everywhere that this topic's defects could plausibly be; false if a later run should go on with the files you did not read"`
}

func (r Researcher) tools(p *Pass) []agent.Tool {
	view := repotools.Of(r.Evidence.Code, r.Evidence.Mask)
	view.History, view.Base = r.Evidence.History, r.Base
	tools := append(view.Tools(), r.Tools...)
	finish := func(_ context.Context, a finishArguments) (string, error) {
		p.Complete = a.Complete
		return "Finished.", nil
	}
	return append(tools,
		reporter{r.Evidence, p}.tool(),
		agent.NewTool("finish", "End the research, once every finding is reported.", finish).Final())
}
