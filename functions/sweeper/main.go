// Sweeper runs every five minutes. It retries what failed, commits briefs, starts missed and stalled runs,
// dispatches and watches the jobs in GitHub Actions, and reports how late things are. It calls no model.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/mailer"
	"github.com/saturday/saturday/shared/wire/cloud/scheduler"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
)

func main() { cloud.Serve("sweeper", wire) }

type nothing struct{}

func wire(f *cloud.Function) (cloud.Handler[nothing, nothing], error) {
	env, mask := storage.New(f), gitleaks.New()
	approver, briefer := githubapp.New(f, codehost.Approve), githubapp.New(f, codehost.Brief)
	runs, err := scheduler.New(f, env)
	return func(ctx context.Context, _ nothing) (nothing, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return nothing{}, err
		}
		scheduler, mail, github := runs.Scheduler(owner), mailer.New(f, env, owner), approver.Client(owner)
		code := githubapp.Code{Client: github}
		effects := flow.Effects{Env: env, Handlers: map[record.EffectKind]flow.EffectHandler{
			record.SendMail:        mail.Handler(),
			record.TellOutcome:     mail.Outcomes(),
			record.CommitBrief:     notify.BriefCommitter{Env: env, Store: briefer.Client(owner), Fleet: scheduler.Fleet}.Handler(),
			record.Accept:          decision.Acceptor{Env: env, Code: code, Drift: docdrift.Engine{}, Mask: mask, Builds: fix.InActions(env, owner, github)}.Handler(),
			record.RunBuild:        fix.Starter{Env: env, Code: code, Drift: docdrift.Engine{}, Mask: mask, Caps: owner.Caps, Host: github}.Dispatch(github),
			record.RunSearch:       learn.Starter{Env: env, Code: code, Settings: owner.Evolution}.Dispatch(github),
			record.RunReproduction: prove.Dispatch(env, github),
			record.TellProposal:    learn.Notifier(mail),
			record.OpenIssue:       decision.Issues(env, github),
		}}
		return nothing{}, sweep(ctx, f, scheduler, effects)
	}, err
}

// reportTime is kept back from the function's deadline, so that a long backlog cannot silence the report.
const reportTime = 25 * time.Second

// sweep does what is due. A part that fails is logged and tried again in the next sweep. The alarms
// watch how long that lasts, so only a failure to report is returned.
func sweep(ctx context.Context, f *cloud.Function, runs schedule.Scheduler, effects flow.Effects) error {
	working := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var stop context.CancelFunc
		working, stop = context.WithDeadline(ctx, deadline.Add(-reportTime))
		defer stop()
	}
	if err := errors.Join(runs.CatchUp(working), prove.Admit(working, effects.Env), flow.Sweep(working, effects)); err != nil {
		f.Failed(ctx, err)
	}
	late, repo, err := runs.Lateness(ctx)
	if err != nil {
		return err
	}
	stuck, effect, err := effects.Stuck(ctx)
	if err != nil {
		return err
	}
	if repo != "" {
		cloud.About(ctx, "overdue", repo)
	}
	if effect != nil {
		cloud.About(ctx, "stuck", string(effect.Kind)+" "+effect.Subject+": "+effect.Error)
	}
	f.Report(ctx, "swept", metric.Figure{Name: metric.Overdue, Value: late.Hours()}, metric.Figure{Name: metric.Stuck, Value: stuck.Hours()})
	return nil
}
