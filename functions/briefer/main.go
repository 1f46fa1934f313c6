// Briefer writes, stores and sends a run's briefing. It holds no GitHub token: the sweeper commits the brief.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/stack"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/desk"
	"github.com/saturday/saturday/shared/wire/cloud/post"
	"github.com/saturday/saturday/shared/wire/models"
)

func main() { cloud.Serve("briefer", wire) }

func wire(f *cloud.Function) (cloud.Handler[stack.Event, flow.Outcome], error) {
	d := desk.New(f)
	return desk.Step(f, desk.Measured(f, d.DB, func(ctx context.Context, run string) (flow.Outcome, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return flow.Outcome{}, err
		}
		mail := post.New(f, d, owner)
		return flow.Briefer{
			Desk: d, Caps: owner.Caps, Post: mail, Archive: true,
			Shipper: building.Planner{Desk: d, Settings: owner, Pulls: true},
			Models:  models.Named{Settings: owner, Vault: f.Vault, HTTP: f.HTTP}.For,
			Effects: flow.Effects{Desk: d, Performers: map[record.EffectKind]flow.Performer{record.SendMail: mail.Performer()}},
		}.Step(ctx, run)
	})), nil
}
