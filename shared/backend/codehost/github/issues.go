package github

import (
	"context"
	"net/http"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/safety/escape"
)

// Titles and bodies are cut, in runes, a little short of what GitHub refuses.
const (
	maxTitle = 200
	maxBody  = 60_000
)

// OpenIssue opens an issue and returns its address. A second call opens a second one: start the body with a
// marker, and call FindIssue before trying again.
func (c *Client) OpenIssue(ctx context.Context, repo, title, body string) (url string, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return "", err
	}
	issue, _, err := s.Issues.Create(ctx, s.owner, s.name, &gh.IssueRequest{Title: new(escape.Cut(title, maxTitle)), Body: new(escape.Cut(body, maxBody))})
	return issue.GetHTMLURL(), s.fail(ctx, action{doing: "open an issue", writes: true, remedies: map[int]string{
		http.StatusGone: "turn on Issues under the repository's Settings > General",
	}}, err)
}

// FindIssue returns the address of the first issue, open or closed, whose body starts with marker, or "".
// It looks at those touched since a time. It lists them, because GitHub's search lags behind a write.
func (c *Client) FindIssue(ctx context.Context, repo, marker string, since time.Time) (url string, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return "", err
	}
	for issue, err := range each(s.issues(ctx, since, "created", "asc")) {
		if err != nil {
			return "", s.fail(ctx, reading("the issues"), err)
		}
		if !issue.IsPullRequest() && strings.HasPrefix(issue.GetBody(), marker) {
			return issue.GetHTMLURL(), nil
		}
	}
	return "", nil
}

// issues lists pull requests too, as GitHub does.
func (s session) issues(ctx context.Context, since time.Time, sort, direction string) pager[*gh.Issue] {
	return func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return s.Issues.ListByRepo(ctx, s.owner, s.name, &gh.IssueListByRepoOptions{State: "all", Since: since.UTC(), Sort: sort, Direction: direction, ListOptions: page})
	}
}
