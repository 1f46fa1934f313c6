package wire

import (
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// checkouts reads each repository from the checkout in which it was last scouted.
type checkouts struct{}

func (checkouts) find(ctx context.Context, repo *record.Repo) (*git.Repo, error) {
	checkout, err := git.Open(ctx, repo.Dir)
	if err == nil && checkout.ID() != repo.ID {
		err = fmt.Errorf("it now holds %s", checkout.ID())
	}
	if err != nil {
		return nil, fmt.Errorf("the checkout of %s was at %s: %w; run saturday scout where it is now", repo.Name, repo.Dir, err)
	}
	return checkout, nil
}

func (c checkouts) Head(ctx context.Context, repo *record.Repo) (string, error) {
	checkout, err := c.find(ctx, repo)
	if err != nil {
		return "", err
	}
	if repo.Branch == "" {
		return checkout.Head(ctx)
	}
	head, err := checkout.BranchHead(ctx, repo.Branch)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", flow.BranchGoneError{Branch: repo.Branch}
	}
	return head, err
}

func (c checkouts) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	checkout, err := c.find(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	code, err := checkout.Snapshot(ctx, commit)
	if err != nil {
		return nil, nil, err
	}
	return code, func() { _ = code.Close() }, nil
}

func (c checkouts) OpenHistory(ctx context.Context, repo *record.Repo, commit string) history.Source {
	checkout, err := c.find(ctx, repo)
	if err != nil {
		return nil // Open reports it
	}
	return checkout.History(commit)
}

func (c checkouts) Contains(ctx context.Context, repo *record.Repo, commit, earlier string) (bool, error) {
	checkout, err := c.find(ctx, repo)
	if err != nil {
		return false, err
	}
	return checkout.Contains(ctx, commit, earlier)
}

func (c checkouts) Copied(ctx context.Context, repo *record.Repo, commit string, b *record.Build) (bool, error) {
	checkout, err := c.find(ctx, repo)
	if err != nil {
		return false, err
	}
	if named, err := checkout.Mentions(ctx, commit, b.Base, b.Trailer()); named || err != nil {
		return named, err
	}
	return checkout.Repeats(ctx, commit, b.Change.Commit)
}

// preloadedCode serves a snapshot that is already open to every step that asks for its commit.
type preloadedCode struct {
	flow.Code
	code *snapshot.Snapshot
}

func (l preloadedCode) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	if l.code != nil && commit == l.code.Commit() {
		return l.code, func() {}, nil
	}
	return l.Code.Open(ctx, repo, commit)
}

// Checkouts reads repositories from their checkouts on this machine.
func Checkouts() flow.Code { return checkouts{} }
