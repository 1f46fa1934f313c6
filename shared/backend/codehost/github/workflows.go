package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// dispatchRequest and dispatchAnswer stand in for the SDK's call, which drops the run's id.
type dispatchRequest struct {
	Ref    string            `json:"ref"`
	Inputs map[string]string `json:"inputs,omitempty"`
}

type dispatchAnswer struct {
	Run int64 `json:"workflow_run_id"`
}

// Dispatch starts a workflow, named by its file, on the default branch. It returns the run's id, or 0 from a
// GitHub that gives none. A second call starts a second run. Inputs show in logs, so they must not be secret.
func (c *Client) Dispatch(ctx context.Context, repo, workflow string, inputs map[string]string) (run int64, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return 0, err
	}
	r, err := s.repository(ctx)
	if err != nil {
		return 0, err
	}
	req, err := s.NewRequest(http.MethodPost, s.path("actions/workflows/"+url.PathEscape(workflow)+"/dispatches"), dispatchRequest{r.DefaultBranch, inputs})
	if err != nil {
		return 0, err
	}
	var answer dispatchAnswer
	_, err = s.Do(ctx, req, &answer)
	install := "run saturday init --github, and push the workflow to " + r.DefaultBranch
	const policy = "check that the workflow is enabled, and that no Actions policy bars this actor or event"
	return answer.Run, s.fail(ctx, action{doing: "start " + workflow, writes: true, remedies: map[int]string{
		http.StatusNotFound:            install,
		http.StatusUnprocessableEntity: install + "; if it is there, " + policy,
		http.StatusForbidden:           "check the permissions of the token or the App; also " + policy,
	}}, err)
}

// HasWorkflow reports whether the default branch holds a workflow file of that name.
func (c *Client) HasWorkflow(ctx context.Context, repo, workflow string) (bool, error) {
	_, err := c.ReadFile(ctx, repo, "", ".github/workflows/"+workflow)
	if errors.Is(err, codehost.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Run reads the latest attempt of a workflow run.
func (c *Client) Run(ctx context.Context, repo string, id int64) (codehost.Run, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Run{}, err
	}
	run, _, err := s.Actions.GetWorkflowRunByID(ctx, s.owner, s.name, id)
	if err != nil {
		return codehost.Run{}, s.fail(ctx, reading(fmt.Sprintf("the workflow run %d", id)), err)
	}
	return codehost.Run{
		ID: run.GetID(), Attempt: run.GetRunAttempt(), Done: run.GetStatus() == "completed",
		State: runState(run.GetStatus(), run.GetConclusion()), Conclusion: run.GetConclusion(), URL: run.GetHTMLURL(),
	}, nil
}

func (s session) runs(ctx context.Context, filter gh.ListWorkflowRunsOptions) pager[*gh.WorkflowRun] {
	return func(page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		filter.ListOptions = page
		list, resp, err := s.Actions.ListRepositoryWorkflowRuns(ctx, s.owner, s.name, &filter)
		if err != nil {
			return nil, nil, err
		}
		return list.WorkflowRuns, resp, nil
	}
}
