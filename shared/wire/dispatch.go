package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/doctor"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/forge/github"
	"github.com/saturday/saturday/shared/gatekeeper"
	"github.com/saturday/saturday/shared/sleep"
)

// DryDispatch is the check that starts a dry run in a repository, named as owner/name. Call it after StackChecks.
func (h *Home) DryDispatch(name string) doctor.Check {
	options, repo, id := h.githubOptions(h.Settings), github.RepoID(h.Settings.GitHub.APIURL, name), gatekeeper.NewDryID()
	return doctor.Dispatch{
		Repo: name, Sleep: sleep.For,
		Start: func(ctx context.Context) (int64, error) {
			app, err := h.app(ctx)
			if err != nil {
				return 0, err
			}
			options.Token = app.Tokens(forge.Approve)
			return github.New(options).Dispatch(ctx, repo, building.Workflow, map[string]string{building.Input: id})
		},
		Run: func(ctx context.Context, run int64) (forge.Run, error) {
			return github.New(options).Run(ctx, repo, run)
		},
		Arrived: func(ctx context.Context) (arrived, sandbox bool, err error) {
			arrival, err := gatekeeper.DryRuns{Blobs: h.Desk.Blobs}.Find(ctx, repo, id)
			if errors.Is(err, blob.ErrNotFound) {
				return false, false, nil
			}
			return err == nil, err == nil && arrival.Sandbox, err
		},
	}.Check()
}
