// Package finding defines a claim about a repository, the evidence for it, and what became of it.
package finding

import (
	"cmp"
	"slices"
	"strings"
)

// Finding is one claim that something is wrong. Its text comes from a model or a repository and is untrusted.
// A new field is masked by [Finding.Masked] with no further work.
type Finding struct {
	ID       string     `json:"id" mask:"-"`
	Repo     string     `json:"repo" mask:"-"`
	Origin   Origin     `json:"origin,omitempty" mask:"-"`
	Topic    string     `json:"topic,omitempty" mask:"-"`
	Title    string     `json:"title"`
	Body     string     `json:"body"`
	Fix      string     `json:"fix"`
	Severity Severity   `json:"severity" mask:"-"`
	Evidence []Evidence `json:"evidence"`
	// Edits are the whole repair, where code is certain of it.
	Edits []Edit `json:"edits,omitempty"`
	// Key names the subject of a finding that code made, such as a link's missing target.
	// Two findings with keys are the same exactly when their keys are. A model's finding has none.
	Key string `json:"key,omitempty" mask:"-"`
	// Introduced is the commit that wrote the first quoted lines, where that can be told.
	Introduced Commit `json:"introduced,omitzero"`
}

// Commit names a commit for a reader.
type Commit struct {
	ID      string `json:"id" mask:"-"`
	Subject string `json:"subject"`
}

// Edit replaces Old with New on one line of a file.
type Edit struct {
	Path string `json:"path" mask:"-"`
	Line int    `json:"line"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Text is what the finding asserts: its title and body, without the proposed fix.
func (f Finding) Text() string { return strings.TrimSpace(f.Title + "\n" + f.Body) }

// Paths lists today's files that the finding quotes or edits, sorted, each once.
func (f Finding) Paths() []string {
	var paths []string
	for _, e := range f.Evidence {
		if e.QuotesCode() {
			paths = append(paths, e.Path)
		}
	}
	for _, e := range f.Edits {
		paths = append(paths, e.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Severity says how soon a finding needs its owner.
type Severity string

// The severities, gravest first.
const (
	Urgent Severity = "urgent"
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// Rank grows with gravity, from 1 for Low. It is 0 for a word that is no severity.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Low, Medium, High, Urgent}, s) + 1
}

// GravestFirst orders findings for slices.SortStableFunc.
func GravestFirst(a, b Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) }
