package git

import (
	"context"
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
