package backtesting

import (
	"slices"
	"time"

	"github.com/saturday/saturday/shared/repo/history"
)

const (
	usualAge = 90 * 24 * time.Hour
	// usualDepth is the most commits to go back where usualAge does not serve.
	usualDepth = 200
)

// CommitAt returns the commit that a branch was at, at a time. Mainline is its first parents, latest first.
// It reports false if the branch is younger than that.
func CommitAt(mainline []history.Commit, at time.Time) (history.Commit, bool) {
	i := slices.IndexFunc(mainline, func(c history.Commit) bool { return !c.At.After(at) })
	if i < 0 {
		return history.Commit{}, false
	}
	return mainline[i], true
}

// UsualCommit is the commit of 90 days ago. If the branch is younger, or has not moved since, it is the middle one.
func UsualCommit(mainline []history.Commit, now time.Time) history.Commit {
	if c, ok := CommitAt(mainline, now.Add(-usualAge)); ok && c.ID != mainline[0].ID {
		return c
	}
	return mainline[min(len(mainline)/2, usualDepth)]
}
