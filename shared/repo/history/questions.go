package history

import (
	"context"
	"regexp"
	"sync"
	"time"
)

// How far back Activity looks, and for how long.
const (
	activityCommits = 300
	activityTime    = 30 * time.Second
)

// FileActivity counts the recent commits that changed a file, and those of them whose subject says that they fix something.
type FileActivity struct{ Commits, Fixes int }

var fixWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b((hot|bug)?fix(e[sd]|ing)?|bugs?|regression|reverts?|crash(es)?)\b`)
})

// Activity says, by path, how often files changed in the last 300 commits. Source may be nil.
func Activity(ctx context.Context, source Source) (map[string]FileActivity, error) {
	if source == nil {
		return nil, ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, activityTime)
	defer cancel()
	commits, err := source.Log(ctx, Query{Limit: activityCommits})
	if err != nil {
		return nil, err
	}
	touched, err := source.Touched(ctx, commits)
	if err != nil {
		return nil, err
	}
	fixes := map[string]bool{}
	for _, c := range commits {
		fixes[c.ID] = fixWords().MatchString(c.Subject())
	}
	activity := map[string]FileActivity{}
	for path, ids := range touched {
		a := FileActivity{Commits: len(ids)}
		for _, id := range ids {
			if fixes[id] {
				a.Fixes++
			}
		}
		activity[path] = a
	}
	return activity, nil
}
