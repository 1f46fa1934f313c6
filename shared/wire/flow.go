package wire

import (
	"context"
	"maps"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Effects performs every kind of effect that this home can.
func (h *LocalHome) Effects() flow.Effects {
	handlers := map[record.EffectKind]flow.EffectHandler{
		record.SendMail:    h.Mailer().Handler(),
		record.TellOutcome: h.Mailer().Outcomes(),
		record.Accept:      decision.Acceptor{Env: h.Env, Code: h.Code, Drift: docdrift.Engine{}, Mask: h.Mask, Builds: h.Builds()}.Handler(),
	}
	maps.Copy(handlers, h.buildPerformers(nil))
	maps.Copy(handlers, h.Evolving(nil).Handlers)
	if h.tracker != nil {
		handlers[record.OpenIssue] = decision.Issues(h.Env, h.tracker)
	}
	return flow.Effects{Env: h.Env, Handlers: handlers}
}

// Decider takes the owner's answers.
func (h *LocalHome) Decider() decision.Decider {
	return decision.Decider{Env: h.Env, Builds: h.Builds(), Tracker: h.tracker, Effects: h.Effects()}
}

// Scout runs the steps in this process, on a snapshot that is already open. The caller holds the repository's Lock.
func (h *LocalHome) Scout(code *snapshot.Snapshot, progress func(flow.Progress)) scout.Scout {
	env, source, caps := h.Env, preloadedCode{h.Code, code}, h.Settings.Caps
	env.Exclusive = true
	return scout.Scout{
		Env: env, Sources: h.Sources(), Code: source, Drift: docdrift.Engine{}, Mask: h.Mask,
		Models: h.Models(), Tests: h.testsWithProgress(progress), Caps: caps, Progress: progress, History: checkouts{}, Mailer: h.Mailer(), Effects: h.Effects(),
		Sleep: func(ctx context.Context, until time.Time) error { return retry.Sleep(ctx, until.Sub(h.system.Now())) },
	}
}
