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

// Memory is what one topic has had from its sources over earlier runs, oldest first.
type Memory struct {
	// Seen are the marks of the documents that a whole pass has dealt with.
	Seen []string `json:"seen,omitempty"`
	// Told are the items of a digest's briefs.
	Told []briefing.Item `json:"told,omitempty"`
}

// Knows reports whether every one of some documents has been seen as it now is.
func (m Memory) Knows(documents []Document) bool {
	return !slices.ContainsFunc(documents, func(d Document) bool { return !slices.Contains(m.Seen, d.Mark()) })
}

// With returns the memory after a run. A document that is seen again counts as recent.
func (m Memory) With(seen []Document, told []briefing.Item) Memory {
	marks := make([]string, len(seen))
	for i, d := range seen {
		marks[i] = d.Mark()
	}
	m.Seen = append(slices.DeleteFunc(slices.Clone(m.Seen), func(mark string) bool { return slices.Contains(marks, mark) }), marks...)
	m.Told = slices.Concat(m.Told, told)
	return Memory{Seen: m.Seen[max(0, len(m.Seen)-maxSeen):], Told: m.Told[max(0, len(m.Told)-maxTold):]}
}
