package fixes

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
)

// recentCommits is how far back Recent looks.
const recentCommits = 500

// Recent finds the fixes among the latest commits that lead to head, latest first. Each has its faults as they are in
// its own parent, where the bug was surely present. It stops at the first that is known, so that asking again is quick.
// Unlike Later it asks for no sign of a failure, because a search needs many cases and a young repository has few.
func Recent(ctx context.Context, repo *git.Repo, head string, known func(commit string) bool) ([]Fix, error) {
	commits, err := repo.History(head).Log(ctx, history.Query{Limit: recentCommits})
	if err != nil {
		return nil, err
	}
	var found []Fix
	for _, f := range announced(commits) {
		if known(f.Commit) {
			break
		}
		parent, err := repo.Snapshot(ctx, f.Parent)
		if err != nil {
			return nil, err
		}
		reason, err := f.locate(ctx, repo, parent)
		if err = errors.Join(err, parent.Close()); err != nil {
			return nil, err
		}
		if reason == "" {
			found = append(found, f)
		}
	}
	return found, nil
}
