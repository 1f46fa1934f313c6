package wire

import (
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/stage/build"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/wire/models"
)

// Runner is a GitHub Actions job. It has no home: all it has is a checkout, and a client for its stack.
type Runner struct {
	Client jobapi.Client

	system   System
	checkout *git.Repo
}

// InJob opens the checkout around dir, and makes no request.
func InJob(ctx context.Context, system System, address, dir string) (*Runner, error) {
	source, err := jobidentity.NewSource(system.HTTP, system.Getenv)
	if err != nil {
		return nil, err
	}
	checkout, err := git.Open(ctx, dir)
	client := jobapi.Client{URL: address, HTTP: system.HTTP, Token: source.Token, Sleep: retry.Sleep}
	return &Runner{client, system, checkout}, err
}

// Build runs the job of a build.
func (r *Runner) Build(ctx context.Context, id string, progress func(flow.Progress)) (build.Outcome, error) {
	api := &jobapi.Remote[fix.Assignment, fix.Report, fix.Submission]{Client: r.Client, Route: fix.Route()}
	return fix.Job{Open: r.open, Model: r.models(&api.Access), Lint: r.lint, Tests: r.Tests, Mask: Mask(), Progress: progress, Sleep: retry.Sleep}.Run(ctx, api, id)
}

// Search runs the job of a search. As in a build, no command is approved to run outside a sandbox.
func (r *Runner) Search(ctx context.Context, id string, progress func(flow.Progress)) error {
	api, mask := &jobapi.Remote[learn.Assignment, learn.Report, learn.Submission]{Client: r.Client, Route: learn.Route()}, Mask()
	return learn.Job{Open: r.open, Model: r.models(&api.Access), Scorer: eval.Options{Mask: mask}.FromHistory, Mask: mask, Progress: progress}.Run(ctx, api, id)
}

// Reproduce runs the job that reproduces a run's findings.
func (r *Runner) Reproduce(ctx context.Context, id string) error {
	api := &jobapi.Remote[prove.Assignment, prove.Report, prove.Report]{Client: r.Client, Route: prove.Route()}
	return prove.Job{Open: r.open, Tests: r.Tests, Model: r.models(&api.Access), Mask: Mask()}.Run(ctx, api, id)
}

// HasSandbox reports whether a linter would run here.
func (r *Runner) HasSandbox(ctx context.Context) bool {
	result, err := r.lint(ctx, "", []string{"true"}, snapshot.New(snapshot.Tree{}, nil))
	return err == nil && result.Passed
}

func (r *Runner) open(ctx context.Context, _, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := r.checkout.Snapshot(ctx, commit)
	if err != nil {
		return nil, nil, fmt.Errorf("the job's checkout lacks commit %.7s (%w); keep fetch-depth: 0 in its workflow", commit, err)
	}
	return code, func() { _ = code.Close() }, nil
}

// lint approves no command: outside a sandbox, the agent's code could read the model key and ask for tokens.
func (r *Runner) lint(ctx context.Context, _ string, command []string, code *snapshot.Snapshot) (sandbox.Result, error) {
	return sandbox.Runner{Mask: Mask(), Checkout: r.checkout.Root(), Getenv: r.system.Getenv}.Run(ctx, build.Linter(command), code)
}

// models reads access only when a model is needed, since the claim fills it in.
func (r *Runner) models(access *jobapi.Access) func(context.Context, record.Model) (*model.Choice, error) {
	return func(ctx context.Context, named record.Model) (*model.Choice, error) {
		return models.Named{Settings: access.Settings(), Vault: jobKeyVault(access.Secret), HTTP: r.system.HTTP}.Promised(ctx, named)
	}
}

// jobKeyVault is a vault that holds only the model keys, in memory.
type jobKeyVault func(vault.Name) string

func (k jobKeyVault) Get(_ context.Context, name vault.Name) (string, error) {
	if k(name) == "" {
		return "", vault.ErrNotSet
	}
	return k(name), nil
}

func (jobKeyVault) Create(context.Context, vault.Name, string) error { return errors.ErrUnsupported }
func (jobKeyVault) Put(context.Context, vault.Name, string) error    { return errors.ErrUnsupported }
