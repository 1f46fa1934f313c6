package optimize

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
)

var (
	// ErrNoIdea is a proposer's answer when it has nothing more to try.
	ErrNoIdea = errors.New("the proposer has nothing more to try")
	// ErrWaiting is a proposer's answer when someone outside must act first. The search can then be run again.
	ErrWaiting = errors.New("waiting for proposals")
)

// Proposer suggests harnesses. Propose is called for all the slots of a round at once.
type Proposer interface {
	Name() string
	Propose(ctx context.Context, b Brief) (Proposal, error)
}

// Proposal is a whole candidate, with its author's reason for it.
type Proposal struct {
	Files []harness.File
	Note  string
}

// Brief is everything that a proposer is told.
type Brief struct {
	// Search tells one search from another. Rounds and slots count from 1.
	Search      string
	Round, Slot int
	Goal        Goal
	Floor       float64
	// Task is what the harness is for, in the suite's words. Files may be added and deleted in Folders.
	Task    string
	Folders []string
	// Parent is the harness to improve, and Incumbent the one that growth counts from.
	Parent, Incumbent *Candidate
	Growth            int
	// Cases are the tune cases, which the parent's failures name.
	Cases []score.Case
	Tried []Attempt
	// Rival and Debates are set for a suite with no reference answer: the runner-up by Elo, and the parent's debates.
	Rival   *Candidate
	Debates []Debate
	// Allowance is what this proposal may cost.
	Allowance money.Amount
	// Check runs the screen, so that a proposer can correct a refused proposal.
	Check func([]harness.File) error
}

// Files are the parent's, without those that it has deleted.
func (b Brief) Files() []harness.File {
	kept, _ := edit.SplitDeleted(b.Incumbent.Files, b.Parent.Files, b.Folders)
	return kept
}

// Attempt is an earlier proposal.
type Attempt struct {
	*Candidate
	From []harness.File // its parent's files
	Held bool           // see State.KeepsQuality
}
