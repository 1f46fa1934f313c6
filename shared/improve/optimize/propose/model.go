package propose

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
)

// tries is how often a model may answer, so that it can correct a refused proposal.
const tries = 3

// Model asks a model for edits to the parent.
type Model struct{ Model budget.Model }

// change is the argument of the propose tool, which offers only edits of the kind edit.Replace.
type change struct {
	Note  string `json:"note" jsonschema:"the idea, in a sentence or two"`
	Edits []struct {
		Path string `json:"path"`
		Old  string `json:"old" jsonschema:"text that occurs exactly once in the file; empty to append, or to start a new file"`
		New  string `json:"new" jsonschema:"what takes its place; empty to remove it"`
	} `json:"edits"`
	Delete []string `json:"delete,omitempty" jsonschema:"paths of files to delete, where the brief allows that"`
}

func (c change) apply(b optimize.Brief) ([]harness.File, error) {
	var edits []edit.Edit
	for _, e := range c.Edits {
		edits = append(edits, edit.Edit{Kind: edit.Replace, Path: e.Path, Old: e.Old, Text: e.New})
	}
	files, err := edit.Apply(b.Files(), edits...)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f harness.File) bool { return slices.Contains(c.Delete, f.Path) })
	return edit.MarkDeleted(b.Incumbent.Files, files, b.Folders), nil
}

// Name implements optimize.Proposer.
func (m Model) Name() string { return m.Model.Choice.Name }

// Propose implements optimize.Proposer.
func (m Model) Propose(ctx context.Context, b optimize.Brief) (proposal optimize.Proposal, err error) {
	var refusal error
	tools := []agent.Tool{agent.NewTool("propose", "Hand in your change, as edits to the files as shown.", func(_ context.Context, c change) (string, error) {
		proposal.Note = c.Note
		if proposal.Files, refusal = c.apply(b); refusal == nil {
			refusal = b.Check(proposal.Files)
		}
		if refusal == nil && slices.Equal(proposal.Files, b.Parent.Files) {
			refusal = errors.New("the edits change nothing")
		}
		return "Received.", refusal
	}).Final()}
	conversation := agent.Open(task, listing(b.Files())+"\n"+describeRound(b), tools, tries)
	err = m.Model.Run(ctx, b.Allowance, conversation, tools)
	if conversation.End != agent.OutOfTurns || refusal == nil {
		return proposal, err
	}
	if proposal.Files == nil {
		return proposal, refusal
	}
	return proposal, nil // the search refuses it in turn, and records why
}
