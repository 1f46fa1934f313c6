package record

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
)

// Finding is a kept finding with its state and history. One in the rejected state is a remembered No.
type Finding struct {
	Meta
	finding.Finding
	State  finding.State `json:"state"`
	Run    string        `json:"run"`
	Commit string        `json:"commit"`
	Found  time.Time     `json:"found"`
	// Checkout is where Commit was read, on a laptop.
	Checkout string `json:"checkout,omitempty"`

	Decision *Decision `json:"decision,omitempty"`
	// Answers counts its decisions. It can be answered again after an undo, or after a Yes that led to no fix.
	Answers int `json:"answers,omitempty"`
	// Outcome says in a sentence what followed the decision, or why the finding closed by itself.
	Outcome string `json:"outcome,omitempty"`
	// URL is the issue or pull request that it led to.
	URL string `json:"url,omitempty"`
	// Build is its latest build.
	Build string `json:"build,omitempty"`
	// Vanished is when the code that a rejected finding quotes was first seen to be gone.
	Vanished time.Time `json:"vanished,omitzero"`
	// Closure is set, on a laptop, for a finding that closed by itself.
	Closure *Closure `json:"closure,omitempty"`
}

// Closure holds what is needed to reopen a finding in a checkout or on a branch that lacks its fix.
type Closure struct {
	At time.Time `json:"at"`
	// Fix is the commit that closed it. It is empty if that was on another line of history, which shows no fix.
	Fix string `json:"fix,omitempty"`
	// State and Outcome are as they were before.
	State   finding.State `json:"state"`
	Outcome string        `json:"outcome,omitempty"`
}

// Decision is the owner's answer.
type Decision struct {
	Answer finding.Answer `json:"answer"`
	Route  finding.Route  `json:"route"`
	Note   string         `json:"note,omitempty"`
	Via    string         `json:"via"` // "link", "terminal"
	At     time.Time      `json:"at"`
	// Most is what the owner was told that it could cost, and Merges whether they were told that Saturday may merge it.
	Most   money.Amount `json:"most,omitempty"`
	Merges bool         `json:"merges,omitempty"`
	// Disclose is set if the owner chose to describe a sensitive finding even in a public repository.
	Disclose bool `json:"disclose,omitempty"`
	// Nonce lets the writer recognise its own decision when a commit is retried.
	Nonce string `json:"nonce"`
}

// Round is the number of its next answer, from 1.
func (f *Finding) Round() int { return f.Answers + 1 }

// Unbuilt reports whether its Yes led to neither a build nor an issue, so that the fix was left to the owner.
func (f *Finding) Unbuilt() bool {
	return f.State == finding.Accepted && f.Decision != nil && f.Decision.Route == finding.ToMemory
}

func (*Finding) partition() string { return "finding" }
func (f *Finding) key() string     { return f.ID }

// Findings lists the findings of a repository, or of all when repo is empty, most severe first and then oldest first.
// With states, it lists only those in one of them.
func (db *DB) Findings(ctx context.Context, repo string, states ...finding.State) ([]*Finding, error) {
	all, err := List[Finding](ctx, db, Prefix(repo))
	all = slices.DeleteFunc(all, func(f *Finding) bool { return len(states) > 0 && !slices.Contains(states, f.State) })
	slices.SortStableFunc(all, func(a, b *Finding) int {
		if order := finding.GravestFirst(a.Finding, b.Finding); order != 0 {
			return order
		}
		return a.Found.Compare(b.Found)
	})
	return all, err
}
