package record

import (
	"slices"

	"github.com/saturday/saturday/shared/config/pathglob"
)

// Aim narrows a run that was ordered by hand. The zero value is the usual run.
type Aim struct {
	// Paths are globs. With any, the run reads only the files that match.
	Paths []string `json:"paths,omitempty"`
	// Base is a commit. With one, the run reviews only the changes since then, and leaves the weekly baseline alone.
	Base string `json:"base,omitempty"`
	// Ask is a one-off topic, in the owner's words.
	Ask string `json:"ask,omitempty"`
}

// IsZero reports whether the run is the usual one.
func (a Aim) IsZero() bool { return a.Equal(Aim{}) }

// Equal reports whether two aims are the same.
func (a Aim) Equal(b Aim) bool {
	return slices.Equal(a.Paths, b.Paths) && a.Base == b.Base && a.Ask == b.Ask
}

// Includes reports whether a file is within the paths.
func (a Aim) Includes(file string) bool { return a.Filter()(file) }

// Filter is Includes for many files.
func (a Aim) Filter() func(file string) bool {
	if len(a.Paths) == 0 {
		return func(string) bool { return true }
	}
	return pathglob.Filter(a.Paths)
}
