package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
)

// DryDispatch is the check that starts a dry run in a repository, named as owner/name. Call it after StackChecks.
func (h *RemoteHome) DryDispatch(name string) doctor.Check {
	options, repo, id := h.githubOptions(h.Settings), github.RepoID(h.Settings.GitHub.APIURL, name), jobapi.NewDryID()
	return doctor.Dispatch{
		Repo: name, Sleep: retry.Sleep,
		Start: func(ctx context.Context) (int64, error) {
			app, err := h.app(ctx)
			if err != nil {
				return 0, err
			}
			options.Token = app.Tokens(codehost.Approve)
			return github.New(options).Dispatch(ctx, repo, fix.Workflow, map[string]string{job.Input: id})
		},
		Run: func(ctx context.Context, run int64) (codehost.Run, error) {
			return github.New(options).Run(ctx, repo, run)
		},
		Arrived: func(ctx context.Context) (arrived, sandbox bool, err error) {
			arrival, err := jobapi.DryRuns{Blobs: h.Env.Blobs}.Find(ctx, repo, id)
			if errors.Is(err, blob.ErrNotFound) {
				return false, false, nil
			}
			return err == nil, err == nil && arrival.Sandbox, err
		},
	}.Check()
}
