// Sweeper runs every five minutes. It retries what failed, commits briefs, starts missed and stalled runs,
// dispatches and watches the jobs of builds and searches, and reports how late things are. It calls no model.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/mailer"
	"github.com/saturday/saturday/shared/wire/cloud/scheduler"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/cloud/sweep"
)

func main() { cloud.Serve("sweeper", wire) }

type nothing struct{}

func wire(f *cloud.Function) (cloud.Handler[nothing, nothing], error) {
	d, mask := storage.New(f), gitleaks.New()
	approver, briefer := githubapp.New(f, codehost.Approve), githubapp.New(f, codehost.Brief)
	runs, err := scheduler.New(f, d)
	return func(ctx context.Context, _ nothing) (nothing, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return nothing{}, err
		}
		scheduler, mail, github := runs.Scheduler(owner), mailer.New(f, d, owner), approver.Client(owner)
		code := githubapp.Code{Client: github}
		effects := flow.Effects{Env: d, Handlers: map[record.EffectKind]flow.EffectHandler{
			record.SendMail:     mail.Handler(),
			record.TellOutcome:  mail.Outcomes(),
			record.CommitBrief:  notify.BriefCommitter{Env: d, Store: briefer.Client(owner), Fleet: scheduler.Fleet}.Handler(),
			record.Accept:       decision.Acceptor{Env: d, Code: code, Drift: docdrift.Engine{}, Mask: mask, Builds: fix.InActions(d, owner, github)}.Handler(),
			record.RunBuild:     fix.Starter{Env: d, Code: code, Drift: docdrift.Engine{}, Mask: mask, Caps: owner.Caps}.Dispatch(github),
			record.RunSearch:    learn.Starter{Env: d, Code: code, Settings: owner.Evolution}.Dispatch(github),
			record.TellProposal: learn.Notifier(mail),
			record.OpenIssue:    decision.Issues(d, github),
		}}
		return nothing{}, sweep.Round(ctx, f, scheduler, effects)
	}, err
}
