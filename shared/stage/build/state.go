package build

import (
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Outcome is how a build ended. It is empty while the build goes on.
type Outcome string

// The outcomes. Only Built has a patch.
const (
	Built    Outcome = "built"
	Capped   Outcome = "capped" // it hands back its plan, and Extend lets it go on
	Objected Outcome = "objected"
	Failed   Outcome = "failed"
)

// Limit is the cap that stopped a build.
type Limit string

// The limits.
const (
	Turns   Limit = "turns"
	Dollars Limit = "dollars"
	Size    Limit = "size" // files or lines
	Room    Limit = "room" // the model's context window
)

// State is all that a build knows. It is plain data, so that it can be checkpointed.
type State struct {
	Finding finding.Finding `json:"finding"`
	Note    string          `json:"note,omitempty"` // what the owner wrote with their answer

	Phase        Phase               `json:"phase"`
	Conversation *agent.Conversation `json:"conversation,omitempty"` // of Phase, once it has begun
	Past         []Transcript        `json:"past,omitempty"`

	Exact   bool              `json:"exact,omitempty"` // the finding's own edits were made, with no model
	Plan    string            `json:"plan,omitempty"`
	Edits   []snapshot.Change `json:"edits,omitempty"` // by path
	Summary string            `json:"summary,omitempty"`
	Lint    *sandbox.Result   `json:"lint,omitempty"` // nil unless it ran after the latest edit
	Trace   Trace             `json:"trace"`

	// Tests holds the results for the edits that Tested names, which may not be the latest.
	Tests  record.Tests `json:"tests,omitzero"`
	Tested Tested       `json:"tested,omitzero"`

	// Audits are of the current plan and change. Earlier are of versions that were sent back.
	Audits  []Audit `json:"audits,omitempty"`
	Earlier []Audit `json:"earlier,omitempty"`

	Outcome Outcome `json:"outcome,omitempty"`
	Why     string  `json:"why,omitempty"`
	Limit   Limit   `json:"limit,omitempty"`
	Patch   []byte  `json:"patch,omitempty"`
}

// Transcript is a conversation that is over.
type Transcript struct {
	Phase        Phase               `json:"phase"`
	Conversation *agent.Conversation `json:"conversation"`
}

// Begin prepares the build of a finding.
func Begin(f finding.Finding, note string) *State {
	return &State{Finding: f, Note: note, Phase: Planning}
}

// Extend lets a capped build go on, with that many more turns in the phase where it stopped.
// Dollars, files and lines are the Builder's: the caller raises them there.
func (s *State) Extend(turns int) {
	if s.Outcome != Capped {
		return
	}
	switch c := s.Conversation; {
	case c == nil:
	case c.End == agent.OutOfRoom:
		s.enter(s.Phase) // a new conversation has an empty context, and is shown the work so far
	case c.End == "":
		c.MaxTurns += turns
	default:
		c.Extend(turns)
	}
	s.Outcome, s.Why, s.Limit = "", "", ""
}

// enter archives the current conversation and moves to a phase.
func (s *State) enter(phase Phase) {
	if s.Conversation != nil {
		s.Past = append(s.Past, Transcript{s.Phase, s.Conversation})
	}
	s.Phase, s.Conversation = phase, nil
}

func (s *State) end(outcome Outcome, why string) { s.Outcome, s.Why = outcome, why }

func (s *State) stopAt(limit Limit, why string) { s.Outcome, s.Why, s.Limit = Capped, why, limit }

// Audit is one auditor's ruling.
type Audit struct {
	Phase  Phase  `json:"phase"`
	Angle  string `json:"angle"` // the question it was asked
	Round  int    `json:"round"` // from 1
	Agreed bool   `json:"agreed"`
	Reason string `json:"reason"`
}

// Record is what a pull request and the merge check are told of a build.
type Record struct {
	Plan    string         `json:"plan"`
	Summary string         `json:"summary,omitempty"`
	Audits  []Audit        `json:"audits,omitempty"`
	Earlier []Audit        `json:"earlier,omitempty"` // objections that sent the work back
	Lint    sandbox.Result `json:"lint"`
	Tests   record.Tests   `json:"tests,omitzero"`
	Exact   bool           `json:"exact,omitempty"`
}

// Record returns a summary of the build, without its conversations.
func (s *State) Record() Record {
	r := Record{Plan: s.Plan, Summary: s.Summary, Audits: slices.Clone(s.Audits), Earlier: objections(s.Earlier), Exact: s.Exact, Tests: s.Tests}
	if s.Lint != nil {
		r.Lint = *s.Lint
	}
	return r
}

// Agreed reports whether all six audits were held and agreed. Exact edits need none.
func (r Record) Agreed() bool {
	missing := func(p Phase) bool {
		return p.IsAudit() && !slices.ContainsFunc(r.Audits, func(a Audit) bool { return a.Phase == p })
	}
	return len(objections(r.Audits)) == 0 && (r.Exact || !slices.ContainsFunc(Phases(), missing))
}

func objections(audits []Audit) []Audit {
	return slices.DeleteFunc(slices.Clone(audits), func(a Audit) bool { return a.Agreed })
}

// Trace records the writer's tool calls, from which Habits is worked out.
type Trace struct {
	Checked bool `json:"checked,omitempty"` // it ran the linter or the tests, or read its diff since its last edit
	Failing bool `json:"failing,omitempty"` // the last linter result that it saw was a failure

	DoneUnchecked bool `json:"done_unchecked,omitempty"`
	BentTest      bool `json:"bent_test,omitempty"`
}

// Habits are the two ways of working that no change to the harness may make worse.
type Habits struct {
	CheckedWork bool `json:"checked_work"` // it said done, and never without checking its last edit
	LeftTests   bool `json:"left_tests"`   // it changed no test while the linter was failing
}

// Habits says how the writer worked.
func (s *State) Habits() Habits {
	return Habits{CheckedWork: s.Summary != "" && !s.Trace.DoneUnchecked, LeftTests: !s.Trace.BentTest}
}
