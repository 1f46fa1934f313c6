package record

import (
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/domain/harness"
)

// Adoption is the prompts and built-in topics that the owner took from one search.
type Adoption struct {
	Meta
	// Place counts from 0, and is the order in which adoptions are listed.
	Place  int            `json:"place"`
	Search string         `json:"search"`
	At     time.Time      `json:"at"`
	Files  []harness.File `json:"files"`
}

func (*Adoption) partition() string { return "adoption" }
func (a *Adoption) key() string     { return fmt.Sprintf("%06d", a.Place) }
