package wire

import (
	"context"
	"maps"

	"github.com/saturday/saturday/shared/drift"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/lint"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/seal"
	"github.com/saturday/saturday/shared/snapshot"
	"github.com/saturday/saturday/shared/vault"
)

// Builds offers and queues builds that end in a local branch, or on a stack in a pull request.
func (h *Home) Builds() building.Planner {
	if h.Stack != nil {
		return building.InActions(h.Desk, h.Settings, h.appReader())
	}
	return building.Planner{Desk: h.Desk, Settings: h.Settings}
}

// Publisher seals builds onto local branches.
func (h *Home) Publisher() building.Publisher {
	return building.Publisher{
		Desk: h.Desk, Code: h.Code, History: checkouts{}, Drift: drift.Engine{}, Mask: h.Mask, Caps: h.Settings.Caps, Branches: branches{h.Desk.DB},
		Keys: func(ctx context.Context) (seal.Keys, error) { return h.Keys(ctx, vault.SealKeys) },
	}
}

// EffectsShowing is Effects for someone who is watching a build.
func (h *Home) EffectsShowing(progress func(flow.Progress)) flow.Effects {
	effects := h.Effects()
	maps.Copy(effects.Performers, h.buildPerformers(progress))
	return effects
}

func (h *Home) buildPerformers(progress func(flow.Progress)) map[record.EffectKind]flow.Performer {
	job := building.Job{Open: h.openCommit, Model: h.named().Promised, Lint: h.lint, Mask: h.Mask, Progress: progress}
	performers := h.Publisher().Performers()
	performers[record.RunBuild] = building.Starter{Desk: h.Desk, Code: h.Code, Drift: drift.Engine{}, Mask: h.Mask, Caps: h.Settings.Caps}.Here(job, h.lockBuild)
	return performers
}

func (h *Home) openCommit(ctx context.Context, id, commit string) (*snapshot.Snapshot, func(), error) {
	repo, err := h.Desk.DB.Repo(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	return h.Code.Open(ctx, repo, commit)
}

func (h *Home) lint(ctx context.Context, id string, command []string, code *snapshot.Snapshot) (lint.Result, error) {
	repo, err := h.Desk.DB.Repo(ctx, id)
	if err != nil {
		return lint.Result{}, err
	}
	return lint.Linter{Command: command, Approved: h.Settings.Approves(command), Mask: h.Mask, Checkout: repo.Dir, Getenv: h.world.Getenv}.Run(ctx, code)
}
