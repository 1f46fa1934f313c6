package codehost

import "time"

// NewPullRequest describes a pull request to open.
type NewPullRequest struct {
	Branch      string
	Base        string // "" for the default branch
	Title, Body string
	Draft       bool
}

// PullRequest is a pull request as it is now.
type PullRequest struct {
	Number       int
	URL          string
	Title, Body  string
	Branch, Head string // the branch to merge, and its commit
	Base         string // the branch to merge into
	Open, Draft  bool
	Merged       bool
	Mergeable    *bool // nil while the host works it out: neither yes nor a conflict
	ChangedFiles int
	ClosedAt     time.Time // also set by a merge
}

// File is a file that a pull request changes. The host gives no mode; read that from the commit's tree.
type File struct {
	Path           string
	Previous       string // the other name, if it was renamed or copied
	Status         string // added, removed, modified, renamed, copied, changed or unchanged
	Added, Deleted int
	Patch          string // the hunks, with no file header
	// NoPatch marks a file that cannot be reviewed from Patch, and whose counts prove nothing: one that is
	// binary, large or empty, or was only renamed or given another mode.
	NoPatch bool
}

// Files is what a pull request changes at one commit.
type Files struct {
	Head   string
	List   []File
	Stated int // how many the pull request says there are
}

// Complete reports whether every changed file is listed.
func (f Files) Complete() bool { return len(f.List) == f.Stated }

// CheckState is the state of a check. Only Passed counts as success.
type CheckState string

// The states of a check.
const (
	Passed  CheckState = "passed"
	Skipped CheckState = "skipped" // or neutral: it proved nothing
	Pending CheckState = "pending"
	Held    CheckState = "held" // waits for a person to let it run
	Unknown CheckState = "unknown"
	Failed  CheckState = "failed"
)

// Check is the latest result on one commit of the check runs, statuses and jobless workflow runs that share a name.
type Check struct {
	Name   string
	State  CheckState
	Detail string // the host's word, such as "timed_out"
	URL    string
}

// ReviewState is where a reviewer stands.
type ReviewState string

// Where a reviewer can stand.
const (
	Approved         ReviewState = "approved"
	ChangesRequested ReviewState = "changes_requested"
	Commented        ReviewState = "commented"
	Dismissed        ReviewState = "dismissed"
)

// Review is one reviewer's current verdict.
type Review struct {
	Author string
	State  ReviewState
	Commit string
	At     time.Time
}

// Comment is something said on a pull request: in its conversation, in a review, or on a line.
type Comment struct {
	ID     string // unique in the repository
	Author string
	Bot    bool
	Member bool   // an owner, member or collaborator; on a public repository anyone can comment
	Path   string // "" unless it is on a file
	// Reply is set for an answer in a thread on a line, and RequestsChanges for the text of a review that does so.
	Reply, RequestsChanges bool
	Body                   string
	URL                    string
	At                     time.Time
}

// Merge asks for a squash merge of exactly one commit.
type Merge struct {
	Number         int
	Head           string // the commit that was checked
	Base           string // the branch that it was checked against
	BaseCommit     string // if set, that branch must still be at this commit
	Title, Message string
}

// MergeOutcome is what came of a Merge.
type MergeOutcome string

// The outcomes of a Merge. All but Merged change nothing.
const (
	Merged       MergeOutcome = "merged"
	HeadMoved    MergeOutcome = "head-moved"
	BaseMoved    MergeOutcome = "base-moved"
	NotMergeable MergeOutcome = "not-mergeable" // closed, a draft, a conflict, a branch rule or a merge queue
)

// MergeResult is the host's answer to a Merge.
type MergeResult struct {
	Outcome MergeOutcome
	Commit  string // on the base branch, if Merged
	Reason  string // otherwise
}
