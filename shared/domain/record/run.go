package record

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
)

// Step is the next thing that a run needs.
type Step string

// The steps of a run. scout.Steps gives their order.
const (
	Research   Step = "research"
	SecondPass Step = "second-pass"
	Reproduce  Step = "reproduce"
	Digest     Step = "digest"
	Validate   Step = "validate"
	Brief      Step = "brief"
	Ended      Step = "ended"
)

// Run is one scout of one repository.
type Run struct {
	Meta
	ID   string `json:"id"`
	Repo string `json:"repo"`
	// Asked is the topic that was asked for, if any. Again studies it even if its files have not changed.
	Asked  string `json:"asked,omitempty"`
	Again  bool   `json:"again,omitempty"`
	Aim    Aim    `json:"aim,omitzero"`
	Commit string `json:"commit,omitempty"`
	// Branch is the branch that Commit was the head of, on a laptop.
	Branch string `json:"branch,omitempty"`
	// Digests is set for a run between audits, which only writes the digests that are due.
	Digests bool `json:"digests,omitempty"`

	Step  Step  `json:"step"`
	Lease Lease `json:"lease,omitzero"`
	// Tries counts attempts at this step since it last made progress, and Error is why the latest one failed.
	Tries int    `json:"tries,omitempty"`
	Error string `json:"error,omitempty"`
	// Checkpoint is the key of the latest checkpoint, and afterwards of the transcript.
	Checkpoint string `json:"work,omitempty"`

	// Executions counts the state machine's executions of the run, on AWS. Seated is when the latest got its seat.
	Executions int       `json:"executions,omitempty"`
	Launched   time.Time `json:"seated,omitzero"`

	// Cap is held for this run in the ledger of Month until it ends.
	Month string       `json:"month,omitempty"`
	Cap   money.Amount `json:"cap"`
	Spent money.Amount `json:"spent"`

	Started  time.Time `json:"started"`
	Touched  time.Time `json:"touched"`
	Finished time.Time `json:"finished,omitzero"`

	// Status is set when the run ends, and while a kill switch holds it.
	Status  briefing.Status `json:"status,omitempty"`
	Topic   string          `json:"topic,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Kept    int             `json:"kept"`
	Dropped int             `json:"dropped"`
	// Briefing is the key of the stored briefing.Briefing. A run that a newer one replaced has none.
	Briefing string `json:"briefing,omitempty"`
}

func (*Run) partition() string { return "run" }
func (r *Run) key() string     { return r.ID }

// Runs lists the runs of a repository, or of all when repo is empty, newest first.
func (db *DB) Runs(ctx context.Context, repo string) ([]*Run, error) {
	runs, err := List[Run](ctx, db, Prefix(repo))
	slices.SortStableFunc(runs, func(a, b *Run) int { return b.Started.Compare(a.Started) })
	return runs, err
}

// Lease gives one worker a record until it lapses.
type Lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Blocks reports whether someone other than holder has the lease.
func (l Lease) Blocks(holder string, now time.Time) bool {
	return l.Holder != holder && now.Before(l.Until)
}
