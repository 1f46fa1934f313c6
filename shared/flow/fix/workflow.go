package fix

import (
	"context"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// WorkflowFinder looks for a workflow on a repository's default branch.
type WorkflowFinder interface {
	HasWorkflow(ctx context.Context, repo, workflow string) (bool, error)
}

// InActions plans builds that run in GitHub Actions, for repositories that have the workflow.
func InActions(d flow.Env, owner settings.Settings, host WorkflowFinder) Planner {
	return Planner{Env: d, Settings: owner, Pulls: true, SetUp: func(ctx context.Context, repo *record.Repo) (string, error) {
		if has, err := host.HasWorkflow(ctx, repo.ID, Workflow); has || err != nil {
			return "", err
		}
		return "This repository has no build workflow; saturday init --github writes " + Workflow + ".", nil
	}}
}
