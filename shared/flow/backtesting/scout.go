package backtesting

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
)

// past is a repository whose history ends at one commit.
type past struct {
	code    *snapshot.Snapshot
	history history.Source
}

func (p past) Head(context.Context, *record.Repo) (string, error) { return p.code.Commit(), nil }

func (p past) OpenHistory(context.Context, *record.Repo, string) history.Source { return p.history }

func (p past) Open(_ context.Context, _ *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	if commit != p.code.Commit() {
		return nil, nil, history.ErrUnknownCommit
	}
	return p.code, func() {}, nil
}

// order is not told of the cases, nor of where the checkout is.
func (b Backtest) order() flow.Order {
	return flow.Order{Repo: b.Checkout.ID(), Name: b.Checkout.Name(), Commit: b.Base.Commit(), Topic: b.Topic, Aim: record.Aim{Paths: b.Paths}}
}

// scout returns a scout whose records are in memory, and whose email nothing sends. It has no outside sources, since
// they tell of what happened later.
func (b Backtest) scout(ctx context.Context, limit money.Amount) (scout.Scout, error) {
	adopted, err := b.Home.Adopted(ctx)
	env := flow.Env{DB: record.Open(store.Memory()), Blobs: blob.Memory(), Switches: b.Home.Switches, Now: b.Home.Now, Exclusive: true}
	caps := b.Caps
	caps.Scout = limit
	return scout.Scout{
		Env: env, Caps: caps, Code: past{b.Base, b.Checkout.History(b.Base.Commit())}, Mask: b.Mask, Drift: b.Drift, Overlay: adopted,
		Tests: b.ScoutTests, Progress: b.Progress, Effects: flow.Effects{Env: env},
		Models: func(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
			if stage == settings.Brief {
				return nil, nil // nobody would read the summary
			}
			return b.Models(ctx, stage)
		},
		Mailer: notify.Mailer{Env: env, Linker: func(context.Context) (signing.Linker, error) { return signing.Linker{Keys: signing.NewKeys()}, nil }},
		Sleep:  func(ctx context.Context, until time.Time) error { return retry.Sleep(ctx, until.Sub(env.Now())) },
	}, err
}

// audit is what the scout did.
type audit struct {
	told  briefing.Briefing
	spent money.Amount
	shown []coverage.Read
}

// saw reports whether a researcher was shown any of a fix's faulty lines.
func (a audit) saw(fix fixes.Fix) bool {
	return slices.ContainsFunc(fix.Faults, func(l fixes.Line) bool {
		return slices.ContainsFunc(a.shown, func(r coverage.Read) bool { return r.Path == l.Path && r.From <= l.Number && l.Number <= r.To })
	})
}

// runScout gives the spend even after an error.
func (b Backtest) runScout(ctx context.Context, limit money.Amount) (audit, error) {
	s, err := b.scout(ctx, limit)
	if err != nil {
		return audit{}, err
	}
	run, err := s.Start(ctx, b.order())
	if err != nil {
		return audit{}, err
	}
	told, failure := s.Run(ctx, run.ID)
	if told.Status == briefing.Paused {
		failure = errors.New("the backtest has stopped, because scouts were paused")
	}
	work, err := s.Checkpoint(context.WithoutCancel(ctx), run.ID)
	if err != nil {
		return audit{spent: limit}, errors.Join(failure, err)
	}
	a := audit{told: told, spent: work.Budget.Spent}
	for _, pass := range work.Passes {
		for _, session := range pass.Sessions() {
			if session.Sound() {
				a.shown = append(a.shown, session.Conversation.Shown...)
			}
		}
	}
	return a, failure
}
