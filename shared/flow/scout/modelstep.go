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
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/reproduce"
)

// How far into a run's dollar cap each kind of work may spend, in percent. The rest is the briefing's.
const (
	changesShare  = 35 // until the topic that follows has had its turn
	researchShare = 65
	// finishingShare is the further room that a conversation has once it has begun.
	finishingShare  = 15
	secondPassShare = 97
	// reproduceReserve is the most that reading leaves for reproducing what it has found, where tests can run.
	reproduceReserve = 35
	// digestReserve is what reproducing leaves for a run's digests.
	digestReserve = 10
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

	// earlier holds the earlier commits that have been opened, and releases closes them.
	earlier  map[string]*snapshot.Snapshot
	releases []func()
	// commits holds those at which earlier findings last held.
	commits *flow.EarlierCommits
	// plans holds the slices of each pass that have yet to begin.
	plans    map[*Pass][]coverage.Slice
	activity map[string]history.FileActivity
	// tests is set once the repository's tests have been prepared.
	tests *reproduce.Tests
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
		return s.work(ctx, b, work)
	})
}

// work does a model step that is needed, or gives it up if it cannot succeed.
func (s Scout) work(ctx context.Context, b *runState, work func(*researchRun, context.Context) error) error {
	if err := switches.Allow(ctx, s.Switches, switches.Research); err != nil {
		return err
	}
	if b.exhausted() {
		return b.giveUp(ctx, b.failing())
	}
	err := s.withCode(ctx, b, work)
	if reason, ok := lasting(err); ok {
		return b.giveUp(ctx, reason)
	}
	if until, limited := model.UsageLimit(err); limited {
		if s.Progress != nil {
			s.Progress(flow.Progress{Doing: fmt.Sprintf("Waiting, because %v. If you stop now, the next scout resumes this run.", err), Waiting: true})
		}
		return &flow.RetryAt{At: until, Cause: err}
	}
	if errors.Is(err, agent.ErrBusy) {
		return &flow.RetryAt{At: s.Now().Add(busyWait), Cause: err}
	}
	return err
}

// lasting recognises a failure that trying again cannot fix.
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
	q, err := s.newResearchRun(ctx, b, repo, code)
	if err != nil {
		return err
	}
	defer q.close()
	if err := work(q, ctx); err != nil {
		return err
	}
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run)
		return nil
	})
}

func (s Scout) newResearchRun(ctx context.Context, b *runState, repo *record.Repo, code *snapshot.Snapshot) (*researchRun, error) {
	study, err := s.RepoContext(ctx, code, s.Overlay)
	return &researchRun{
		runState: b, RepoContext: study, with: s, repo: repo, checker: s.checker(ctx, b, repo, code), caps: s.Caps.Lower(study.Config.Caps),
		commits: flow.NewEarlierCommits(s.Code, repo, code), earlier: map[string]*snapshot.Snapshot{}, plans: map[*Pass][]coverage.Slice{},
	}, err
}

func (s Scout) checker(ctx context.Context, b *runState, repo *record.Repo, code *snapshot.Snapshot) evidence.Checker {
	return evidence.Checker{Code: code, Mask: s.Mask, Sources: b.sourceText, History: s.Code.OpenHistory(ctx, repo, code.Commit())}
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

// model returns the model for a stage, or else the researcher's.
func (q *researchRun) model(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	for _, named := range []settings.Stage{stage, settings.Research} {
		if choice, err := q.with.Models(ctx, named); choice != nil || err != nil {
			return choice, err
		}
	}
	return nil, errNoModel
}

func (q *researchRun) config(choice *model.Choice, share int) agent.Config {
	return agent.Config{Model: *choice, Budget: &q.Budget, Cap: q.run.Cap.Percent(share), Checkpointer: q.runState, MaxBusyRetries: q.with.MaxBusyRetries}
}

// explorer is the model's view of the code and its history. Changes are measured from base, which may be empty.
func (q *researchRun) explorer(base string) repotools.Explorer {
	x := repotools.Of(q.Code, q.with.Mask)
	x.History, x.Base = q.checker.History, base
	return x
}

// before opens an earlier commit, once. It returns nil if that can no longer be had, as after a forced push.
func (q *researchRun) before(ctx context.Context, commit string) *snapshot.Snapshot {
	code, tried := q.earlier[commit]
	if !tried && commit != "" {
		opened, release, err := q.with.Code.Open(ctx, q.repo, commit)
		if err == nil {
			code, q.releases = opened, append(q.releases, release)
		}
		q.earlier[commit] = code
	}
	return code
}

func (q *researchRun) close() {
	q.commits.Close()
	for _, release := range q.releases {
		release()
	}
}

// follow reports a conversation's progress before each of its calls.
func (q *researchRun) follow(doing string, c *agent.Conversation) {
	q.admitted = func() { q.report(flow.Progress{Doing: doing, Turn: c.Turns + 1}) }
}

func (q *researchRun) report(at flow.Progress) {
	if at.Spent = q.Budget.Spent - q.Budget.Reserved(); q.with.Progress != nil {
		q.with.Progress(at)
	}
}
