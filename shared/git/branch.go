package git

import (
	"context"
	"errors"
	"strings"
)

// CheckedOut names the branch that HEAD is on, or returns "" if it is detached.
func (r *Repo) CheckedOut(ctx context.Context) (string, error) {
	ref, err := r.git.line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Contains reports whether earlier is commit, or one of its ancestors. A commit that this clone lacks is neither.
func (r *Repo) Contains(ctx context.Context, commit, earlier string) (bool, error) {
	earlier, err := r.Resolve(ctx, earlier)
	if err == nil {
		_, err = r.git.line(ctx, "merge-base", "--is-ancestor", "--end-of-options", earlier, commit)
	}
	if errors.Is(err, ErrUnknownCommit) || exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}
