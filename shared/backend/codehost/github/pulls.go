package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/safety/escape"
)

// OpenPullRequest opens a pull request, and is safe to repeat. If the branch has had one already, it returns
// that, even closed: a retry must not reopen what a person has turned down.
func (c *Client) OpenPullRequest(ctx context.Context, repo string, n codehost.NewPullRequest) (codehost.PullRequest, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.PullRequest{}, err
	}
	if pull, err := s.findPull(ctx, n.Branch); !errors.Is(err, codehost.ErrNotFound) {
		return pull, err
	}
	base, err := s.orDefault(ctx, n.Base)
	if err != nil {
		return codehost.PullRequest{}, err
	}
	made, _, refusal := s.PullRequests.Create(ctx, s.owner, s.name, &gh.NewPullRequest{
		Head: &n.Branch, Base: &base, Title: new(escape.Cut(n.Title, maxTitle)), Body: new(escape.Cut(n.Body, maxBody)), Draft: &n.Draft,
	})
	if answered(refusal) == http.StatusUnprocessableEntity { // perhaps another worker was quicker
		if pull, err := s.findPull(ctx, n.Branch); !errors.Is(err, codehost.ErrNotFound) {
			return pull, err
		}
	}
	if refusal != nil {
		return codehost.PullRequest{}, s.fail(ctx, action{doing: "open a pull request for " + n.Branch, writes: true, remedies: map[int]string{
			http.StatusForbidden: "check the permissions of the token or the App; a workflow's own token must also be allowed to under Settings > Actions > General",
		}}, refusal)
	}
	return asPull(made), nil
}

// FindPullRequest returns the latest pull request from a branch, in any state, or codehost.ErrNotFound.
func (c *Client) FindPullRequest(ctx context.Context, repo, branch string) (codehost.PullRequest, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.PullRequest{}, err
	}
	return s.findPull(ctx, branch)
}

func (s session) findPull(ctx context.Context, branch string) (codehost.PullRequest, error) {
	for pull, err := range each(s.pulls(ctx, gh.PullRequestListOptions{Head: s.owner + ":" + branch, Sort: "created"})) {
		if err != nil {
			return codehost.PullRequest{}, s.fail(ctx, reading("the pull requests"), err)
		}
		// A fork can have a branch of the same name.
		if head := pull.GetHead(); head.GetRef() == branch && head.GetRepo().GetID() == pull.GetBase().GetRepo().GetID() {
			return s.pull(ctx, pull.GetNumber()) // a list leaves fields out
		}
	}
	return codehost.PullRequest{}, refuse(codehost.ErrNotFound, "%s has no pull request from %s", s, branch)
}

// pulls lists pull requests in any state, latest first.
func (s session) pulls(ctx context.Context, filter gh.PullRequestListOptions) pager[*gh.PullRequest] {
	return func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		filter.State, filter.Direction, filter.ListOptions = "all", "desc", page
		return s.PullRequests.List(ctx, s.owner, s.name, &filter)
	}
}

// PullRequest reads a pull request.
func (c *Client) PullRequest(ctx context.Context, repo string, number int) (codehost.PullRequest, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.PullRequest{}, err
	}
	return s.pull(ctx, number)
}

func (s session) pull(ctx context.Context, number int) (codehost.PullRequest, error) {
	pull, _, err := s.PullRequests.Get(ctx, s.owner, s.name, number)
	if err != nil {
		return codehost.PullRequest{}, s.fail(ctx, reading(pullName(number)), err)
	}
	return asPull(pull), nil
}

func pullName(number int) string { return fmt.Sprintf("pull request %d", number) }

func asPull(p *gh.PullRequest) codehost.PullRequest {
	return codehost.PullRequest{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), Title: p.GetTitle(), Body: p.GetBody(),
		Branch: p.GetHead().GetRef(), Head: p.GetHead().GetSHA(), Base: p.GetBase().GetRef(),
		Open: p.GetState() == "open", Draft: p.GetDraft(), Merged: p.GetMerged(), Mergeable: p.Mergeable,
		ChangedFiles: p.GetChangedFiles(), ClosedAt: p.GetClosedAt().Time,
	}
}

// Files lists what a pull request changes. GitHub stops at 3,000 files, so check Complete.
func (c *Client) Files(ctx context.Context, repo string, number int) (codehost.Files, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Files{}, err
	}
	before, err := s.pull(ctx, number)
	if err != nil {
		return codehost.Files{}, err
	}
	listed, err := all(func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return s.PullRequests.ListFiles(ctx, s.owner, s.name, number, &page)
	})
	if err != nil {
		return codehost.Files{}, s.fail(ctx, reading("the files of "+pullName(number)), err)
	}
	// The list cannot be asked for at a commit, so a push between its pages would go unseen.
	after, err := s.pull(ctx, number)
	if err != nil {
		return codehost.Files{}, err
	}
	if after.Head != before.Head || after.Base != before.Base {
		return codehost.Files{}, &codehost.Error{Message: fmt.Sprintf("%s in %s changed while its files were read; try again", pullName(number), s)}
	}
	files := codehost.Files{Head: after.Head, Stated: after.ChangedFiles}
	for _, f := range listed {
		files.List = append(files.List, codehost.File{
			Path: f.GetFilename(), Previous: f.GetPreviousFilename(), Status: f.GetStatus(),
			Added: f.GetAdditions(), Deleted: f.GetDeletions(), Patch: f.GetPatch(), NoPatch: f.GetPatch() == "",
		})
	}
	return files, nil
}
