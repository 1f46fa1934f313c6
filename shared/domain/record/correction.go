package record

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/domain/correction"
)

// Correction is a stored correction.
type Correction struct {
	Meta
	correction.Correction
}

func (*Correction) partition() string { return "correction" }
func (c *Correction) key() string     { return c.ID }

// Corrections lists the corrections of a repository.
func (db *DB) Corrections(ctx context.Context, repo string) ([]correction.Correction, error) {
	stored, err := List[Correction](ctx, db, Prefix(repo))
	all := make([]correction.Correction, len(stored))
	for i, c := range stored {
		all[i] = c.Correction
	}
	return all, err
}

// PatternState is the owner's decision about a pattern.
type PatternState string

// The states. Saturday proposes nothing for a pattern that is dismissed.
const (
	PatternNew          PatternState = "new"
	PatternAcknowledged PatternState = "acknowledged"
	PatternDismissed    PatternState = "dismissed"
)

// PatternMark stores the owner's decision about a pattern. The pattern itself is computed from the corrections.
type PatternMark struct {
	Meta
	ID     string       `json:"id"`
	State  PatternState `json:"state"`
	Reason string       `json:"reason,omitempty"`
	At     time.Time    `json:"at"`
	// Corrections are the ids of the pattern's corrections at that time.
	Corrections []string `json:"corrections,omitempty"`
}

func (*PatternMark) partition() string { return "pattern" }
func (m *PatternMark) key() string     { return m.ID }
