package github

import (
	"cmp"
	"context"
	"fmt"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/safety/escape"
)

// maxItemText keeps one long issue from crowding out the rest.
const maxItemText = 4000

// Recent returns at most limit items that have changed since a time, latest first.
func (c *Client) Recent(ctx context.Context, repo string, kind codehost.ItemKind, since time.Time, limit int) (items []codehost.Item, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	switch kind {
	case codehost.Issues:
		items, err = recent(s.issues(ctx, since, "updated", "desc"), issueItem, since, limit)
	case codehost.PullRequests:
		items, err = recent(s.pulls(ctx, gh.PullRequestListOptions{Sort: "updated"}), pullItem, since, limit)
	case codehost.FailedRuns:
		items, err = recent(s.runs(ctx, gh.ListWorkflowRunsOptions{Status: "failure"}), runItem, since, limit)
	case codehost.Releases:
		items, err = recent(func(page gh.ListOptions) ([]*gh.RepositoryRelease, *gh.Response, error) {
			return s.Repositories.ListReleases(ctx, s.owner, s.name, &page)
		}, releaseItem, since, limit)
	default:
		return nil, refuse(nil, "%q is not a list; choose %s, %s, %s or %s", kind, codehost.Issues, codehost.PullRequests, codehost.FailedRuns, codehost.Releases)
	}
	return items, s.fail(ctx, reading("the recent "+string(kind)), err)
}

// recent reads a list that comes latest first, and stops as soon as it can.
func recent[T any](list pager[T], convert func(T) (codehost.Item, bool), since time.Time, limit int) ([]codehost.Item, error) {
	var items []codehost.Item
	for listed, err := range each(list) {
		if err != nil {
			return nil, err
		}
		item, wanted := convert(listed)
		if !wanted {
			continue
		}
		if item.At.Before(since) || len(items) >= limit {
			break
		}
		item.Text = escape.Cut(item.Text, maxItemText)
		items = append(items, item)
	}
	return items, nil
}

func issueItem(i *gh.Issue) (codehost.Item, bool) {
	return codehost.Item{ID: fmt.Sprint("issue/", i.GetNumber()), Title: i.GetTitle(), State: i.GetState(), Text: i.GetBody(),
		URL: i.GetHTMLURL(), At: i.GetUpdatedAt().Time}, !i.IsPullRequest()
}

func pullItem(p *gh.PullRequest) (codehost.Item, bool) {
	state := p.GetState()
	if p.MergedAt != nil {
		state = "merged"
	}
	return codehost.Item{ID: fmt.Sprint("pull/", p.GetNumber()), Title: p.GetTitle(), State: state, Text: p.GetBody(),
		URL: p.GetHTMLURL(), At: p.GetUpdatedAt().Time}, true
}

func runItem(r *gh.WorkflowRun) (codehost.Item, bool) {
	text := fmt.Sprintf("%s failed on %s at %s, after a %s event: %s", r.GetName(), r.GetHeadBranch(), r.GetHeadSHA(), r.GetEvent(), r.GetDisplayTitle())
	return codehost.Item{ID: fmt.Sprint("run/", r.GetID()), Title: r.GetName(), State: r.GetConclusion(), Text: text,
		URL: r.GetHTMLURL(), At: r.GetCreatedAt().Time}, true
}

// releaseItem dates a release by its commit, which is what GitHub sorts the list by.
func releaseItem(r *gh.RepositoryRelease) (codehost.Item, bool) {
	state := "released"
	if r.GetPrerelease() {
		state = "prerelease"
	}
	return codehost.Item{ID: "release/" + r.GetTagName(), Title: cmp.Or(r.GetName(), r.GetTagName()), State: state, Text: r.GetBody(),
		URL: r.GetHTMLURL(), At: r.GetCreatedAt().Time}, !r.GetDraft()
}
