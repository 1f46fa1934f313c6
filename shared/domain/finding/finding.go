// Package finding defines a claim about a repository, the evidence for it, and what became of it.
package finding

import (
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/safety/escape"
)

// Finding is one claim that something is wrong. Its text comes from a model or a repository and is untrusted.
// A new field is masked by [Finding.Masked] with no further work.
type Finding struct {
	ID       string   `json:"id" mask:"-"`
	Repo     string   `json:"repo" mask:"-"`
	Origin   Origin   `json:"origin,omitempty" mask:"-"`
	Topic    string   `json:"topic,omitempty" mask:"-"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Fix      string   `json:"fix"`
	Severity Severity `json:"severity" mask:"-"`
	Reach    Reach    `json:"reach,omitempty" mask:"-"`
	// Doubt says what only running the code could settle, if anything.
	Doubt    string     `json:"doubt,omitempty"`
	Evidence []Evidence `json:"evidence"`
	// Watched are files that it once quoted, or that its code may have moved to. A change to one of them may still be its fix.
	Watched []string `json:"watched,omitempty" mask:"-"`
	// Edits are the whole repair, where code is certain of it.
	Edits []Edit `json:"edits,omitempty"`
	// Key names the subject of a finding that code made, such as a link's missing target.
	// Two findings with keys are the same exactly when their keys are. A model's finding has none.
	Key string `json:"key,omitempty" mask:"-"`
	// Subjects are all that a finding with a key covers, such as each file of a moved folder.
	Subjects []Subject `json:"subjects,omitempty" mask:"-"`
	// Introduced is the commit that wrote the first quoted lines or broke a reference, where that can be told.
	Introduced Commit `json:"introduced,omitzero"`
	// Proof is what came of trying to reproduce it with a test. A finding that code made has none.
	Proof Proof `json:"proof,omitzero"`
}

// Subject is one missing thing that documents refer to.
type Subject struct {
	Key string `json:"key"`
	// Pages are the documents whose references to it count. None means all.
	Pages []string `json:"pages,omitempty"`
	// Now is the path or name that took its place, if that is certain.
	Now string `json:"now,omitempty"`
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

// SameEdits reports whether two repairs make the same changes to the same files. Their lines may have moved.
func SameEdits(a, b []Edit) bool {
	return slices.EqualFunc(a, b, func(x, y Edit) bool { return x.Path == y.Path && x.Old == y.Old && x.New == y.New })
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

// Has reports whether one of the findings has an id.
func Has(findings []Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id })
}

// Bounded cuts a model's words to a length that fits a record and a page. Mask the finding first.
func (f Finding) Bounded() Finding {
	const maxTitle, maxText, maxDoubt = 160, 3_000, 600
	f.Title, f.Doubt = escape.Cut(escape.Line(f.Title), maxTitle), escape.Cut(f.Doubt, maxDoubt)
	f.Body, f.Fix = escape.Cut(f.Body, maxText), escape.Cut(f.Fix, maxText)
	return f
}
