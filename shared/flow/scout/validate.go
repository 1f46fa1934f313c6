package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/validate"
)

// batch is how many findings one commit writes, well under what a store allows.
const batch = 25

// validate calls no model. It judges each claim by code and the stored rulings, stores what is kept,
// closes what has been fixed, and records how far each topic got.
func (s Scout) validate(ctx context.Context, run string) (Outcome, error) {
	return step(ctx, s.Env, run, record.Validate, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		switch {
		case err != nil:
			return err
		case c.exhausted():
			return s.salvage(ctx, b)
		case !b.Planned: // research gave up before it began, and said why
			return b.skipStep(ctx)
		}
		return s.judgeAndStore(ctx, b)
	})
}

// salvage gives the step up, and briefs what an earlier try stored. No later run would: it takes those for repeats.
func (s Scout) salvage(ctx context.Context, b *runState) error {
	waiting, err := s.DB.Findings(ctx, b.run.Repo, finding.Waiting)
	if err != nil {
		return err
	}
	for _, f := range waiting {
		if f.Run == b.run.ID {
			b.Verdicts = append(b.Verdicts, finding.Judged{Finding: f.Finding, Verdict: finding.Kept})
		}
	}
	return b.giveUp(ctx, b.failing())
}

func (s Scout) judgeAndStore(ctx context.Context, b *runState) error {
	repo, err := s.DB.Repo(ctx, b.run.Repo)
	if err != nil {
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
	checker := s.checker(ctx, b, repo, code)
	today := flow.Rechecker{Evidence: checker, Drift: s.Drift.Rechecker(ctx, code, study.Config.Ignore)}
	commits := flow.NewEarlierCommits(s.Code, repo, code)
	defer commits.Close()
	memory, revisions, err := b.review(ctx, today, commits)
	if err != nil {
		return err
	}
	var base *snapshot.Snapshot
	if b.run.Aim.Base == "" {
		err = s.updateEarlier(ctx, b, repo, today, commits, &memory, revisions)
	} else if base, release, err = s.Code.Open(ctx, repo, b.run.Aim.Base); err == nil { // a branch under review closes nothing
		defer release()
	}
	if err != nil {
		return err
	}
	unheard, err := b.judge(ctx, validate.ForRun(memory, &checker, b.stoodBy()))
	if err != nil {
		return err
	}
	checker.NameCommits(ctx, b.Verdicts)
	if err := s.keep(ctx, b, repo.Dir); err != nil {
		return err
	}
	if err := b.storeProofs(ctx); err != nil {
		return err
	}
	return b.account(ctx, study, repo, base, unheard)
}

// updateEarlier brings the findings of earlier runs up to date with this commit.
func (s Scout) updateEarlier(ctx context.Context, b *runState, repo *record.Repo, today flow.Rechecker, commits *flow.EarlierCommits, memory *validate.Memory, revisions []revision) error {
	revisions, err := s.lineage(repo, b.run.Commit).reconcile(ctx, b.Drift, today, commits, memory, revisions)
	if err != nil {
		return err
	}
	if revisions, err = s.withFixes(ctx, repo, today.Evidence.Code, revisions); err != nil {
		return err
	}
	if err := b.storeRevisions(ctx, today.Evidence, repo.Dir, revisions); err != nil {
		return err
	}
	if err := s.reassignBranches(ctx, b, repo); err != nil {
		return err
	}
	return s.prune(ctx, b, today.Evidence)
}

// judge gives each claim its verdict, and returns those that only lacked a second pass.
func (b *runState) judge(ctx context.Context, validator *validate.Validator) (unheard []finding.Finding, err error) {
	b.Verdicts = nil
	for i, claim := range b.claims(b.run) {
		s, err := validator.Screen(ctx, claim)
		if err != nil {
			return nil, err
		}
		if s.Verdict == finding.Kept && claim.Origin != finding.FromCode {
			ruling := finding.Ruling{Reason: "the second pass did not reach it"}
			givenUp := false
			if review := b.reviewOf(claim.ID); review != nil {
				// A claim that was carried over and ran out of turns would only do so again.
				ruling, givenUp = review.Ruling(), i < len(b.Carried) && review.Conversation.End == agent.OutOfTurns
			}
			if !ruling.Heard && !givenUp {
				unheard = append(unheard, s.Finding)
			}
			s = b.Testing.settle(validator, s, ruling)
		}
		if s.Repeats != "" {
			s.ID = s.Repeats // a finding keeps its id from run to run
		}
		b.Verdicts = append(b.Verdicts, s.Judged)
	}
	slices.SortStableFunc(b.Verdicts, func(x, y finding.Judged) int { return finding.GravestFirst(x.Finding, y.Finding) })
	return unheard, nil
}

// keep stores the kept findings, to wait for an answer.
func (s Scout) keep(ctx context.Context, b *runState, checkout string) error {
	kept := slices.DeleteFunc(slices.Clone(b.Verdicts), func(j finding.Judged) bool { return j.Verdict != finding.Kept })
	return inBatches(ctx, b, kept, func(tx *record.Tx, j finding.Judged) error {
		stored, err := record.Find[record.Finding](ctx, s.DB, j.ID)
		if stored == nil && err == nil {
			tx.Put(&record.Finding{Finding: j.Finding, State: finding.Waiting, Run: b.run.ID, Commit: b.run.Commit, Checkout: checkout, Branch: b.run.Branch, Found: s.Now()})
		}
		return err
	})
}

func inBatches[T any](ctx context.Context, b *runState, items []T, write func(*record.Tx, T) error) error {
	for chunk := range slices.Chunk(items, batch) {
		err := b.update(ctx, func(tx *record.Tx, _ *record.Run) error {
			for _, item := range chunk {
				if err := write(tx, item); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
