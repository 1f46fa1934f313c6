package faults

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
)

// A process wires the real flow to its ports, as a function's main wires it to the adapters.

const modelName = "compatible/script"

func (p *process) desk() flow.Env {
	return flow.Env{DB: record.Open(storePort{p}), Blobs: blobPort{p}, Switches: switchPort{p}, Now: p.clock}
}

func (p *process) code() flow.Code { return codePort{hubPort{p}} }

func (p *process) scheduler() schedule.Scheduler {
	return schedule.Scheduler{
		RunQueue: schedule.RunQueue{Env: p.desk(), Slots: seats, Launcher: launchPort{p}},
		Fleet:    p.fleet, Timetable: must(stack.ParseSchedule("cron(0 6 ? * SAT *)", "UTC")),
	}
}

func (p *process) model(stage, account string) *model.Choice {
	return &model.Choice{Model: modelPort{p, stage, account}, Name: modelName, Price: p.price}
}

func (p *process) step(ctx context.Context, step record.Step, run string) (scout.Outcome, error) {
	models := func(_ context.Context, stage settings.Stage) (*model.Choice, error) {
		return p.model(map[settings.Stage]string{settings.Research: "research", settings.SecondPass: "judge", settings.Brief: "brief"}[stage], run), nil
	}
	return scout.Scout{
		Env: p.desk(), Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Models: models, Caps: p.caps, MaxBusyRetries: 5, TestsInJob: true,
		Mailer: p.post(), Effects: p.effects(),
	}.Do(ctx, step, run)
}

func (p *process) post() notify.Mailer {
	return notify.Mailer{
		Env: p.desk(), From: "saturday@example.com", To: []string{"owner@example.com"},
		Linker: given(signing.Linker{Base: "https://pages.test", Keys: p.keys, Life: 2 * week}), Sender: given[mail.Sender](mailPort{p}),
	}
}

func (p *process) planner() fix.Planner {
	return fix.Planner{Env: p.desk(), Settings: settings.Settings{Model: modelName, Caps: p.caps}, Pulls: true}
}

func (p *process) effects() flow.Effects {
	desk, hub := p.desk(), hubPort{p}
	performers := fix.Publisher{Env: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Caps: p.caps, Keys: given(p.keys), Branches: hub, Pulls: hub}.Performers()
	performers[record.RunBuild] = fix.Starter{Env: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Caps: p.caps}.Dispatch(hub)
	performers[record.RunReproduction] = prove.Dispatch(desk, hub)
	performers[record.Accept] = decision.Acceptor{Env: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Builds: p.planner()}.Handler()
	performers[record.SendMail], performers[record.TellOutcome] = p.post().Handler(), p.post().Outcomes()
	performers[record.OpenIssue] = decision.Issues(desk, hub)
	return flow.Effects{Env: desk, Handlers: performers}
}

func (p *process) decider() decision.Decider {
	return decision.Decider{Env: p.desk(), Builds: p.planner(), Tracker: hubPort{p}, Effects: p.effects()}
}

func (p *process) job(d dispatch) fix.Job {
	return fix.Job{
		Sleep: func(context.Context, time.Duration) error { return nil },
		Mask:  unmasked{},
		Open: func(ctx context.Context, repo, commit string) (*snapshot.Snapshot, func(), error) {
			return p.code().Open(ctx, &record.Repo{ID: repo}, commit)
		},
		Model: func(context.Context, record.Model) (*model.Choice, error) { return p.model("build", d.build), nil },
	}
}
