// Package drift holds the question and the answer of the docs check. Package docdrift does the work, and is kept apart
// so that a program which only serves pages does not link a Markdown parser.
package drift

import (
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Query says what to check.
type Query struct {
	Code    *snapshot.Snapshot
	History history.Source // of Code; it may be nil
	Ignore  []string
	// Within, unless nil, limits new findings to the missing things that one of these pages refers to.
	Within func(page string) bool
	// Known are earlier findings with keys, open or refused. What one covers is reported under its key and no other.
	Known []finding.Finding
}

// Result is what the check found, gravest first.
type Result struct {
	Documents int               `json:"documents"`
	Findings  []finding.Finding `json:"findings"`
	// Doubts are references that reach nothing but may not be drift. They are claims for a second pass.
	Doubts []finding.Finding `json:"doubts,omitempty"`
}

// Recheck reports whether a finding of the check still holds, and gives it again with today's lines and edits.
type Recheck func(f finding.Finding) (fresh finding.Finding, holds bool, err error)
