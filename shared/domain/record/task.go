package record

import (
	"time"

	"github.com/saturday/saturday/shared/domain/money"
)

// Task is the part that every record has if jobs are run for it. Package job keeps it up to date.
type Task[State ~string] struct {
	ID    string `json:"id"`
	Repo  string `json:"repo"`
	State State  `json:"state"`
	// Why says in a sentence or two how it came to that state, and Since when it did.
	Why     string    `json:"why,omitempty"`
	Created time.Time `json:"created"`
	Since   time.Time `json:"since"`

	// Settled is the part of Spent that a ledger has counted. The rest of the cap is held in the ledger of Month, if set.
	Spent   money.Amount `json:"spent"`
	Settled money.Amount `json:"settled,omitempty"`
	Month   string       `json:"month,omitempty"`

	// Job is the latest of Jobs. Checkpoint is the key of the latest progress that one of them stored.
	Job        Job    `json:"job,omitzero"`
	Jobs       int    `json:"jobs,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
}

func (t *Task[State]) key() string { return t.ID }

// Common gives generic code the Task of a record that embeds one.
func (t *Task[State]) Common() *Task[State] { return t }

// Job is one process that works on a task.
type Job struct {
	Dispatched time.Time `json:"dispatched,omitzero"`
	// Run is the workflow run, if there is one and it is known.
	Run int64 `json:"run,omitempty"`
	// Lease is held by a digest of the claimant and its token.
	Lease     Lease `json:"lease,omitzero"`
	Submitted bool  `json:"submitted,omitempty"`
}
