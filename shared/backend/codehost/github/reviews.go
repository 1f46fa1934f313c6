package github

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Reviews returns where each reviewer stands, sorted by name. As on GitHub, a review that only comments
// leaves an earlier verdict standing.
func (c *Client) Reviews(ctx context.Context, repo string, number int) ([]codehost.Review, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	reviews, err := s.reviews(ctx, number)
	if err != nil {
		return nil, err
	}
	standing := map[string]codehost.Review{}
	for _, r := range reviews {
		review := codehost.Review{Author: r.GetUser().GetLogin(), State: codehost.ReviewState(strings.ToLower(r.GetState())), Commit: r.GetCommitID(), At: r.GetSubmittedAt().Time}
		if earlier, seen := standing[review.Author]; !seen || review.State != codehost.Commented || earlier.State == codehost.Commented {
			standing[review.Author] = review
		}
	}
	return slices.SortedFunc(maps.Values(standing), func(a, b codehost.Review) int { return strings.Compare(a.Author, b.Author) }), nil
}

// reviews lists those that were submitted, oldest first.
func (s session) reviews(ctx context.Context, number int) ([]*gh.PullRequestReview, error) {
	reviews, err := all(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return s.PullRequests.ListReviews(ctx, s.owner, s.name, number, &page)
	})
	reviews = slices.DeleteFunc(reviews, func(r *gh.PullRequestReview) bool { return r.GetState() == "PENDING" })
	slices.SortStableFunc(reviews, func(a, b *gh.PullRequestReview) int { return a.GetSubmittedAt().Compare(b.GetSubmittedAt().Time) })
	return reviews, s.fail(ctx, reading("the reviews of "+pullName(number)), err)
}

// Comments returns all that was said on a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, repo string, number int) ([]codehost.Comment, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	return s.comments(ctx, number)
}

// RecentComments returns what was said since a time, by the number of the pull request. It reads at most limit pull
// requests, those that changed last, and reports whether there are more.
func (c *Client) RecentComments(ctx context.Context, repo string, since time.Time, limit int) (said map[int][]codehost.Comment, more bool, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, false, err
	}
	said = map[int][]codehost.Comment{}
	for pull, err := range each(s.pulls(ctx, gh.PullRequestListOptions{Sort: "updated"})) {
		if err != nil {
			return nil, false, s.fail(ctx, reading("the recent pull requests"), err)
		}
		if old := pull.GetUpdatedAt().Before(since); old || len(said) == limit {
			return said, !old, nil
		}
		comments, err := s.comments(ctx, pull.GetNumber())
		if err != nil {
			return nil, false, err
		}
		said[pull.GetNumber()] = slices.DeleteFunc(comments, func(c codehost.Comment) bool { return c.At.Before(since) })
	}
	return said, false, nil
}

func (s session) comments(ctx context.Context, number int) ([]codehost.Comment, error) {
	comments, err := s.conversation(ctx, number)
	if err != nil {
		return nil, err
	}
	reviews, err := s.reviews(ctx, number)
	if err != nil {
		return nil, err
	}
	for _, r := range reviews {
		if r.GetBody() != "" {
			comment := asComment("review", r, r.GetSubmittedAt().Time)
			comment.RequestsChanges = r.GetState() == "CHANGES_REQUESTED"
			comments = append(comments, comment)
		}
	}
	onLines, err := all(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return s.PullRequests.ListComments(ctx, s.owner, s.name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, s.fail(ctx, reading("the review comments of "+pullName(number)), err)
	}
	for _, line := range onLines {
		comment := asComment("line", line, line.GetCreatedAt().Time)
		comment.Path, comment.Reply = line.GetPath(), line.GetInReplyTo() != 0
		comments = append(comments, comment)
	}
	slices.SortStableFunc(comments, func(a, b codehost.Comment) int { return a.At.Compare(b.At) })
	return comments, nil
}

func (s session) conversation(ctx context.Context, number int) ([]codehost.Comment, error) {
	listed, err := all(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return s.Issues.ListComments(ctx, s.owner, s.name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	var comments []codehost.Comment
	for _, comment := range listed {
		comments = append(comments, asComment("comment", comment, comment.GetCreatedAt().Time))
	}
	return comments, s.fail(ctx, reading("the comments of "+pullName(number)), err)
}

// remark is what the SDK's three kinds of comment share.
type remark interface {
	GetID() int64
	GetUser() *gh.User
	GetAuthorAssociation() string
	GetBody() string
	GetHTMLURL() string
}

func asComment(kind string, r remark, at time.Time) codehost.Comment {
	return codehost.Comment{
		ID: fmt.Sprintf("%s/%d", kind, r.GetID()), Author: r.GetUser().GetLogin(), Bot: r.GetUser().GetType() == "Bot",
		Member: slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, r.GetAuthorAssociation()),
		Body:   r.GetBody(), URL: r.GetHTMLURL(), At: at,
	}
}

// Comment posts a comment on a pull request, once for each key. The key must not come from a model.
func (c *Client) Comment(ctx context.Context, repo string, number int, key, body string) error {
	s, err := c.open(ctx, repo)
	if err != nil {
		return err
	}
	marker := "<!-- saturday:" + key + " -->"
	earlier, err := s.conversation(ctx, number)
	if err != nil || slices.ContainsFunc(earlier, func(e codehost.Comment) bool { return strings.HasPrefix(e.Body, marker) }) {
		return err
	}
	_, _, err = s.Issues.CreateComment(ctx, s.owner, s.name, number, &gh.IssueComment{Body: new(escape.Cut(marker+"\n\n"+body, maxBody))})
	return s.fail(ctx, action{doing: "comment on " + pullName(number), writes: true}, err)
}
