package stack

import "time"

// Task is what an event asks of the researcher function.
type Task string

// The tasks.
const (
	Tick   Task = "tick"    // from the schedule: start the repositories that are due at Slot
	Scout  Task = "scout"   // from the command line: start one run, and answer with Started
	Step   Task = "step"    // from the state machine: work on Step of Run, and answer with a scout.Outcome
	HandOn Task = "hand-on" // from the state machine: Execution is over, so its slot goes to the next run
)

// Event is the input of the researcher. The validator and the briefer take only Step.
type Event struct {
	Task Task      `json:"task"`
	Slot time.Time `json:"slot,omitzero"`

	// Repo is owner/name or github.com/owner/name. The other fields are as in flow.Order.
	Repo  string   `json:"repo,omitempty"`
	Topic string   `json:"topic,omitempty"`
	Again bool     `json:"again,omitempty"`
	Paths []string `json:"paths,omitempty"`
	Ask   string   `json:"ask,omitempty"`

	Run       string `json:"run,omitempty"`
	Step      string `json:"step,omitempty"`
	Execution string `json:"execution,omitempty"`
}

// Started answers a Scout event. The run's record says how it goes on.
type Started struct {
	Run string `json:"run"`
	// Earlier is set if Run is an unfinished earlier run, which must end before the requested one can start.
	Earlier bool `json:"earlier"`
	// Queued is set while the run waits for a slot.
	Queued bool `json:"queued"`
}

// Refused is the error type of a function that will not do what it was asked until the owner changes something.
// The error's message says what.
const Refused = "Saturday.Refused"
