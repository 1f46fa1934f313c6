// Package research has a model study one slice of a repository, and report what is wrong.
package research

import (
	"context"
	"embed"
	"slices"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

// compactAt is the size, in tokens, at which a session goes on in a fresh conversation.
const compactAt = 85_000

// Session is the state of one conversation about a topic. It is plain data, so that it can be checkpointed.
type Session struct {
	Topic string `json:"topic"`
	// Slice is the source that it opened with. It is empty for the session that looks across slices.
	Slice coverage.Slice `json:"slice,omitzero"`
	// Angle counts the earlier looks at the same slice.
	Angle        int                 `json:"angle,omitempty"`
	Conversation *agent.Conversation `json:"conversation"`

	// Claims are all that the model reported, including those that fail their checks: each drop is explained later.
	Claims []finding.Finding `json:"claims"`
	// Failed gives, for the index of each claim that failed its checks, the turn in which it did.
	Failed map[int]int `json:"failed,omitempty"`
	// Refused are the reports that could not be understood, and were not made again.
	Refused []Refusal `json:"refused,omitempty"`

	// Complete is the model's word that it has reported all it saw. It has no bearing on coverage.
	Complete bool `json:"complete"`
	// Notes are what the model left for the session that looks across slices.
	Notes string `json:"notes,omitempty"`
}

// Sound reports whether the session did its job, so that the lines which it showed count as read.
// A model that ran out of turns was warned in time; one that ran out of money may have had a single turn.
func (s *Session) Sound() bool {
	end := s.Conversation.End
	return (end == agent.Finished || end == agent.OutOfTurns) && len(s.Refused) == 0
}

// Standing lists the claims that passed their checks.
func (s *Session) Standing() (claims []finding.Finding) {
	for i, claim := range s.Claims {
		if _, failed := s.Failed[i]; !failed {
			claims = append(claims, claim)
		}
	}
	return claims
}

// StoodBy lists the claims that the model did not let go: those that passed their checks, and those that failed
// them in its last turn, so that it could not answer.
func (s *Session) StoodBy() (claims []finding.Finding) {
	for i, claim := range s.Claims {
		if turn, failed := s.Failed[i]; !failed || turn == s.Conversation.Turns-1 {
			claims = append(claims, claim)
		}
	}
	return claims
}

// richYield is how many findings show that a slice probably holds more.
const richYield = 3

// WantsAnotherLook reports whether the slice is worth reading again, from the next angle.
func (s *Session) WantsAnotherLook() bool {
	return s.Sound() && s.Angle < len(angles()) && (len(s.Standing()) >= richYield || (!s.Complete && s.Conversation.End == agent.Finished))
}

// Researcher runs sessions on one commit.
type Researcher struct {
	Evidence evidence.Checker
	Explorer repotools.Explorer
	// Before is the commit that a review of changes compares with. It may be nil.
	Before  *snapshot.Snapshot
	Harness harness.Harness
	Agent   agent.Agent
	// Tools are offered beside the stage's own.
	Tools []agent.Tool
	// Reported returns what all of the run's sessions have reported so far. It may be nil.
	Reported func() []finding.Finding
}

// Begin prepares a session, without calling the model.
func (r Researcher) Begin(ctx context.Context, a Assignment) (*Session, error) {
	s := &Session{Topic: a.Topic.Name, Slice: a.Slice, Angle: a.Angle}
	shared, own, err := r.opening(ctx, a)
	if err != nil {
		return nil, err
	}
	s.Conversation = agent.Open(r.Harness.Prompt("research"), shared+own, r.tools(s), a.MaxTurns)
	s.Conversation.Messages[0].Shared = len(shared)
	s.Conversation.CompactAt, s.Conversation.Sending = compactAt, a.Slice.Reads()
	return s, nil
}

// Run continues a session until its conversation ends. An error is an interruption, as for agent.Agent.
func (r Researcher) Run(ctx context.Context, s *Session) error {
	return r.Agent.Run(ctx, s.Conversation, r.tools(s))
}

const maxNotes = 1_200

type finishArguments struct {
	Complete *bool  `json:"complete,omitempty" jsonschema:"false if you could not give all of your part the attention it needs; it then gets another reader"`
	Notes    string `json:"notes,omitempty" jsonschema:"for the reader who compares the parts: keys, formats, units and rules that this part expects other code to agree on, and leads outside it that you did not follow"`
}

func (r Researcher) tools(s *Session) []agent.Tool {
	finish := func(_ context.Context, a finishArguments) (string, error) {
		s.Complete, s.Notes = a.Complete == nil || *a.Complete, escape.Cut(r.Evidence.Mask.Mask(a.Notes), maxNotes)
		return "Finished.", nil
	}
	return append(slices.Concat(r.Explorer.Tools(), r.Tools),
		reporter{r.Evidence, s, r.Reported}.tool(),
		agent.NewTool("finish", "End your work, once every finding is reported.", finish).Final())
}
