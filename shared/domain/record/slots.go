package record

import (
	"context"
	"time"
)

// Slots bounds how many runs a stack works on at once. It is one record, so the bound holds however many
// workers assign slots.
type Slots struct {
	Meta
	Taken []Slot `json:"taken"`
}

// Slot is held by one execution of the state machine.
type Slot struct {
	Run       string    `json:"run"`
	Execution string    `json:"execution"`
	Since     time.Time `json:"since"`
	// Launched is set once the execution is known to have started.
	Launched bool `json:"launched,omitempty"`
}

func (*Slots) partition() string { return "seats" }
func (*Slots) key() string       { return "runs" }

// Slots reads the slots, which start empty.
func (db *DB) Slots(ctx context.Context) (*Slots, error) {
	slots, err := Find[Slots](ctx, db, new(Slots).key())
	if slots == nil && err == nil {
		slots = &Slots{}
	}
	return slots, err
}
