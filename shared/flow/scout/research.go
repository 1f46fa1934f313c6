package scout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/stage/research"
)

// How far into a run's dollar cap each stage may spend, in percent. The rest is the briefing's.
const (
	changesShare    = 35 // when a topic follows
	researchShare   = 65
	secondPassShare = 97
)

// busyWait is short enough that the provider's prompt cache outlasts it.
const busyWait = 2 * time.Minute

var errNoModel = errors.New("this run began with a model, and none is named now")

// researchRun is a step that calls a model, with the commit open.
type researchRun struct {
	*runState
	flow.RepoContext
	with    Scout
	repo    *record.Repo
	checker evidence.Checker
	caps    repoconfig.Caps
}

func (s Scout) research(ctx context.Context, run string) (Outcome, error) {
	return s.modelStep(ctx, run, record.Research, func(*Checkpoint) bool { return true }, (*researchRun).conduct)
}

// modelStep runs work with the commit open. If the checkpoint shows that it is not needed, the code is not fetched.
func (s Scout) modelStep(ctx context.Context, run string, name record.Step, needed func(*Checkpoint) bool, work func(*researchRun, context.Context) error) (Outcome, error) {
	return step(ctx, s.Env, run, name, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		if !needed(b.Checkpoint) {
			return b.skipStep(ctx)
		}
		if err := switches.Allow(ctx, s.Switches, switches.Research); err != nil {
			return err
		}
		if c.exhausted() {
			return b.giveUp(ctx, b.failing())
		}
		err = s.withCode(ctx, b, work)
		if reason, ok := lasting(err); ok {
			return b.giveUp(ctx, reason)
		}
		if errors.Is(err, agent.ErrBusy) {
			return &flow.RetryAt{At: s.Now().Add(busyWait), Cause: err}
		}
		return err
	})
}

// lasting recognises a failure that no retry can mend.
func lasting(err error) (briefing.IncompleteReason, bool) {
	if _, ok := errors.AsType[*config.Error](err); ok {
		return briefing.IncompleteReason{Cause: "configuration", Text: fmt.Sprintf("The configuration has a mistake: %v.", err)}, true
	}
	if flow.Permanent(err) {
		return briefing.IncompleteReason{Cause: "unreadable", Text: fmt.Sprintf("The run could not go ahead: %v.", err)}, true
	}
	return briefing.IncompleteReason{}, false
}

func (s Scout) withCode(ctx context.Context, b *runState, work func(*researchRun, context.Context) error) error {
	repo, err := s.DB.Repo(ctx, b.run.Repo)
	if err != nil {
		return err
	}
	if err := s.pin(ctx, b, repo); err != nil {
		return err
	}
	code, release, err := s.Code.Open(ctx, repo, b.run.Commit)
	if err != nil {
		return err
	}
	defer release()
	study, err := s.RepoContext(ctx, code, s.Overlay)
	if err != nil {
		return err
	}
	q := &researchRun{
		runState: b, RepoContext: study, with: s, repo: repo,
		checker: evidence.Checker{Code: code, Mask: s.Mask, Sources: b.Documents.Text, History: s.Code.OpenHistory(ctx, repo, b.run.Commit)}, caps: s.Caps.Lower(study.Config.Caps),
	}
	if err := work(q, ctx); err != nil {
		return err
	}
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run)
		return nil
	})
}

// pin fixes the commit once, so that every step sees the same code.
func (s Scout) pin(ctx context.Context, b *runState, repo *record.Repo) error {
	if b.run.Commit != "" {
		return nil
	}
	head, err := s.Code.Head(ctx, repo)
	if err != nil {
		return err
	}
	return b.update(ctx, func(_ *record.Tx, run *record.Run) error {
		run.Commit = head
		return nil
	})
}

func (q *researchRun) conduct(ctx context.Context) error {
	if err := q.checkDrift(ctx); err != nil {
		return err
	}
	researcher, err := q.with.Models(ctx, settings.Research)
	if err != nil {
		return err
	}
	if !q.Planned {
		if err := q.plan(ctx, researcher); err != nil {
			return err
		}
		if err := q.lintHarness(ctx, researcher != nil); err != nil {
			return err
		}
	}
	if len(q.Passes) == 0 {
		return nil
	}
	if researcher == nil {
		return errNoModel
	}
	if err := q.survey(ctx, q.config(researcher, mapShare)); err != nil {
		return err
	}
	for i, p := range q.Passes {
		share := researchShare
		if i < len(q.Passes)-1 {
			share = changesShare
		}
		if err := q.research(ctx, p, q.config(researcher, share)); err != nil {
			return err
		}
	}
	return nil
}

func (q *researchRun) checkDrift(ctx context.Context) error {
	if q.Drift != nil || q.run.Digests || q.Skips(topic.Drift) {
		return nil
	}
	q.report("drift: checking the docs against the code", 0)
	found, documents, err := q.with.Drift.Check(ctx, q.Code, q.Config.Ignore)
	if err == nil {
		q.Drift = &flow.DriftResult{Documents: documents, Findings: found}
	}
	return err
}

func (q *researchRun) research(ctx context.Context, p *Pass, config agent.Config) error {
	t, err := q.Topic(p.Topic)
	if err != nil {
		return err
	}
	stage := research.Researcher{Evidence: q.checker, Harness: q.Harness, Agent: agent.New(config), Tools: q.consult(t).Offered()}
	if t.Name == topic.Changes {
		stage.Base = q.repo.Reviewed.Commit
	}
	if p.Research == nil {
		assignment, err := q.assign(ctx, t)
		if err != nil {
			return err
		}
		outside, err := q.background(ctx, t, config)
		if err != nil {
			return err
		}
		assignment.Background = append(assignment.Background, outside...)
		p.Research = stage.Begin(assignment)
	}
	q.follow("research: "+t.Name, p.Research.Conversation)
	return stage.Run(ctx, p.Research)
}

func (q *researchRun) assign(ctx context.Context, t topic.Topic) (research.Assignment, error) {
	g, err := ground(ctx, q.Env, q.RepoContext, q.repo, t)
	if err != nil {
		return research.Assignment{}, err
	}
	memory, err := recall(ctx, q.Env, q.run)
	return research.Assignment{
		Repo: q.repo.Name, Topic: t, Scope: g.scope, Unread: g.unread(), Read: g.read, MaxTurns: q.caps.ResearchTurns,
		Rejections: memory.Rejections, Open: append(q.claims(q.run), memory.Open...), Background: q.guide(g),
	}, err
}

func (q *researchRun) config(choice *model.Choice, share int) agent.Config {
	return agent.Config{Model: *choice, Budget: &q.Budget, Cap: q.run.Cap.Percent(share), Checkpointer: q.runState, MaxBusyRetries: q.with.MaxBusyRetries}
}

// follow reports a conversation's progress before each of its calls.
func (q *researchRun) follow(doing string, c *agent.Conversation) {
	q.admitted = func() { q.report(doing, c.Turns+1) }
}

func (q *researchRun) report(doing string, turn int) {
	if q.with.Progress != nil {
		q.with.Progress(flow.Progress{Doing: doing, Turn: turn, Spent: q.Budget.Spent})
	}
}

// model returns the model for a stage, or else the researcher's.
func (q *researchRun) model(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	for _, named := range []settings.Stage{stage, settings.Research} {
		if choice, err := q.with.Models(ctx, named); choice != nil || err != nil {
			return choice, err
		}
	}
	return nil, errNoModel
}
