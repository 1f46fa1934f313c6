package wire

import (
	"context"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// branches writes commits and branches into the checkout in which a repository was last scouted.
// It never touches the working tree.
type branches struct{ db *record.DB }

func (b branches) checkout(ctx context.Context, id string) (*git.Repo, error) {
	repo, err := b.db.Repo(ctx, id)
	if err != nil {
		return nil, err
	}
	return checkouts{}.find(ctx, repo)
}

func (b branches) CreateTree(ctx context.Context, repo, base string, changes []snapshot.Change) (string, error) {
	draft, err := b.CreateCommit(ctx, repo, codehost.NewCommit{Base: base, Changes: changes, Message: "Draft", At: time.Unix(1e9, 0)})
	return draft.Tree, err
}

func (b branches) CreateCommit(ctx context.Context, repo string, n codehost.NewCommit) (codehost.Commit, error) {
	checkout, err := b.checkout(ctx, repo)
	if err != nil {
		return codehost.Commit{}, err
	}
	id, tree, err := checkout.Commit(ctx, n.Base, n.Changes, n.Message, n.At)
	return codehost.Commit{ID: id, Tree: tree, Parents: []string{n.Base}, Message: n.Message}, err
}

func (b branches) CreateBranch(ctx context.Context, repo, branch, commit string) error {
	checkout, err := b.checkout(ctx, repo)
	if err != nil {
		return err
	}
	if err = checkout.Branch(ctx, branch, commit); errors.Is(err, git.ErrBranchExists) {
		return codehost.ErrBranchTaken
	}
	return err
}

func (b branches) BranchHead(ctx context.Context, repo, branch string) (string, error) {
	checkout, err := b.checkout(ctx, repo)
	if err != nil {
		return "", err
	}
	head, err := checkout.Resolve(ctx, "refs/heads/"+branch)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", codehost.ErrNotFound
	}
	return head, err
}

func (b branches) Commit(ctx context.Context, repo, commit string) (codehost.Commit, error) {
	checkout, err := b.checkout(ctx, repo)
	if err != nil {
		return codehost.Commit{}, err
	}
	return checkout.ReadCommit(ctx, commit)
}

func (b branches) conflicts(ctx context.Context, build *record.Build, target, head string) (bool, error) {
	checkout, err := b.checkout(ctx, build.Repo)
	if err != nil {
		return false, err
	}
	if merged, err := checkout.Contains(ctx, target, head); merged || err != nil {
		return false, err
	}
	return checkout.Conflicts(ctx, build.Base, target, head, build.Change.Paths)
}
