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
	// Recheck says why it needs another look: its code has changed since Commit, at which it last held.
	Recheck string `json:"recheck,omitempty"`
	// Doubted is when a scout first set Recheck.
	Doubted time.Time `json:"doubted,omitzero"`
	// LookedAt is a later commit at which it was left open. It is not read again until its files differ from that one's.
	LookedAt string `json:"looked_at,omitempty"`
	// Checkout is where Commit was read, on a laptop.
	Checkout string `json:"checkout,omitempty"`
	// Branch is the branch that was scouted, on a laptop. Its fix is built on that one.
	Branch string `json:"branch,omitempty"`

	Decision *Decision `json:"decision,omitempty"`
	// Answers counts its decisions. It can be answered again after an undo, or after a Yes that led to no fix.
	Answers int `json:"answers,omitempty"`
	// Outcome says in a sentence what followed the decision, or why the finding closed by itself.
	Outcome string `json:"outcome,omitempty"`
	// URL is the issue or pull request that it led to.
	URL string `json:"url,omitempty"`
	// Issue is the issue that an earlier answer opened, and Note that answer's note. They outlast a later answer.
	Issue string `json:"issue,omitempty"`
	Note  string `json:"note,omitempty"`
	// Build is its latest build.
	Build string `json:"build,omitempty"`
	// Vanished is when the code that a rejected finding quotes was first seen to be gone.
	Vanished time.Time `json:"vanished,omitzero"`
	// Closure is set for a finding that was closed as fixed.
	Closure *Closure `json:"closure,omitempty"`
}

// Closure holds what is needed to reopen a finding.
type Closure struct {
	At time.Time `json:"at"`
	// Commit is the one that a scout closed it at. It is empty if an answer or a build closed it.
	Commit string `json:"commit,omitempty"`
	// Fix is the commit that closed it. It is empty if that was on another line of history, which shows no fix.
	Fix string `json:"fix,omitempty"`
	// Answered is set if the owner said that it was already fixed. Only they can reopen it.
	Answered bool `json:"answered,omitempty"`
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
	// Pull is set if they were told that it ends in a pull request.
	Pull bool `json:"pull,omitempty"`
	// Disclose is set if the owner chose to describe a sensitive finding even in a public repository.
	Disclose bool `json:"disclose,omitempty"`
	// Nonce lets the writer recognise its own decision when a commit is retried.
	Nonce string `json:"nonce"`
}

// CurrentAnswer is the owner's Yes, No or Other, or "". A Yes whose build failed still counts as a Yes.
func (f *Finding) CurrentAnswer() finding.Answer {
	switch {
	case f.Decision != nil && f.Decision.Answer != finding.Fixed:
		return f.Decision.Answer
	case f.Answers > 0 && f.Build != "":
		return finding.Yes
	}
	return ""
}

// Confirm records that the finding holds at a commit, in this form.
func (f *Finding) Confirm(fresh finding.Finding, commit string) {
	f.Finding, f.Commit, f.Recheck, f.LookedAt = fresh, commit, "", ""
}

// Close ends the finding, and keeps what it was in the closure.
func (f *Finding) Close(state finding.State, outcome string, c Closure) {
	c.State, c.Outcome = f.State, f.Outcome
	f.State, f.Outcome, f.Closure, f.Recheck, f.LookedAt = state, outcome, &c, "", ""
}

// Closed reports whether it ended as fixed or gone, and so can be reopened.
func (f *Finding) Closed() bool { return f.State == finding.Outdated || f.State == finding.Shipped }

// Answerable reports whether it takes an answer. A note does not end a finding.
func (f *Finding) Answerable() bool { return f.State == finding.Waiting || f.State == finding.Noted }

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
