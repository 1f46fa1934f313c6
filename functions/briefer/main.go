// Briefer writes, stores and sends a run's briefing. It holds no GitHub token: the sweeper commits the brief.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/mailer"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/models"
)

func main() { cloud.Serve("briefer", wire) }

func wire(f *cloud.Function) (cloud.Handler[stack.Event, scout.Outcome], error) {
	d := storage.New(f)
	return storage.Step(f, "Briefer", storage.Measured(f, d.DB, func(ctx context.Context, step record.Step, run string) (scout.Outcome, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return scout.Outcome{}, err
		}
		mail := mailer.New(f, d, owner)
		return scout.Scout{
			Env: d, Caps: owner.Caps, Mailer: mail, Archive: true,
			Shipper: fix.Planner{Env: d, Settings: owner, Pulls: true},
			Models:  models.Named{Settings: owner, Vault: f.Vault, HTTP: f.HTTP}.For,
			Effects: flow.Effects{Env: d, Handlers: map[record.EffectKind]flow.EffectHandler{record.SendMail: mail.Handler()}},
		}.Do(ctx, step, run)
	})), nil
}
