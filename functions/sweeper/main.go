// Sweeper runs every five minutes. It retries what failed, commits briefs, starts missed and stalled runs,
// dispatches and watches the jobs of builds and searches, and reports how late things are. It calls no model.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/drift"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/flow/evolving"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/secret/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/desk"
	"github.com/saturday/saturday/shared/wire/cloud/fleet"
	"github.com/saturday/saturday/shared/wire/cloud/hub"
	"github.com/saturday/saturday/shared/wire/cloud/post"
	"github.com/saturday/saturday/shared/wire/cloud/sweep"
)

func main() { cloud.Serve("sweeper", wire) }

type nothing struct{}

func wire(f *cloud.Function) (cloud.Handler[nothing, nothing], error) {
	d, mask := desk.New(f), gitleaks.New()
	approver, briefer := hub.New(f, forge.Approve), hub.New(f, forge.Brief)
	runs, err := fleet.New(f, d)
	return func(ctx context.Context, _ nothing) (nothing, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return nothing{}, err
		}
		scheduler, mail, github := runs.Scheduler(owner), post.New(f, d, owner), approver.Client(owner)
		code := hub.Code{Client: github}
		effects := flow.Effects{Desk: d, Performers: map[record.EffectKind]flow.Performer{
			record.SendMail:     mail.Performer(),
			record.TellOutcome:  mail.Outcomes(),
			record.CommitBrief:  flow.Archivist{Desk: d, Shelf: briefer.Client(owner), Fleet: scheduler.Fleet}.Performer(),
			record.Accept:       flow.Acceptor{Desk: d, Code: code, Drift: drift.Engine{}, Mask: mask, Builds: building.InActions(d, owner, github)}.Performer(),
			record.RunBuild:     building.Starter{Desk: d, Code: code, Drift: drift.Engine{}, Mask: mask, Caps: owner.Caps}.Dispatch(github),
			record.RunSearch:    evolving.Starter{Desk: d, Code: code, Settings: owner.Evolution}.Dispatch(github),
			record.TellProposal: evolving.Letters(mail),
			record.OpenIssue:    d.Issues(github),
		}}
		return nothing{}, sweep.Round(ctx, f, scheduler, effects)
	}, err
}
