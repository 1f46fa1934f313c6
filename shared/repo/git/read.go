package git

import (
	"context"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// ReadCommit returns the commit that revision names, as it is stored: no setting and no graft changes the answer.
func (r *Repo) ReadCommit(ctx context.Context, revision string) (codehost.Commit, error) {
	id, err := r.Resolve(ctx, revision)
	if err != nil {
		return codehost.Commit{}, err
	}
	raw, err := r.git.line(ctx, "cat-file", "commit", id)
	head, message, _ := strings.Cut(raw, "\n\n")
	commit := codehost.Commit{ID: id, Message: message}
	for line := range strings.SplitSeq(head, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			commit.Tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		}
	}
	return commit, err
}
