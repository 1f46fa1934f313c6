package source

import (
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
)

// How much a topic remembers. The oldest goes first.
const (
	maxSeen = 5_000
	maxTold = 500
)

// Memory is what one topic has read from its sources in earlier runs, oldest first.
type Memory struct {
	// Seen are the fingerprints of the documents that a completed pass has read.
	Seen []string `json:"seen,omitempty"`
	// Told are the items that a digest has already reported.
	Told []briefing.Item `json:"told,omitempty"`
}

// Knows reports whether all of the documents have been seen with their current content.
func (m Memory) Knows(documents []Document) bool {
	return !slices.ContainsFunc(documents, func(d Document) bool { return !slices.Contains(m.Seen, d.Fingerprint()) })
}

// With returns the memory after a run. A document that is seen again counts as recent.
func (m Memory) With(seen []Document, told []briefing.Item) Memory {
	fingerprints := make([]string, len(seen))
	for i, d := range seen {
		fingerprints[i] = d.Fingerprint()
	}
	m.Seen = append(slices.DeleteFunc(slices.Clone(m.Seen), func(f string) bool { return slices.Contains(fingerprints, f) }), fingerprints...)
	m.Told = slices.Concat(m.Told, told)
	return Memory{Seen: m.Seen[max(0, len(m.Seen)-maxSeen):], Told: m.Told[max(0, len(m.Told)-maxTold):]}
}
