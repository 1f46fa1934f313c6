package wire

import (
	"context"
	"maps"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/stage/build"
)

// Builds offers and queues builds that end in a local branch.
func (h *LocalHome) Builds() fix.Planner {
	planner := fix.Planner{Env: h.Env, Settings: h.Settings}
	if h.tracker != nil {
		planner.Reaches = h.tracker.Tracks
	}
	return planner
}

// Publisher seals builds onto local branches.
func (h *LocalHome) Publisher() fix.Publisher {
	return fix.Publisher{
		Env: h.Env, Code: h.Code, History: checkouts{}, Drift: docdrift.Engine{}, Mask: h.Mask, Caps: h.Settings.Caps, Branches: branches{h.Env.DB},
		Conflicts: branches{h.Env.DB}.conflicts, Remote: h.remote,
		Keys: func(ctx context.Context) (signing.Keys, error) {
			return vault.SigningKeys(ctx, h.Vault, vault.SealKeys)
		},
	}
}

// BuildDriver runs builds in this process. Progress may be nil.
func (h *LocalHome) BuildDriver(progress func(flow.Progress)) fix.Driver {
	effects := h.Effects()
	maps.Copy(effects.Handlers, h.buildPerformers(progress))
	sayYes := func(ctx context.Context, id, note string) error {
		_, err := h.Decider().Decide(ctx, id, decision.Reply{Answer: finding.Yes, Note: note, Via: "terminal", Shown: finding.ToBuild})
		return err
	}
	return fix.Driver{Effects: effects, Planner: h.Builds(), Publisher: h.Publisher(), SayYes: sayYes}
}

func (h *LocalHome) buildPerformers(progress func(flow.Progress)) map[record.EffectKind]flow.EffectHandler {
	job := fix.Job{Open: h.openCommit, Model: h.named().Promised, Lint: h.lint, Tests: h.Tests, Mask: h.Mask, Progress: progress}
	performers := h.Publisher().Performers()
	performers[record.RunBuild] = fix.Starter{Env: h.Env, Code: h.Code, Drift: docdrift.Engine{}, Mask: h.Mask, Caps: h.Settings.Caps, History: checkouts{}, Host: h.remote}.InProcess(job, h.lockBuild)
	return performers
}

func (h *LocalHome) openCommit(ctx context.Context, id, commit string) (*snapshot.Snapshot, func(), error) {
	repo, err := h.Env.DB.Repo(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	return h.Code.Open(ctx, repo, commit)
}

func (h *LocalHome) lint(ctx context.Context, id string, command []string, code *snapshot.Snapshot) (sandbox.Result, error) {
	repo, err := h.Env.DB.Repo(ctx, id)
	if err != nil {
		return sandbox.Result{}, err
	}
	return sandbox.Runner{Mask: h.Mask, Approves: h.Settings.Approves, Checkout: repo.Dir, Getenv: h.system.Getenv}.Run(ctx, build.Linter(command), code)
}
