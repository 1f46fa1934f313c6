// Package history reads how a repository came to be as it is at one commit.
// Packages git and github implement Source, and package historytest holds both to the same behaviour.
package history

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Reasons why a question about history has no answer.
var (
	// ErrUnavailable says that the answer needs more history than is at hand, as in a shallow or partial clone.
	ErrUnavailable = errors.New("that part of the history is not available")
	// ErrUnknownCommit is the same for a commit that is later, on another branch or nowhere, so it reveals nothing.
	ErrUnknownCommit = errors.New("no such commit in this history")
)

// Source is the history of one commit, its head. It shows only the head and its ancestors.
// A commit is named by its id, which may be abbreviated. A Source is safe for concurrent use, and masks nothing.
type Source interface {
	// Commit returns one commit.
	Commit(ctx context.Context, id string) (Commit, error)
	// Log returns commits, latest first.
	Log(ctx context.Context, q Query) ([]Commit, error)
	// Changes lists what a commit changed from its first parent.
	Changes(ctx context.Context, id string) ([]Change, error)
	// Blame says which commit last changed each line of a file, in order. A file that the head lacks has no lines.
	Blame(ctx context.Context, path string) ([]Lines, error)
	// Touched returns, by path, the ids of those commits that changed a file. The commits are the start of the log.
	// Merges are not counted, and a file may be left out to bound the work.
	Touched(ctx context.Context, commits []Commit) (map[string][]string, error)
	// Removals returns, for each path that the head lacks but an earlier commit had, the commit that last deleted or
	// renamed it. A path may be a folder, and must not hold a line break.
	Removals(ctx context.Context, paths []string) (map[string]Commit, error)
	// File returns a file at a commit, or nil if there was none. The id must be a full one that this Source gave.
	File(ctx context.Context, id, path string) ([]byte, error)
	// Open returns the files of a commit, which the caller closes. Each file read may cost a request, so do not search it.
	Open(ctx context.Context, id string) (*snapshot.Snapshot, error)
}

// RecentCommits is how far back a Source must look for a removal, or for a Query that is Recent.
const RecentCommits = 5000

// Query selects commits.
type Query struct {
	Path  string // a file or folder that they changed; "" for any. Renames are not followed.
	Since string // leaves out this commit and its ancestors; "" for none
	Limit int    // the most to return; at least 1
	// Recent lets a Source stop after the last RecentCommits of the whole history, where going on would be slow.
	Recent bool
}

// Commit is a commit. Anyone may have written its message.
type Commit struct {
	ID      string
	Parents []string
	At      time.Time // when it was committed, in UTC
	Message string
}

// Subject is the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return strings.TrimSpace(subject)
}

// Change is a file that a commit added, edited, deleted or renamed.
type Change struct {
	Before, After string // its path; "" where it does not exist
}

// Lines is a run of lines, counted from 1, that one commit was the last to change.
type Lines struct {
	From, To int
	Commit   Commit
}

// IsID reports whether text is a commit id of at least seven digits. A branch name or a revision such as HEAD~2 is not.
func IsID(text string) bool {
	return len(text) >= 7 && len(text) <= 64 && strings.Trim(text, "0123456789abcdef") == ""
}

// Short abbreviates an id, leaving enough of it to name one commit in a very large repository.
func Short(id string) string { return id[:min(len(id), 12)] }
