package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Merge squashes exactly the commit that was checked, under our own message. A refusal is an outcome, not an
// error. It is safe to repeat: it looks first, and reports a merge whose answer was lost.
func (c *Client) Merge(ctx context.Context, repo string, m codehost.Merge) (codehost.MergeResult, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.MergeResult{}, err
	}
	// With these blank, GitHub would merge any commit, or build the message from the branch's commits.
	if pinned(m.Head) != nil || m.Base == "" || m.Title == "" {
		return codehost.MergeResult{}, refuse(nil, "a merge needs the full id of the commit that was checked, the base branch and a title")
	}
	if result, err := s.beforeMerge(ctx, m); err != nil || result.Outcome != "" {
		return result, err
	}
	merged, _, err := s.PullRequests.Merge(ctx, s.owner, s.name, m.Number, m.Message, &gh.PullRequestOptions{
		SHA: m.Head, MergeMethod: "squash", CommitTitle: m.Title, DontDefaultIfBlank: true,
	})
	answer, _ := errors.AsType[*gh.ErrorResponse](err)
	switch status := answered(err); {
	case status == http.StatusConflict:
		return codehost.MergeResult{Outcome: codehost.HeadMoved, Reason: said(answer)}, nil
	case status == http.StatusMethodNotAllowed: // also the answer if another worker has just merged it
		if result, err := s.beforeMerge(ctx, m); err != nil || result.Outcome != "" {
			return result, err
		}
		return codehost.MergeResult{Outcome: codehost.NotMergeable, Reason: said(answer)}, nil
	case err != nil:
		return codehost.MergeResult{}, s.fail(ctx, action{doing: "merge " + pullName(m.Number), writes: true}, err)
	case !merged.GetMerged():
		return codehost.MergeResult{Outcome: codehost.NotMergeable, Reason: "GitHub did not confirm the merge"}, nil
	}
	return codehost.MergeResult{Outcome: codehost.Merged, Commit: merged.GetSHA()}, nil
}

// beforeMerge returns the outcome if it is settled already. GitHub's own guard covers only the head.
func (s session) beforeMerge(ctx context.Context, m codehost.Merge) (codehost.MergeResult, error) {
	pull, err := s.pull(ctx, m.Number)
	switch {
	case err != nil:
		return codehost.MergeResult{}, err
	case pull.Head != m.Head:
		return codehost.MergeResult{Outcome: codehost.HeadMoved, Reason: "the branch is at " + pull.Head + ", not the commit that was checked"}, nil
	case pull.Base != m.Base:
		return codehost.MergeResult{Outcome: codehost.BaseMoved, Reason: "the pull request is now for " + pull.Base + ", not " + m.Base}, nil
	case pull.Merged:
		commit, err := s.mergeCommit(ctx, m.Number)
		return codehost.MergeResult{Outcome: codehost.Merged, Commit: commit}, err
	case !pull.Open:
		return codehost.MergeResult{Outcome: codehost.NotMergeable, Reason: "the pull request was closed"}, nil
	case m.BaseCommit == "":
		return codehost.MergeResult{}, nil
	}
	tip, err := s.head(ctx, m.Base)
	if err != nil || tip == m.BaseCommit {
		return codehost.MergeResult{}, err
	}
	return codehost.MergeResult{Outcome: codehost.BaseMoved, Reason: m.Base + " has moved to " + tip + " since the check"}, nil
}

// mergeCommit reads the events of a merged pull request, which itself no longer names the commit.
func (s session) mergeCommit(ctx context.Context, number int) (string, error) {
	for event, err := range each(func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return s.Issues.ListIssueEvents(ctx, s.owner, s.name, number, &page)
	}) {
		if err != nil || event.GetEvent() == "merged" {
			return event.GetCommitID(), s.fail(ctx, reading("the events of "+pullName(number)), err)
		}
	}
	return "", &codehost.Error{Message: fmt.Sprintf("GitHub does not yet name the commit that merged %s in %s; try again later", pullName(number), s)}
}

// Reverted returns the commit on the base branch that undid a merged pull request, or codehost.ErrNotFound.
// It goes by the messages that git and GitHub write, so it cannot see a change undone by hand.
// A revert that was itself reverted does not count.
func (c *Client) Reverted(ctx context.Context, repo string, number int) (codehost.Commit, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Commit{}, err
	}
	pull, err := s.pull(ctx, number)
	if err != nil {
		return codehost.Commit{}, err
	}
	stands := refuse(codehost.ErrNotFound, "%s in %s was not reverted", pullName(number), s)
	if !pull.Merged {
		return codehost.Commit{}, stands
	}
	merge, err := s.mergeCommit(ctx, number)
	if err != nil {
		return codehost.Commit{}, err
	}
	later, err := all(func(page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		// An hour's margin, since a commit is dated by its author's clock.
		return s.Repositories.ListCommits(ctx, s.owner, s.name, &gh.CommitsListOptions{SHA: pull.Base, Since: pull.ClosedAt.Add(-time.Hour), ListOptions: page})
	})
	if err != nil {
		return codehost.Commit{}, s.fail(ctx, reading("the commits of "+pull.Base), err)
	}
	undoes := regexp.MustCompile(fmt.Sprintf(`(?im)This reverts commit (%s|%s)|^Reverts %s#%d\b`,
		regexp.QuoteMeta(merge), regexp.QuoteMeta(pull.Head), regexp.QuoteMeta(s.String()), number))
	if revert, found := standingRevert(later, undoes); found {
		return revert, nil
	}
	return codehost.Commit{}, stands
}

// standingRevert finds a revert that was not itself reverted, in a history given latest first.
func standingRevert(history []*gh.RepositoryCommit, undoes *regexp.Regexp) (last codehost.Commit, undone bool) {
	for _, listed := range slices.Backward(history) {
		commit := asCommit(&gh.Commit{SHA: listed.SHA, Tree: listed.GetCommit().GetTree(), Message: new(listed.GetCommit().GetMessage()), Parents: listed.Parents})
		if last.ID != "" && strings.Contains(commit.Message, "This reverts commit "+last.ID) {
			last, undone = commit, !undone
		} else if !undone && undoes.MatchString(commit.Message) {
			last, undone = commit, true
		}
	}
	return last, undone
}
