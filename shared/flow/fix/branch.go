package fix

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// StartBranch creates a change's branch. GitHub may forbid one on an old commit, if a workflow has changed since.
// StartBranch then returns the default branch's head, on which the caller is to make the commit again.
func StartBranch(ctx context.Context, env flow.Env, code flow.Code, branches Branches, repoID string, change record.Change) (newParent string, err error) {
	refusal := branches.CreateBranch(ctx, repoID, change.Branch, change.Commit)
	if errors.Is(refusal, codehost.ErrBranchTaken) { // a person has pushed since an earlier attempt, which the merge check will notice
		return "", nil
	}
	if !errors.Is(refusal, codehost.ErrBranchForbidden) {
		return "", refusal
	}
	repo, err := env.DB.Repo(ctx, repoID)
	if err != nil {
		return "", err
	}
	head, err := code.Head(ctx, repo)
	if err != nil {
		return "", err
	}
	commit, err := branches.Commit(ctx, repoID, change.Commit)
	if err != nil {
		return "", err
	}
	if slices.Contains(commit.Parents, head) {
		return "", refusal
	}
	return head, nil
}
