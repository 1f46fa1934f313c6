package fix

import (
	"encoding/json"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// Workflow is the file in .github/workflows that runs a build's job.
const Workflow = "saturday-build.yml"

// Route returns how a build's job reaches its stack.
func Route() job.Route { return job.Route{Workflow: Workflow, IDField: "build"} }

// API is the job protocol with a build's messages.
type API = job.API[Assignment, Report, Submission]

// The most that a job may send, in bytes.
const (
	MaxCheckpoint = 32 << 20
	MaxPatch      = 1 << 20
)

// Assignment is all that a job needs.
type Assignment struct {
	Repo     string          `json:"repo"`
	Base     string          `json:"base"`
	Finding  finding.Finding `json:"finding"`
	Approval record.Approval `json:"leave"`
	Limits   record.Limits   `json:"terms"`
	// Changes and LastHeld are as in record.Build.
	Changes  string `json:"changes,omitempty"`
	LastHeld string `json:"last_held,omitempty"`
	// AddsNoTests is as in record.Build.
	AddsNoTests bool `json:"adds_no_tests,omitempty"`
	// Adopted replaces parts of Saturday's own harness.
	Adopted []harness.File `json:"adopted,omitempty"`
	// Spent is what earlier jobs spent, and Cap what that may reach.
	Spent money.Amount `json:"spent"`
	Cap   money.Amount `json:"cap"`
	// Checkpoint is the latest progress that an earlier job stored.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
}

// NeedsModel reports whether the job must be lent the owner's model key.
func (a Assignment) NeedsModel() bool { return !a.Approval.Exact() }

// Report is where a job stands.
type Report struct {
	Phase string `json:"phase,omitempty"`
	// Reserved is the part of the reported spend that is only held for the next call.
	Reserved money.Amount `json:"reserved,omitempty"`
	// Checkpoint may be left out. The gatekeeper stores it unread.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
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
	// Recheck is the reading that comes first if the finding's code has changed.
	Recheck *secondpass.Review `json:"recheck,omitempty"`
	// Extended is set once the state has been given its extension.
	Extended bool `json:"extended,omitempty"`
}
