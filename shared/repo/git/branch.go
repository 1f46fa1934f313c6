package git

import (
	"context"
	"errors"
	"strings"
)

// fatal is git's exit status for a fatal error.
const fatal = 128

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

// Mentions reports whether text is in the message of a commit that leads to head and not to base.
func (r *Repo) Mentions(ctx context.Context, head, base, text string) (bool, error) {
	found, err := r.git.line(ctx, "rev-list", "--max-count=1", "--ignore-missing", "--fixed-strings", "--grep="+text, "--end-of-options", head, "^"+base, "--")
	return found != "", err
}

// Repeats reports whether another commit in the history of head has the same patch as original.
// It reports false if this clone lacks original, or the files needed for the comparison.
func (r *Repo) Repeats(ctx context.Context, head, original string) (bool, error) {
	marked, err := r.git.line(ctx, "rev-list", "--cherry-mark", "--right-only", "--end-of-options", head+"..."+original, "--")
	if exitedWith(err, fatal) {
		return false, nil
	}
	return strings.Contains(marked, "="+original), err
}

// MergeBase returns the latest commit that two commits both descend from.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.git.line(ctx, "merge-base", a, b)
	if exitedWith(err, 1) {
		return "", errors.New("they have no commit in common; if this is a shallow clone, run git fetch --unshallow")
	}
	return base, err
}
