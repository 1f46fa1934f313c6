package record

import (
	"context"
	"time"
)

// Seats bounds how many runs a stack works on at once. It is one record, so the bound holds however many
// workers hand out seats.
type Seats struct {
	Meta
	Taken []Seat `json:"taken"`
}

// Seat is held by one execution of the state machine.
type Seat struct {
	Run       string    `json:"run"`
	Execution string    `json:"execution"`
	Since     time.Time `json:"since"`
	// Launched is set once the execution is known to have started.
	Launched bool `json:"launched,omitempty"`
}

func (*Seats) partition() string { return "seats" }
func (*Seats) key() string       { return "runs" }

// Seats reads the seats, which start empty.
func (db *DB) Seats(ctx context.Context) (*Seats, error) {
	seats, err := Find[Seats](ctx, db, new(Seats).key())
	if seats == nil && err == nil {
		seats = &Seats{}
	}
	return seats, err
}
