// Package research has a model study one topic and report what is wrong.
package research

import (
	"context"
	"embed"
	"encoding/json"
	"maps"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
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
	// Seen are the files that the model opened, true where its first look showed all. Looks are the other looks.
	Seen  map[string]bool `json:"seen"`
	Looks []Look          `json:"looks,omitempty"`
	// Claims are all that the model reported, including those whose evidence failed: each drop is explained later.
	Claims []finding.Finding `json:"claims"`
	// Complete is the model's word that it looked everywhere the topic asks.
	Complete bool `json:"complete"`
}

// Look is some lines that a tool showed, after the results of so many calls had reached the model.
type Look struct {
	coverage.Read
	After int `json:"after"`
}

func (p *Pass) shown(s coverage.Read) {
	if _, opened := p.Seen[s.Path]; !opened {
		p.Seen[s.Path] = s.From == 1 && s.To == s.Lines
	}
	if !p.Seen[s.Path] && s.From <= s.To {
		p.Looks = append(p.Looks, Look{s, len(p.Conversation.Answered())})
	}
}

// Studied is Seen and Looks less what the last turn asked for, since that text never reached the model.
func (p *Pass) Studied() (files map[string]bool, parts []coverage.Read) {
	answered, opened := p.Conversation.Answered(), map[string]bool{}
	for _, look := range p.Looks {
		if look.After < len(answered) {
			parts = append(parts, look.Read)
		}
	}
	for _, call := range answered {
		var a struct{ Path string }
		if json.Unmarshal([]byte(call.Arguments), &a) == nil {
			opened[repotools.Clean(a.Path)] = true
		}
	}
	files = maps.Clone(p.Seen)
	maps.DeleteFunc(files, func(file string, _ bool) bool { return !opened[file] })
	return files, parts
}

// Researcher runs passes over one commit.
type Researcher struct {
	Evidence evidence.Checker
	Harness  harness.Harness
	Runner   agent.Runner
	// Changes is set for a review of recent changes, and gives the model a diff tool.
	Changes *Changes
	// Tools are offered beside the stage's own.
	Tools []agent.Tool
}

// Changes is what a review of recent changes compares with.
type Changes struct {
	// Before returns the commit that was last reviewed. It fails if that can no longer be had.
	Before func() (*snapshot.Snapshot, error)
}

// Begin prepares a pass, without calling the model.
func (r Researcher) Begin(a Assignment) *Pass {
	p := &Pass{Topic: a.Topic.Name, Seen: map[string]bool{}}
	opening := r.Evidence.Mask.Mask(a.opening(r.Harness.Guidance()))
	p.Conversation = agent.Open(r.Harness.Prompt("research"), opening, r.tools(p), a.MaxTurns)
	p.Conversation.CompactAt = compactAt
	return p
}

// Run continues a pass until its conversation ends. An error is an interruption, as for agent.Runner.Run.
func (r Researcher) Run(ctx context.Context, p *Pass) error {
	return r.Runner.Run(ctx, p.Conversation, r.tools(p))
}

type finishArguments struct {
	Complete bool `json:"complete" jsonschema:"true if you looked everywhere that this topic's defects could plausibly be; false if a later run should go on with the files you did not read"`
}

func (r Researcher) tools(p *Pass) []agent.Tool {
	view := repotools.Of(r.Evidence.Code, r.Evidence.Mask, p.shown)
	tools := append(view.Tools(), r.Tools...)
	if r.Changes != nil {
		tools = append(tools, r.Changes.tool(view))
	}
	finish := func(_ context.Context, a finishArguments) (string, error) {
		p.Complete = a.Complete
		return "Finished.", nil
	}
	return append(tools,
		reporter{r.Evidence, p}.tool(),
		agent.NewTool("finish", "End the research, once every finding is reported.", finish).Final())
}
