package github

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Checks returns the state of each check on a commit, sorted by name. An empty list does not mean success.
//
// A re-run replaces the attempt before it. If several workflows or services share a name, the worst state counts. A
// workflow run with no jobs, such as one held for approval, counts under its own name.
func (c *Client) Checks(ctx context.Context, repo, commit string) ([]codehost.Check, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	if err := pinned(commit); err != nil {
		return nil, err
	}
	runs, err := all(s.runs(ctx, gh.ListWorkflowRunsOptions{HeadSHA: commit}))
	if err != nil {
		return nil, s.fail(ctx, reading("the workflow runs of "+commit), err)
	}
	jobs, err := all(s.checkRuns(ctx, commit))
	if err != nil {
		return nil, s.fail(ctx, action{doing: "read the checks of " + commit, remedies: map[int]string{
			http.StatusForbidden: "a fine-grained personal token cannot read checks; use the App, or a classic token",
		}}, err)
	}
	statuses, err := all(s.statuses(ctx, commit))
	if err != nil {
		return nil, s.fail(ctx, reading("the statuses of "+commit), err)
	}
	checks := slices.Concat(latestJobs(jobs, runs), joblessRuns(runs, jobs))
	for _, status := range statuses {
		checks = append(checks, codehost.Check{Name: status.GetContext(), State: statusState(status.GetState()), Detail: status.GetState(), URL: status.GetTargetURL()})
	}
	return worstByName(checks), nil
}

func (s session) checkRuns(ctx context.Context, commit string) pager[*gh.CheckRun] {
	return func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		list, resp, err := s.Checks.ListCheckRunsForRef(ctx, s.owner, s.name, commit, &gh.ListCheckRunsOptions{ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return list.CheckRuns, resp, nil
	}
}

// statuses lists the latest of each name. The combined state is ignored: it says "pending" when there are none.
func (s session) statuses(ctx context.Context, commit string) pager[*gh.RepoStatus] {
	return func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := s.Repositories.GetCombinedStatus(ctx, s.owner, s.name, commit, &page)
		if err != nil {
			return nil, nil, err
		}
		return combined.Statuses, resp, nil
	}
}

// trigger is a workflow and the event that started it. Its later runs replace its earlier ones.
type trigger struct {
	workflow int64
	event    string
}

func triggerOf(run *gh.WorkflowRun) trigger { return trigger{run.GetWorkflowID(), run.GetEvent()} }

func latestJobs(jobs []*gh.CheckRun, runs []*gh.WorkflowRun) []codehost.Check {
	type source struct {
		trigger
		app  int64
		name string
	}
	triggers := map[int64]trigger{}
	for _, run := range runs {
		triggers[run.GetCheckSuiteID()] = triggerOf(run)
	}
	var checks []codehost.Check
	for _, job := range latest(jobs, func(job *gh.CheckRun) source {
		return source{triggers[job.GetCheckSuite().GetID()], job.GetApp().GetID(), job.GetName()}
	}) {
		checks = append(checks, asCheck(job.GetName(), job.GetStatus(), job.GetConclusion(), job.GetHTMLURL()))
	}
	return checks
}

func joblessRuns(runs []*gh.WorkflowRun, jobs []*gh.CheckRun) []codehost.Check {
	var checks []codehost.Check
	for _, run := range latest(runs, triggerOf) {
		check := asCheck(run.GetName(), run.GetStatus(), run.GetConclusion(), run.GetHTMLURL())
		hasJobs := slices.ContainsFunc(jobs, func(job *gh.CheckRun) bool { return job.GetCheckSuite().GetID() == run.GetCheckSuiteID() })
		if !hasJobs && check.State != codehost.Passed && check.State != codehost.Skipped {
			checks = append(checks, check)
		}
	}
	return checks
}

// latest keeps the item with the highest id in each group, oldest first.
func latest[T interface{ GetID() int64 }, K comparable](items []T, group func(T) K) []T {
	kept := map[K]T{}
	for _, item := range items {
		if other, seen := kept[group(item)]; !seen || item.GetID() > other.GetID() {
			kept[group(item)] = item
		}
	}
	return slices.SortedFunc(maps.Values(kept), func(a, b T) int { return cmp.Compare(a.GetID(), b.GetID()) })
}

func worstByName(checks []codehost.Check) []codehost.Check {
	worstFirst := []codehost.CheckState{codehost.Failed, codehost.Unknown, codehost.Held, codehost.Pending, codehost.Skipped, codehost.Passed}
	slices.SortStableFunc(checks, func(a, b codehost.Check) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Index(worstFirst, a.State)-slices.Index(worstFirst, b.State))
	})
	return slices.CompactFunc(checks, func(a, b codehost.Check) bool { return a.Name == b.Name })
}

func asCheck(name, status, conclusion, url string) codehost.Check {
	return codehost.Check{Name: name, State: runState(status, conclusion), Detail: cmp.Or(conclusion, status), URL: url}
}

// runState reads the status and conclusion of a check run or a workflow run.
func runState(status, conclusion string) codehost.CheckState {
	switch status {
	case "queued", "in_progress", "requested", "pending":
		return codehost.Pending
	case "waiting", "action_required":
		return codehost.Held
	case "completed":
		switch conclusion {
		case "success":
			return codehost.Passed
		case "neutral", "skipped":
			return codehost.Skipped
		case "action_required":
			return codehost.Held
		case "failure", "cancelled", "timed_out", "startup_failure", "stale":
			return codehost.Failed
		}
	}
	return codehost.Unknown
}

func statusState(state string) codehost.CheckState {
	switch state {
	case "success":
		return codehost.Passed
	case "pending":
		return codehost.Pending
	case "failure", "error":
		return codehost.Failed
	}
	return codehost.Unknown
}
