package flow

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Env is what every step works at: the records, the kill switches and the clock.
type Env struct {
	DB       *record.DB
	Blobs    blob.Store
	Switches switches.Board
	Now      func() time.Time
	// Exclusive is set when a lock outside the store shows that no other process is working on the run,
	// so that the lease of one that was killed need not be waited out.
	Exclusive bool
	// Workers is set where it can be known that a process has died, so that its leases need not be waited out.
	Workers Workers
}

// Workers are the processes that share a home on one machine.
type Workers interface {
	// Self names this process.
	Self() string
	Dead(name string) bool
}

// Code is where a repository's files come from.
type Code interface {
	// Head returns the commit to audit today, or the head of repo.Branch if that is set.
	Head(ctx context.Context, repo *record.Repo) (string, error)
	// Open returns the files of a commit. The caller calls release when it has finished with them.
	Open(ctx context.Context, repo *record.Repo, commit string) (code *snapshot.Snapshot, release func(), err error)
	// OpenHistory returns the history that leads to a commit, or nil if there is none.
	OpenHistory(ctx context.Context, repo *record.Repo, commit string) history.Source
}

// BranchGoneError is for a finding whose branch has been deleted.
type BranchGoneError struct{ Branch string }

func (e BranchGoneError) Error() string {
	return "the branch " + e.Branch + ", where it was found, no longer exists"
}

// Permanent is true: only the owner can choose another branch.
func (BranchGoneError) Permanent() bool { return true }

// OpenHead opens a repository as it is today.
func (d Env) OpenHead(ctx context.Context, from Code, id string) (code *snapshot.Snapshot, release func(), err error) {
	return d.OpenBranch(ctx, from, id, "")
}

// OpenBranch is OpenHead for one branch of a checkout. With no branch named it is OpenHead.
func (d Env) OpenBranch(ctx context.Context, from Code, id, branch string) (code *snapshot.Snapshot, release func(), err error) {
	repo, err := d.DB.Repo(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	repo.Branch = branch
	head, err := from.Head(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	return from.Open(ctx, repo, head)
}

// Drift holds a repository's docs against its code. It is passed in so that a function which only serves pages
// does not start a Markdown parser.
type Drift interface {
	Check(ctx context.Context, q drift.Query) (drift.Result, error)
	// Rechecker reads the documents once, when its result is first called.
	Rechecker(ctx context.Context, code *snapshot.Snapshot, ignore []string) drift.Recheck
}

// Models returns the model that the owner named for a stage, or nil if there is none.
type Models func(ctx context.Context, stage settings.Stage) (*model.Choice, error)

// ShortCommit abbreviates a commit id as git does.
func ShortCommit(commit string) string { return commit[:min(len(commit), 7)] }

// History knows how a checkout's commits descend from each other.
type History interface {
	// Contains reports whether earlier is commit, or one of its ancestors.
	Contains(ctx context.Context, repo *record.Repo, commit, earlier string) (bool, error)
	// Copied reports whether commit's history has a squash or a cherry-pick of a build, by its trailer or its patch.
	Copied(ctx context.Context, repo *record.Repo, commit string, b *record.Build) (bool, error)
}

// MarkdownKey is where a run's briefing is stored as Markdown.
func MarkdownKey(run string) string { return "briefings/" + run + ".md" }

// Progress is where a run has got to.
type Progress struct {
	Doing string
	// Turn counts the conversation's calls from 1. It is 0 for work that needs no model.
	Turn  int
	Spent money.Amount
	// Done counts the Unit, such as slices, that are finished, out of Total. Unit is empty for work that has none.
	Unit        string
	Done, Total int
	Findings    int
	// Waiting means that nothing will happen for a long time, and Doing says why.
	Waiting bool
}
