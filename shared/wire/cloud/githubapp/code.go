package githubapp

import (
	"context"
	"os"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Code reads a repository as the tarball of a pinned commit.
type Code struct{ *github.Client }

// Head implements flow.Code.
func (c Code) Head(ctx context.Context, repo *record.Repo) (string, error) {
	return c.Client.Head(ctx, repo.ID)
}

// Open implements flow.Code.
func (c Code) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := c.Snapshot(ctx, repo.ID, commit, os.TempDir())
	if err != nil {
		return nil, nil, err
	}
	return code, func() { _ = code.Close() }, nil
}

// HeadOnly is Code for a function that someone is waiting on. An effect that needs the files is left for the sweeper.
type HeadOnly struct {
	Code
	Now func() time.Time
}

// Open implements flow.Code.
func (h HeadOnly) Open(context.Context, *record.Repo, string) (*snapshot.Snapshot, func(), error) {
	return nil, nil, &flow.RetryAt{At: h.Now(), Undone: true}
}
