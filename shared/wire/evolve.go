package wire

import (
	"context"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
)

// Collector gathers corrections and cases from this home's records.
func (h *Home) Collector() learn.Collector {
	return learn.Collector{Env: h.Env, Mask: h.Mask, PeopleKey: h.peopleKey, PastFixes: !h.Target.Remote()}
}

// Labeler labels corrections with the model that is named for evolution.
func (h *Home) Labeler() learn.Labeler {
	return learn.Labeler{Env: h.Env, Models: h.Models(), Caps: h.Settings.Caps}
}

// Patterns lists patterns.
func (h *Home) Patterns() learn.Patterns {
	return learn.Patterns{Env: h.Env, Settings: h.Settings.Evolving()}
}

// Planner offers searches.
func (h *LocalHome) Planner() learn.Planner {
	return learn.Planner{Env: h.Env, Code: h.Code, Settings: h.Settings}
}

// Learn does the parts of evolution that need no model, after a scout.
func (h *LocalHome) Learn(ctx context.Context, repo string) error {
	evolving := switches.Allow(ctx, h.Env.Switches, switches.Evolve) == nil
	collector := h.Collector()
	collector.PastFixes = evolving // reading history would slow every scout, and only a search uses the result
	if err := collector.Collect(ctx, repo); err != nil || !evolving {
		return err
	}
	_, err := h.Planner().Offer(ctx, repo)
	return err
}

// Evolving performs only the effects of proposals, and mail. Progress may be nil.
func (h *LocalHome) Evolving(progress func(flow.Progress)) flow.Effects {
	job := learn.Job{Open: h.openCommit, Model: h.named().Promised, Scorer: h.scorer(progress), Mask: h.Mask, Progress: progress}
	local := branches{h.Env.DB}
	performers := learn.Publisher{Env: h.Env, Code: h.Code, Mask: h.Mask, Branches: local, CheckedOut: local.checkedOut, Agent: h.Settings.Evolving().Agent.Name}.Performers()
	performers[record.RunSearch] = learn.Starter{Env: h.Env, Code: h.Code, Settings: h.Settings.Evolution}.InProcess(job, h.lockBuild)
	performers[record.TellProposal], performers[record.SendMail] = learn.Notifier(h.Mailer()), h.Mailer().Handler()
	return flow.Effects{Env: h.Env, Handlers: performers}
}

func (b branches) checkedOut(ctx context.Context, repo string) (string, error) {
	checkout, err := b.checkout(ctx, repo)
	if err != nil {
		return "", err
	}
	return checkout.CheckedOut(ctx)
}
