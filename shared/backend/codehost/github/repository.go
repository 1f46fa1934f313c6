package github

import (
	"bytes"
	"context"
	"net/http"
	"net/url"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Repository describes a repository. One that is missing or hidden is codehost.ErrNoAccess.
func (c *Client) Repository(ctx context.Context, repo string) (codehost.Repository, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Repository{}, err
	}
	return s.repository(ctx)
}

func (s session) repository(ctx context.Context) (codehost.Repository, error) {
	r, _, err := s.Repositories.Get(ctx, s.owner, s.name)
	if err != nil {
		failure := action{doing: "read " + s.String(), remedies: map[int]string{
			http.StatusNotFound: "check the name, and that the token or the App has been given this repository",
		}}.explain(err)
		if failure.Status == http.StatusNotFound {
			failure.Cause = codehost.ErrNoAccess
		}
		return codehost.Repository{}, failure
	}
	return codehost.Repository{
		ID: r.GetID(), OwnerID: r.GetOwner().GetID(), Name: r.GetFullName(), DefaultBranch: r.GetDefaultBranch(),
		Private: r.GetPrivate(), Archived: r.GetArchived(), HasIssues: r.GetHasIssues(), URL: r.GetHTMLURL(),
	}, nil
}

// orDefault returns branch, or the default branch in place of "".
func (s session) orDefault(ctx context.Context, branch string) (string, error) {
	if branch != "" {
		return branch, nil
	}
	r, err := s.repository(ctx)
	return r.DefaultBranch, err
}

// Head returns the commit at the tip of the default branch, or codehost.ErrEmpty.
func (c *Client) Head(ctx context.Context, repo string) (string, error) {
	return c.BranchHead(ctx, repo, "")
}

// BranchHead returns the commit at the tip of a branch, or codehost.ErrNotFound.
func (c *Client) BranchHead(ctx context.Context, repo, branch string) (string, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return "", err
	}
	if branch, err = s.orDefault(ctx, branch); err != nil {
		return "", err
	}
	return s.head(ctx, branch)
}

func (s session) head(ctx context.Context, branch string) (string, error) {
	ref, _, err := s.Git.GetRef(ctx, s.owner, s.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), s.fail(ctx, reading("the branch "+branch), err)
}

// ReadFile returns a file at a commit or a branch ("" is the default one), or codehost.ErrNotFound.
// Unlike a snapshot, it follows a symbolic link.
func (c *Client) ReadFile(ctx context.Context, repo, ref, path string) ([]byte, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	address := s.path("contents/" + escapePath(path))
	if ref != "" {
		address += "?ref=" + url.QueryEscape(ref)
	}
	req, err := s.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/vnd.github.raw+json") // else a file over 1 MB reads as empty
	var data bytes.Buffer
	if _, err := s.Do(ctx, req, &data); err != nil {
		return nil, s.fail(ctx, reading(path), err)
	}
	return data.Bytes(), nil
}
