package record

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
)

// The effects of a build. The subject of each is a Build.
const (
	RunBuild     EffectKind = "build"   // starts its job, and lasts until it needs no more jobs
	PublishBuild EffectKind = "publish" // checks, commits and seals its patch
	MergeBuild   EffectKind = "merge"   // runs the merge check until that is settled
	FollowBuild  EffectKind = "follow"  // records what a person does with it
)

// BuildState is how far a build has come.
type BuildState string

// The states of a build that is under way, in order.
const (
	BuildQueued    BuildState = "queued"
	BuildStarting  BuildState = "starting" // its cap is held, and one job may claim it
	BuildRunning   BuildState = "running"
	BuildSubmitted BuildState = "submitted"
	BuildChecking  BuildState = "checking" // its pull request is open, and Saturday may yet merge it
)

// The states in which a build is the owner's to take further.
const (
	BuildCapped  BuildState = "capped"  // it may be extended once
	BuildReady   BuildState = "ready"   // a sealed local branch
	BuildWaiting BuildState = "waiting" // a pull request that only a person will merge
)

// How a build can end.
const (
	BuildMerged    BuildState = "merged" // the code host confirmed it
	BuildFixed     BuildState = "fixed"  // a scout found its change in the checkout
	BuildClosed    BuildState = "closed" // its pull request was closed, or its branch deleted
	BuildOutdated  BuildState = "outdated"
	BuildObjected  BuildState = "objected"
	BuildFailed    BuildState = "failed"
	BuildLeft      BuildState = "left"      // it reached a cap and was not extended
	BuildWithdrawn BuildState = "withdrawn" // it was to ship unasked, and did not
)

// Underway reports whether Saturday is still working on the build.
func (s BuildState) Underway() bool {
	return slices.Contains([]BuildState{BuildQueued, BuildStarting, BuildRunning, BuildSubmitted, BuildChecking}, s)
}

// HandedOver reports whether the change is made, and a person is to merge it.
func (s BuildState) HandedOver() bool { return s == BuildReady || s == BuildWaiting }

// Build is one attempt to fix one finding.
type Build struct {
	Meta
	Task[BuildState]
	Finding  finding.Finding `json:"finding"`
	Approval Approval        `json:"leave"`

	// After is the build that this one waits for, because it changes the same code. Meanwhile this one is not in the queue.
	After string `json:"after,omitempty"`
	// Waits counts those of its Jobs that stopped to wait for the model's provider.
	Waits int `json:"waits,omitempty"`
	// AddsNoTests is set if a test would show the finding, a possible security hole, in a public repository.
	AddsNoTests bool `json:"adds_no_tests,omitempty"`

	Base   string `json:"base,omitempty"`
	Limits Limits `json:"terms,omitzero"`
	// Changes shows how the finding's code differs between LastHeld and Base. If it is set, the job first reads the finding again.
	Changes  string `json:"changes,omitempty"`
	LastHeld string `json:"last_held,omitempty"`
	// Cap is what Spent may reach. Patch is the key of the patch that its job submitted.
	Cap   money.Amount `json:"cap"`
	Patch string       `json:"patch,omitempty"`

	// Spent includes Reserved, the worst case of the call in flight, and Interrupted, that of calls whose jobs died.
	Reserved    money.Amount `json:"reserved,omitempty"`
	Interrupted money.Amount `json:"interrupted,omitempty"`

	// Phases, Plan, Summary, Audits, Lint and Tests are as the job reported them, and are not checked.
	Phases  []Phase `json:"phases,omitempty"`
	Plan    string  `json:"plan,omitempty"`
	Summary string  `json:"summary,omitempty"`
	Audits  []Audit `json:"audits,omitempty"`
	Lint    string  `json:"lint,omitempty"`
	// LintFailed is set if the linter ran on the final change, and did not pass it.
	LintFailed bool  `json:"lint_failed,omitempty"`
	Tests      Tests `json:"tests,omitzero"`

	Change Change `json:"change,omitzero"`
}

func (*Build) partition() string { return "build" }

// KnownCost is the part of Spent that finished calls are known to have cost.
func (b *Build) KnownCost() money.Amount { return max(b.Spent-b.Reserved-b.Interrupted, 0) }

// Trailer is the line that names the build in its commit's message.
func (b *Build) Trailer() string { return "Saturday-Build: " + b.ID }

// Approval is what a build was allowed to do, and by whom.
type Approval struct {
	// Via is how the owner said Yes, and At when. Run is set instead of Via for a fix that is to ship unasked.
	Via  string    `json:"via,omitempty"`
	Run  string    `json:"run,omitempty"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
	// Onto is the local branch that it is built on, if the owner was told of one.
	Onto string `json:"onto,omitempty"`
	// Most is the most that it may cost. Writer and Auditor are empty for an exact edit, which needs no model.
	Most    money.Amount `json:"most"`
	Writer  Model        `json:"writer,omitzero"`
	Auditor Model        `json:"auditor,omitzero"`
	// Merge is set if the owner was told that Saturday may merge it.
	Merge    bool `json:"merge,omitempty"`
	Extended bool `json:"extended,omitempty"`
	// Pull is set if the owner was told that it ends in a pull request.
	Pull bool `json:"pull,omitempty"`
	// NoWait is set if the owner chose not to wait for an earlier fix of the same code.
	NoWait bool `json:"no_wait,omitempty"`
	// Disclose is set if the owner chose to describe a sensitive finding even in a public repository.
	Disclose bool `json:"disclose,omitempty"`
}

// Unasked reports whether the build is to ship with no Yes.
func (a Approval) Unasked() bool { return a.Run != "" }

// Exact reports whether the build only applies the finding's own edits.
func (a Approval) Exact() bool { return a.Writer.Name == "" }

// Model is a model, as provider/ID, and how hard it thinks.
type Model struct {
	Name   string `json:"name"`
	Effort string `json:"effort,omitempty"`
}

// Limits are the owner's caps and the base branch's configuration, as they stood at Commit.
type Limits struct {
	Commit    string   `json:"commit"`
	Files     int      `json:"files"`
	Lines     int      `json:"lines"`
	Turns     int      `json:"turns"`
	Protected []string `json:"protected,omitempty"`
	Lint      []string `json:"lint,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	AutoShip  bool     `json:"auto_ship,omitempty"`
}

// Phase is the start of one phase of a build, and what had been spent by then.
type Phase struct {
	Name  string       `json:"name"`
	At    time.Time    `json:"at"`
	Spent money.Amount `json:"spent"`
}

// Audit is one auditor's verdict on the plan or the change.
type Audit struct {
	Phase  string `json:"phase"`
	Angle  string `json:"angle"`
	Agreed bool   `json:"agreed"`
	Reason string `json:"reason"`
}

// Change is what a build's patch became.
type Change struct {
	Paths []string      `json:"paths"`
	Lines int           `json:"lines"`
	Files []ChangedFile `json:"files,omitempty"`
	// Audited is set when every audit agreed. Sensitive says why only a person may merge it, if so.
	Audited   bool     `json:"audited"`
	Sensitive []string `json:"sensitive,omitempty"`

	// Diff is the key of its list of finding.FileDiff.
	Diff   string `json:"diff,omitempty"`
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Pull is the number of its pull request, and Target the branch that it is meant for.
	Pull   int    `json:"pull,omitempty"`
	Target string `json:"target,omitempty"`
	URL    string `json:"url,omitempty"`
	// AlsoLocal is set if the pull request is a copy of a local branch. NoPull says why such a copy could not be made.
	AlsoLocal bool   `json:"also_local,omitempty"`
	NoPull    string `json:"no_pull,omitempty"`
	// Merging is set while a request to merge may be on its way.
	Merging bool `json:"merging,omitempty"`
	// Reasons are the merge check's latest reasons against merging.
	Reasons []string `json:"reasons,omitempty"`
	// Unsound, Conflicts and CheckFailed are the gravest of those reasons. See mergecheck.Verdict.
	Unsound     bool `json:"unsound,omitempty"`
	Conflicts   bool `json:"conflicts,omitempty"`
	CheckFailed bool `json:"check_failed,omitempty"`
}

// ChangedFile is one file of a diff, and how many of its lines are added and removed.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Spans are the first and last line, in the old file, of each place that changes.
	Spans [][2]int `json:"spans,omitempty"`
}

// Builds lists the builds of a repository, or of all when repo is empty, newest first.
func (db *DB) Builds(ctx context.Context, repo string) ([]*Build, error) {
	builds, err := List[Build](ctx, db, Prefix(repo))
	slices.SortStableFunc(builds, func(a, b *Build) int { return b.Created.Compare(a.Created) })
	return builds, err
}

// BuildQueue is a repository's builds that need a job. Only the first may have one.
type BuildQueue struct {
	Meta
	Repo   string   `json:"repo"`
	Builds []string `json:"builds"`
	// Unmerged are its latest builds whose change is made, and may yet be merged, or pulled into a laptop's checkout.
	Unmerged []string `json:"unmerged,omitempty"`
	// Unasked is when each recent build that was to ship unasked began.
	Unasked []time.Time `json:"unasked,omitempty"`
}

func (*BuildQueue) partition() string { return "queue" }
func (q *BuildQueue) key() string     { return Tag(q.Repo) }

// BuildQueue reads a repository's queue, which starts empty.
func (db *DB) BuildQueue(ctx context.Context, repo string) (*BuildQueue, error) {
	queue, err := Find[BuildQueue](ctx, db, Tag(repo))
	if queue == nil && err == nil {
		queue = &BuildQueue{Repo: repo}
	}
	return queue, err
}
