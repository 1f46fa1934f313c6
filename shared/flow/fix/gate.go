package fix

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/build"
)

// Gate is all that a job can ask. Requests and answers are plain JSON, and each call is safe to repeat.
type Gate interface {
	// Claim gives a build to the first job that asks for it.
	Claim(context.Context, Pass) (Assignment, error)
	// Report renews the job's lease and stores its progress.
	Report(context.Context, Report) (Orders, error)
	// Submit ends the job.
	Submit(context.Context, Submission) error
}

// Why a Gate refuses. Repeating the call cannot help, and neither says anything of a finding.
var (
	ErrNotYours   = errors.New("no build with this id is open to this job")
	ErrBadRequest = errors.New("the request is malformed or too large")
)

// The most that a job may send, in bytes.
const (
	MaxCheckpoint = 32 << 20
	MaxPatch      = 1 << 20
)

// Pass names a build. Token is a secret that the job makes up, and then shows with every call.
type Pass struct {
	Build string `json:"build"`
	Token string `json:"token"`
}

// Assignment is all that a job needs.
type Assignment struct {
	Repo     string          `json:"repo"`
	Base     string          `json:"base"`
	Finding  finding.Finding `json:"finding"`
	Approval record.Approval `json:"leave"`
	Limits   record.Limits   `json:"terms"`
	// Adopted replaces parts of Saturday's own harness.
	Adopted []harness.File `json:"adopted,omitempty"`
	// Spent is what earlier jobs spent, and Cap what that may reach.
	Spent money.Amount `json:"spent"`
	Cap   money.Amount `json:"cap"`
	// Checkpoint is the latest that an earlier job stored.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
}

// Report is where a job stands.
type Report struct {
	Pass
	Phase string `json:"phase,omitempty"`
	// Spent includes the worst case of the call that is about to be made.
	Spent money.Amount `json:"spent"`
	// Checkpoint may be left out. The gatekeeper stores it unread.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
}

// Orders answer a Report.
type Orders struct {
	// Stop says why the job must make no more calls to a model, if so.
	Stop string `json:"stop,omitempty"`
}

// Stopped is the outcome of a job that was told to stop. Another goes on from its checkpoint.
const Stopped build.Outcome = "stopped"

// Submission is how a job ended.
type Submission struct {
	Report
	Outcome build.Outcome `json:"outcome"`
	Why     string        `json:"why,omitempty"`
	Patch   []byte        `json:"patch,omitempty"`
	Record  build.Record  `json:"record"`
}

// checkpoint is what a job stores between turns.
type checkpoint struct {
	State  *build.State `json:"state"`
	Budget agent.Budget `json:"budget"`
	// Extended is set once the state has been given its extension.
	Extended bool `json:"extended,omitempty"`
}
