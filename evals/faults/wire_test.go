package faults

import (
	"context"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
)

// A process wires the real flow to its ports, as a function's main wires it to the adapters.

const modelName = "compatible/script"

func (p *process) desk() flow.Desk {
	return flow.Desk{DB: record.Open(storePort{p}), Blobs: blobPort{p}, Switches: switchPort{p}, Now: p.clock}
}

func (p *process) code() flow.Code { return codePort{hubPort{p}} }

func (p *process) scheduler() flow.Scheduler {
	return flow.Scheduler{
		Usher: flow.Usher{Desk: p.desk(), Seats: seats, Launcher: launchPort{p}},
		Fleet: p.fleet, Timetable: must(stack.ParseSchedule("cron(0 6 ? * SAT *)", "UTC")),
	}
}

func (p *process) model(stage, account string) *model.Choice {
	return &model.Choice{Model: modelPort{p, stage, account}, Name: modelName, Price: p.price}
}

func (p *process) step(ctx context.Context, step record.Step, run string) (flow.Outcome, error) {
	models := func(_ context.Context, stage settings.Stage) (*model.Choice, error) {
		return p.model(map[settings.Stage]string{settings.Research: "research", settings.SecondPass: "judge", settings.Brief: "brief"}[stage], run), nil
	}
	switch step {
	case record.Research:
		return flow.Researcher{Desk: p.desk(), Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Models: models, Caps: p.caps, Patience: 5}.Step(ctx, run)
	case record.Validate:
		return flow.Validator{Desk: p.desk(), Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}}.Step(ctx, run)
	default:
		return flow.Briefer{Desk: p.desk(), Models: models, Caps: p.caps, Post: p.post(), Effects: p.effects()}.Step(ctx, run)
	}
}

func (p *process) post() flow.Post {
	return flow.Post{
		Desk: p.desk(), From: "saturday@example.com", To: []string{"owner@example.com"},
		Linker: given(signing.Linker{Base: "https://pages.test", Keys: p.keys, Life: 2 * week}), Sender: given[mail.Sender](mailPort{p}),
	}
}

func (p *process) planner() fix.Planner {
	return fix.Planner{Desk: p.desk(), Settings: settings.Settings{Model: modelName, Caps: p.caps}, Pulls: true}
}

func (p *process) effects() flow.Effects {
	desk, hub := p.desk(), hubPort{p}
	performers := fix.Publisher{Desk: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Caps: p.caps, Keys: given(p.keys), Branches: hub, Pulls: hub}.Performers()
	performers[record.RunBuild] = fix.Starter{Desk: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Caps: p.caps}.Dispatch(hub)
	performers[record.Accept] = flow.Acceptor{Desk: desk, Code: p.code(), Drift: docdrift.Engine{}, Mask: unmasked{}, Builds: p.planner()}.Performer()
	performers[record.SendMail], performers[record.TellOutcome] = p.post().Performer(), p.post().Outcomes()
	performers[record.OpenIssue] = desk.Issues(hub)
	return flow.Effects{Desk: desk, Performers: performers}
}

func (p *process) decider() flow.Decider {
	return flow.Decider{Desk: p.desk(), Builds: p.planner(), Tracker: hubPort{p}, Effects: p.effects()}
}

func (p *process) job(d dispatch) fix.Job {
	return fix.Job{
		Gate: gatePort{p, fix.Caller{Repo: shopID, Run: d.run, Attempt: 1}}, Mask: unmasked{},
		Open: func(ctx context.Context, repo, commit string) (*snapshot.Snapshot, func(), error) {
			return p.code().Open(ctx, &record.Repo{ID: repo}, commit)
		},
		Model: func(context.Context, record.Model) (*model.Choice, error) { return p.model("build", d.build), nil },
	}
}
