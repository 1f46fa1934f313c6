package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"
)

// ClosePullRequest closes a pull request without merging it, and is safe to repeat.
func (c *Client) ClosePullRequest(ctx context.Context, repo string, number int) error {
	s, err := c.open(ctx, repo)
	if err != nil {
		return err
	}
	_, _, err = s.PullRequests.Edit(ctx, s.owner, s.name, number, &gh.PullRequest{State: new("closed")})
	return s.fail(ctx, action{doing: "close " + pullName(number), writes: true}, err)
}
