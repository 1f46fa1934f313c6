package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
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
	memory, revisions, err := review(ctx, s.Env, b.run, today, b.Drift)
	if err != nil {
		return err
	}
	var base *snapshot.Snapshot
	if b.run.Aim.Base == "" {
		err = s.updateEarlier(ctx, b, repo, today, &memory, revisions)
	} else if base, release, err = s.Code.Open(ctx, repo, b.run.Aim.Base); err == nil { // a branch under review closes nothing
		defer release()
	}
	if err != nil {
		return err
	}
	unheard, err := b.judge(ctx, validate.ForRun(memory, &checker))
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
func (s Scout) updateEarlier(ctx context.Context, b *runState, repo *record.Repo, today flow.Rechecker, memory *validate.Memory, revisions []revision) error {
	revisions, err := s.reconcile(ctx, b, repo, today, memory, revisions)
	if err != nil {
		return err
	}
	if revisions, err = s.withFixes(ctx, repo, today.Evidence.Code, revisions); err != nil {
		return err
	}
	if err := s.revise(ctx, b, repo.Dir, revisions); err != nil {
		return err
	}
	return s.prune(ctx, b, today.Evidence)
}

// judge gives each claim its verdict, and returns those that only lacked a second pass.
func (b *runState) judge(ctx context.Context, validator *validate.Validator) (unheard []finding.Finding, err error) {
	b.Verdicts = nil
	for _, claim := range b.claims(b.run) {
		s, err := validator.Screen(ctx, claim)
		if err != nil {
			return nil, err
		}
		if s.Verdict == finding.Kept && claim.Origin != finding.FromCode {
			ruling := finding.Ruling{Reason: "the second pass did not reach it"}
			if h := b.reviewOf(claim.ID); h != nil {
				ruling = h.Ruling()
			}
			if !ruling.Heard {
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
			tx.Put(&record.Finding{Finding: j.Finding, State: finding.Waiting, Run: b.run.ID, Commit: b.run.Commit, Checkout: checkout, Found: s.Now()})
		}
		return err
	})
}

// revise brings findings up to date with the code. One that a build is working on is the build's to close.
func (s Scout) revise(ctx context.Context, b *runState, checkout string, revisions []revision) error {
	return inBatches(ctx, b, revisions, func(tx *record.Tx, r revision) error {
		f, err := record.Get[record.Finding](ctx, s.DB, r.ID)
		if err != nil {
			return err
		}
		if r.back && f.Closure != nil {
			reopen(f)
			if note := "Open again, since this commit lacks its fix: " + f.Title; !slices.Contains(b.Notes, note) {
				b.Notes = append(b.Notes, note)
			}
		}
		if open, err := withOwner(ctx, s.Env, f); !open {
			return err
		}
		if r.gone {
			b.close(f, r)
		} else {
			f.Finding, f.Commit, f.Checkout = r.Finding, b.run.Commit, checkout
		}
		tx.Put(f)
		return nil
	})
}

func (b *runState) close(f *record.Finding, r revision) {
	if !slices.Contains(b.Closed, f.Title) {
		b.Closed = append(b.Closed, f.Title)
	}
	if f.Closure = r.closure; f.Closure != nil {
		f.Closure.State, f.Closure.Outcome = f.State, f.Outcome
	}
	f.State, f.Outcome = finding.Outdated, "Its evidence was gone at commit "+flow.ShortCommit(b.run.Commit)+", so it closed by itself."
	if r.fixed {
		f.State, f.Outcome = finding.Shipped, "Its fix is merged, as of commit "+flow.ShortCommit(b.run.Commit)+"."
	}
}

// withOwner reports whether a finding is open, and the next move is the owner's.
func withOwner(ctx context.Context, d flow.Env, f *record.Finding) (bool, error) {
	switch {
	case f.State != finding.Accepted:
		return f.State == finding.Waiting || f.State == finding.Noted, nil
	case f.Decision.Route != finding.ToBuild || f.Build == "":
		return f.Decision.Route != finding.ToBuild, nil
	}
	build, err := record.Get[record.Build](ctx, d.DB, f.Build)
	return err == nil && build.State.HandedOver(), err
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
