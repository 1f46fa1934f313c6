package learn

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// Starter gets searches ready for their jobs. Its two handlers of record.RunSearch differ in where a job runs.
type Starter struct {
	flow.Env
	Code     flow.Code
	Settings settings.Evolution
}

// InProcess runs the job in this process. It gives the job a Journal, so that a search that was killed goes on.
func (s Starter) InProcess(j Job, lock job.Lock) flow.EffectHandler {
	j.Journal = s.Blobs
	return proposals(s.Env).InProcess(lock, s.prepare, func(ctx context.Context, caller job.Caller, id string) error {
		return j.Run(ctx, NewGatekeeper(s.Env, j.Mask).For(caller), id)
	})
}

// Dispatch runs the job in GitHub Actions.
func (s Starter) Dispatch(workflows job.Workflows) flow.EffectHandler {
	return proposals(s.Env).Dispatch(workflows, s.prepare)
}

func hasJob(p *record.Proposal) bool {
	return p.State == record.ProposalStarting || p.State == record.ProposalRunning
}

// prepare waits until no other search is using the repository's cases, and then chooses this one's.
func (s Starter) prepare(ctx context.Context, seen *record.Proposal) error {
	if !seen.Pruning() {
		mark, err := record.Find[record.PatternMark](ctx, s.DB, seen.Pattern)
		if err != nil {
			return err
		}
		if mark != nil && mark.State == record.PatternDismissed {
			return proposals(s.Env).Conclude(ctx, seen, record.ProposalLapsed, "Its pattern was dismissed before the search began.")
		}
	}
	known, err := Patterns{Env: s.Env, Settings: s.Settings}.ForRepo(ctx, seen.Repo)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(known.proposals, hasJob) {
		return &flow.RetryAt{At: s.Now().Add(job.Poll)}
	}
	cases := known.casesFor(subjectOf(seen.Quote))
	a := s.assign(seen, known.corrections, cases)
	if _, shortfall := cases.shortfall(a.Rule); shortfall != "" {
		return proposals(s.Env).Conclude(ctx, seen, record.ProposalFailed, shortfall)
	}
	if err := s.addStart(ctx, &a, known.proposals); err != nil {
		return err
	}
	var dev []score.Case
	for _, c := range score.Only(score.Tune, a.guarded()) {
		dev = append(dev, score.Case{ID: c.ID})
	}
	if err := cases.usage.MarkSeen(ctx, dev); err != nil {
		return err
	}
	return proposals(s.Env).Amend(ctx, seen, func(tx *record.Tx, p *record.Proposal) (err error) {
		if p.Assignment, err = record.Add(ctx, s.Blobs, folder(p), a); err != nil {
			return err
		}
		return proposals(s.Env).Move(ctx, tx, p, record.ProposalStarting, "")
	})
}

// addStart adds the commit that the search starts from, and what it must know of earlier ones.
func (s Starter) addStart(ctx context.Context, a *Assignment, earlier []*record.Proposal) error {
	repo, err := s.DB.Repo(ctx, a.Repo)
	if err != nil {
		return err
	}
	if a.Base, err = s.Code.Head(ctx, repo); err != nil {
		return err
	}
	if a.Rejected, err = rejections(ctx, s.Env, earlier); err != nil || !a.Quote.TopicsOnly {
		return err
	}
	adopted, err := fix.Adoptions(ctx, s.DB)
	a.Topics = topicCopies(a.Cases, adopted.Overlay())
	return err
}

func (s Starter) assign(p *record.Proposal, corrections []correction.Correction, cases caseSet) Assignment {
	a := Assignment{Repo: p.Repo, Quote: p.Quote, Rule: pruningRule(s.Settings), Queries: min(subjectOf(p.Quote).pruningQueries(), cases.queriesLeft)}
	if !p.Pruning() {
		a.Rule, a.Queries = evolve.Rule{Own: cases.own(p.Group, corrections)}, 1
		shown := slices.DeleteFunc(recurring.Recent(corrections, s.Now()), func(c correction.Correction) bool {
			return !p.Group.Holds(c) || slices.ContainsFunc(cases.all, func(held record.Case) bool {
				return held.Split == score.Heldout && held.Finding.ID == c.Finding
			})
		})
		// Not the pattern's title: its cause was named from held-out corrections too.
		a.Lesson = evolve.PatternBrief{Title: p.Group.Kind(), Label: p.Group.Label, Quotes: quotes(shown)}
	}
	dev, heldout := cases.pickUpTo(a.Rule, p.Quote.Heldout)
	a.Cases = slices.Concat(dev, heldout)
	a.Cases = append(a.Cases, cases.spares(a.Cases)...)
	return a
}
