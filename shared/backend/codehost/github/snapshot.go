package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/snapshot/tarball"
)

// tree lists the files of a commit with their modes and blob ids. The list may be Truncated.
func (s session) tree(ctx context.Context, commit string) (snapshot.Tree, error) {
	if err := pinned(commit); err != nil {
		return snapshot.Tree{}, err
	}
	listed, _, err := s.Git.GetTree(ctx, s.owner, s.name, commit, true)
	if err != nil {
		return snapshot.Tree{}, s.fail(ctx, reading("the files of "+commit), err)
	}
	tree := snapshot.Tree{Commit: commit, Truncated: listed.GetTruncated()}
	for _, e := range listed.Entries {
		if mode, ok := snapshot.ParseMode(e.GetMode()); ok {
			tree.Entries = append(tree.Entries, snapshot.Entry{Path: e.GetPath(), ID: e.GetSHA(), Mode: mode, Size: int64(e.GetSize())})
		}
	}
	return tree, nil
}

// Snapshot downloads a commit. Its tree says which files exist, so one that the archive leaves out is
// unavailable and never absent. Contents stay in scratchDir until the snapshot is closed.
func (c *Client) Snapshot(ctx context.Context, repo, commit, scratchDir string) (*snapshot.Snapshot, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	tree, err := s.tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	req, err := s.NewRequest(http.MethodGet, s.path("tarball/"+commit), nil)
	if err != nil {
		return nil, err
	}
	doing := fmt.Sprintf("download %s at %s", s, commit)
	resp, err := s.BareDo(ctx, req)
	if status := answered(err); status != 0 {
		// The tree was just read, so the link has expired or the archive is not ready. The response's text is left out,
		// since it may repeat the link.
		return nil, &codehost.Error{Status: status, Message: fmt.Sprintf("could not %s: GitHub answered %d; try again later", doing, status)}
	} else if err != nil {
		return nil, action{doing: doing}.explain(err)
	}
	defer resp.Body.Close()
	code, err := tarball.Load(ctx, commit, tree.Entries, tree.Truncated, resp.Body, scratchDir)
	if err != nil {
		return nil, &codehost.Error{Message: fmt.Sprintf("could not %s: %v", doing, err), Final: errors.Is(err, snapshot.ErrTooLarge), Cause: err}
	}
	return code, nil
}
