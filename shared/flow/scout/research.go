package scout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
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

// Researcher is the first step of a run: all that makes claims, and the second pass that tests them.
type Researcher struct {
	flow.Env
	Code   flow.Code
	Mask   redact.Masker
	Drift  flow.Drift
	Models flow.Models
	// Caps are the owner's; the repository may lower them.
	Caps repoconfig.Caps
	// Overlay replaces parts of the harness, adopted ones included; see ReadStudy.
	Overlay []harness.File
	// Sources opens the outside sources that topics choose. If it is nil, each counts as down.
	Sources source.Catalogue
	// MaxBusyRetries is how many times in a row the run waits for a busy provider. It suits a run that nobody is watching.
	MaxBusyRetries int
	// Unmapped does without a map, for a run whose home will not last to use it again.
	Unmapped bool
	// Progress, if set, is told of each turn.
	Progress func(flow.Progress)
}

// researchRun is one slice of the research step, with the commit open.
type researchRun struct {
	*runState
	flow.RepoContext
	with    Researcher
	repo    *record.Repo
	checker evidence.Checker
	caps    repoconfig.Caps
}

// Step researches until the work is done, the deadline is near, or a kill switch goes off.
func (r Researcher) Step(ctx context.Context, run string) (Outcome, error) {
	return step(ctx, r.Env, run, record.Research, func(ctx context.Context, c *lease) error {
		if err := switches.Allow(ctx, r.Switches, switches.Research); err != nil {
			return err
		}
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		if c.exhausted() {
			return b.giveUp(ctx, record.Validate, b.failing())
		}
		err = r.inquire(ctx, b)
		if t, hopeless := lasting(err); hopeless {
			return b.giveUp(ctx, record.Validate, t)
		}
		if errors.Is(err, agent.ErrBusy) {
			return &flow.RetryAt{At: r.Now().Add(busyWait), Cause: err}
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

func (r Researcher) inquire(ctx context.Context, b *runState) error {
	repo, err := r.DB.Repo(ctx, b.run.Repo)
	if err != nil {
		return err
	}
	if err := r.pin(ctx, b, repo); err != nil {
		return err
	}
	code, release, err := r.Code.Open(ctx, repo, b.run.Commit)
	if err != nil {
		return err
	}
	defer release()
	study, err := r.RepoContext(ctx, code, r.Overlay)
	if err != nil {
		return err
	}
	q := &researchRun{
		runState: b, RepoContext: study, with: r, repo: repo,
		checker: evidence.Checker{Code: code, Mask: r.Mask, Sources: b.Documents.Text}, caps: r.Caps.Lower(study.Config.Caps),
	}
	if err := q.conduct(ctx); err != nil {
		return err
	}
	if err := q.digest(ctx); err != nil {
		return err
	}
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		flow.Advance(run, record.Validate)
		return nil
	})
}

// pin fixes the commit once, so that every slice and every later step sees the same code.
func (r Researcher) pin(ctx context.Context, b *runState, repo *record.Repo) error {
	if b.run.Commit != "" {
		return nil
	}
	head, err := r.Code.Head(ctx, repo)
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
		return errors.New("this run began with a model, and none is named now")
	}
	if err := q.survey(ctx, q.runner(researcher, mapShare)); err != nil {
		return err
	}
	for i, p := range q.Passes {
		share := researchShare
		if i < len(q.Passes)-1 {
			share = changesShare
		}
		if err := q.research(ctx, p, q.runner(researcher, share)); err != nil {
			return err
		}
	}
	judge, err := q.with.Models(ctx, settings.SecondPass)
	if err != nil {
		return err
	}
	return q.secondPass(ctx, q.runner(cmp.Or(judge, researcher), secondPassShare))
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

func (q *researchRun) research(ctx context.Context, p *Pass, runner agent.Runner) error {
	t, err := q.Topic(p.Topic)
	if err != nil {
		return err
	}
	stage := research.Researcher{Evidence: q.checker, Harness: q.Harness, Runner: runner, Tools: q.consult(t).Offered()}
	if t.Name == topic.Changes {
		release := func() {}
		defer func() { release() }()
		before := sync.OnceValues(func() (*snapshot.Snapshot, error) {
			code, done, err := q.with.Code.Open(ctx, q.repo, q.repo.Reviewed.Commit)
			if err == nil {
				release = done
			}
			return code, err
		})
		stage.Changes = &research.Changes{Before: before}
	}
	if p.Research == nil {
		assignment, err := q.assign(ctx, t)
		if err != nil {
			return err
		}
		outside, err := q.background(ctx, t, runner)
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

func (q *researchRun) runner(choice *model.Choice, share int) agent.Runner {
	return agent.Runner{Model: *choice, Budget: &q.Budget, Cap: q.run.Cap.Percent(share), Checkpointer: q.runState, MaxBusyRetries: q.with.MaxBusyRetries}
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
