package learn

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// The workflow that runs a job, and its one input: the proposal's id.
const (
	Workflow = "saturday-evolve.yml"
	Input    = "id"
)

const poll = 5 * time.Minute

// Starter gets searches ready for their jobs. Its two performers of record.RunSearch differ in where a job runs.
type Starter struct {
	flow.Env
	Code     flow.Code
	Settings settings.Evolution
}

// Here runs the job in this process. It supplies the job's Gate and Journal, so a search that was killed goes on.
func (s Starter) Here(job Job, lock fix.Lock) flow.EffectHandler {
	return flow.EffectHandler{
		Layer: switches.Evolve, Limit: jobLife, Slow: true, Orphaned: lock.Orphaned,
		Do: s.do(func(ctx context.Context, p *record.Proposal) error {
			unlock, got, err := lock(p.ID)
			if !got {
				return &flow.RetryAt{At: s.Now(), Cause: err}
			}
			defer unlock()
			if p.State == record.ProposalRunning { // the lock is ours, so its job is dead
				return conclude(ctx, s.Env, p, record.ProposalStarting, "")
			}
			here := job
			here.Gate, here.Journal = Gatekeeper{Env: s.Env, Mask: job.Mask}.For(fix.Caller{Repo: p.Repo}), s.Blobs
			return here.Run(ctx, p.ID)
		}),
	}
}

// Dispatch starts a workflow, and then watches for its death. A dispatch may repeat; the claim makes the search happen once.
func (s Starter) Dispatch(workflows fix.Workflows) flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Evolve, Limit: 3 * time.Minute, Do: s.do(func(ctx context.Context, p *record.Proposal) error {
		if p.State == record.ProposalStarting && p.Job.Dispatched.IsZero() {
			run, err := workflows.Dispatch(ctx, p.Repo, Workflow, map[string]string{Input: p.ID})
			if err != nil {
				return err
			}
			return amend(ctx, s.Env, p, func(_ *record.Tx, p *record.Proposal) error {
				p.Job = record.Job{Dispatched: s.Now(), Run: run}
				return nil
			})
		}
		job := fix.Dispatched{Repo: p.Repo, Workflow: Workflow, Job: p.Job, Claimed: p.State == record.ProposalRunning}
		if why := job.Death(ctx, workflows, s.Now()); why != "" {
			return s.bury(ctx, p, why)
		}
		return &flow.RetryAt{At: s.Now().Add(poll)}
	})}
}

func (s Starter) do(tend func(context.Context, *record.Proposal) error) func(context.Context, *record.Effect) (flow.Result, error) {
	return perform(s.Env, func(ctx context.Context, p *record.Proposal) error {
		if p.State == record.ProposalApproved {
			return s.prepare(ctx, p)
		}
		return tend(ctx, p)
	}, record.ProposalApproved, record.ProposalStarting, record.ProposalRunning)
}

func (s Starter) bury(ctx context.Context, seen *record.Proposal, why string) error {
	return amend(ctx, s.Env, seen, func(tx *record.Tx, p *record.Proposal) error {
		if p.State == record.ProposalRunning && p.Quote.Most > p.Spent {
			p.Spent, why = p.Quote.Most, why+" What it spent is not known, so its whole cap is counted."
		}
		return move(ctx, s.Env, tx, p, record.ProposalFailed, why)
	})
}

// prepare waits until no other search has the repository's cases, and deals them.
func (s Starter) prepare(ctx context.Context, seen *record.Proposal) error {
	if !seen.Pruning() {
		mark, err := record.Find[record.PatternMark](ctx, s.DB, seen.Pattern)
		if err != nil {
			return err
		}
		if mark != nil && mark.State == record.PatternDismissed {
			return conclude(ctx, s.Env, seen, record.ProposalLapsed, "Its pattern was dismissed before the search began.")
		}
	}
	shelf, err := Patterns{s.Env, s.Settings}.ForRepo(ctx, seen.Repo)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(shelf.proposals, func(p *record.Proposal) bool { return searching(p.State) && p.State != record.ProposalApproved }) {
		return &flow.RetryAt{At: s.Now().Add(poll)}
	}
	a := s.assign(seen, shelf)
	if _, lacks := shelf.cases.shortfall(a.Rule); lacks != "" {
		return conclude(ctx, s.Env, seen, record.ProposalFailed, lacks)
	}
	repo, err := s.DB.Repo(ctx, seen.Repo)
	if err != nil {
		return err
	}
	if a.Base, err = s.Code.Head(ctx, repo); err != nil {
		return err
	}
	if a.Rejected, err = rejections(ctx, s.Env, shelf.proposals); err != nil {
		return err
	}
	var dev []score.Case
	for _, c := range score.Only(score.Tune, a.guarded()) {
		dev = append(dev, score.Case{ID: c.ID})
	}
	if err := shelf.cases.usage.MarkSeen(ctx, dev); err != nil {
		return err
	}
	return amend(ctx, s.Env, seen, func(tx *record.Tx, p *record.Proposal) (err error) {
		if p.Assignment, err = record.Add(ctx, s.Blobs, folder(p), a); err != nil {
			return err
		}
		return move(ctx, s.Env, tx, p, record.ProposalStarting, "")
	})
}

func (s Starter) assign(p *record.Proposal, shelf RepoPatterns) Assignment {
	a := Assignment{Repo: p.Repo, Quote: p.Quote, Rule: pruningRule(s.Settings), Queries: min(evolve.PruningQueries, shelf.cases.queriesLeft)}
	if !p.Pruning() {
		a.Rule, a.Queries = evolve.Rule{Own: shelf.cases.own(p.Group, shelf.corrections)}, 1
		shown := slices.DeleteFunc(recurring.Recent(shelf.corrections, s.Now()), func(c correction.Correction) bool {
			return !p.Group.Holds(c) || slices.ContainsFunc(shelf.cases.all, func(held record.Case) bool {
				return held.Split == score.Heldout && held.Finding.ID == c.Finding
			})
		})
		// Not the pattern's title: its cause was named from held-out corrections too.
		a.Lesson = evolve.PatternBrief{Title: p.Group.Kind(), Label: p.Group.Label, Quotes: quotes(shown)}
	}
	dev, heldout := shelf.cases.pick(a.Rule)
	a.Cases = slices.Concat(dev, heldout[:min(len(heldout), p.Quote.Heldout)])
	return a
}
