// Package codehost holds the plain types that Saturday exchanges with a code host.
//
// A repository is named by its id, such as github.com/owner/name. Package github is the client, and package codehosttest
// is a fake server. Each caller declares an interface with the few methods that it needs.
//
// Text is sent and returned unchanged. Pass a model's text through package escape first, and treat what comes back as
// untrusted.
package codehost

import (
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// BriefBranch holds the committed briefs. It shares no history with the code.
const BriefBranch = "saturday/briefs"

// Repository describes a repository as it is now.
type Repository struct {
	ID            int64 // lasts through a rename; a job's identity token carries it
	OwnerID       int64
	Name          string // owner/name, as the host spells it
	DefaultBranch string
	Private       bool
	Archived      bool
	HasIssues     bool
	URL           string
}

// Commit is a git commit.
type Commit struct {
	ID, Tree string
	Parents  []string
	Message  string // with no line end after it
}

// NewCommit describes a commit to make.
type NewCommit struct {
	Base    string // the parent commit
	Changes []snapshot.Change
	Message string
	At      time.Time // the date of a local commit; GitHub dates its own
}

// Run is a run of a workflow.
type Run struct {
	ID         int64
	Attempt    int
	Done       bool
	State      CheckState
	Conclusion string // the host's word, such as "timed_out"; "" until Done
	URL        string
}

// ItemKind names a list of recent activity.
type ItemKind string

// The lists of recent activity.
const (
	Issues       ItemKind = "issues"
	PullRequests ItemKind = "pulls"
	FailedRuns   ItemKind = "failed-runs"
	Releases     ItemKind = "releases"
)

// Item is one piece of recent activity, as plain text. Anyone may have written it.
type Item struct {
	ID    string // unique in the repository, such as "issue/12"
	Title string
	State string
	Text  string
	URL   string
	At    time.Time
}
