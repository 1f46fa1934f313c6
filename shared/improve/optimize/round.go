package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize/attribution"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/safety/escape"
)

// mostAllowance is the most that one proposal, or the analysis of one failure, may cost.
const mostAllowance = 3 * money.Dollar

const stoppedAtCap = "the rest of the budget was kept for the gate and the test split"

func (s *session) rounds(ctx context.Context) error {
	for s.Stopped == "" {
		if err := s.Allow(ctx); err != nil {
			return err
		}
		err := s.round(ctx)
		switch {
		case errors.Is(err, budget.ErrExceeded) && len(s.Candidates) == 1 && !slices.ContainsFunc(s.Open, scored):
			return err // report the cap, so that "nothing tried" is not mistaken for "nothing found"
		case errors.Is(err, budget.ErrExceeded):
			s.closeRound()
			s.Stopped = stoppedAtCap
		case errors.Is(err, ErrNoIdea):
			s.Open, s.Stopped = nil, ErrNoIdea.Error()
		case err != nil:
			return err
		case s.Round >= s.Rounds:
			s.Stopped = "it ran all its rounds"
		}
		if err := s.save(ctx); err != nil {
			return err
		}
	}
	if s.Verdict != nil || s.Done {
		return nil
	}
	if err := s.rank(ctx); !errors.Is(err, budget.ErrExceeded) {
		return err
	}
	return nil // the leader is then chosen by its score against the incumbent
}

func scored(c *Candidate) bool { return c != nil && c.Tune != nil }

// spareBudget is what will be left after this round's scoring, the gate and the test split.
func (s *session) spareBudget() money.Amount {
	cases := 2*s.Reserved.Heldout + (len(s.Finalists())+1)*s.Reserved.Test + s.K*len(s.Tune)
	for _, c := range s.Open {
		if scored(c) {
			cases -= len(s.Tune)
		}
	}
	return s.Budget.Left() - s.price(cases) - s.Headroom
}

func (s *session) round(ctx context.Context) error {
	if s.spareBudget() < 0 {
		return budget.ErrExceeded
	}
	if err := s.rank(ctx); err != nil {
		return err
	}
	if err := s.attribute(ctx, s.Leader()); err != nil {
		return err
	}
	if s.Open == nil {
		s.Open = make([]*Candidate, s.K)
	}
	brief := s.brief()
	// Collect every proposal before scoring any, so that which of two duplicates is scored does not depend on timing.
	proposed := make([]error, s.K)
	var wg sync.WaitGroup
	for slot := range proposed {
		wg.Go(func() { proposed[slot] = s.propose(ctx, brief, slot) })
	}
	wg.Wait()
	if err := s.proposalFailure(ctx, proposed); err != nil {
		return err
	}
	s.screen(brief, proposed)
	if err := s.scoreOpen(ctx); err != nil {
		return err
	}
	s.closeRound()
	return nil
}

// update changes the state and saves it. It is safe to call from a round's goroutines.
func (s *session) update(ctx context.Context, change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	return s.save(ctx)
}

func (s *session) slotName(slot int) string { return fmt.Sprintf("%d.%d", s.Round+1, slot+1) }

func (s *session) propose(ctx context.Context, b Brief, slot int) error {
	if s.Open[slot] != nil {
		return nil
	}
	b.Slot = slot + 1
	p, err := s.Proposer.Propose(ctx, b)
	if err != nil {
		return err
	}
	return s.update(ctx, func() {
		s.Open[slot] = &Candidate{Name: s.slotName(slot), Parent: b.Parent.Name, Note: p.Note, Files: harness.New(p.Files...).Files()}
	})
}

// proposalFailure returns nil if any slot has a proposal. If every proposer failed, that is an error, not an empty
// result.
func (s *session) proposalFailure(ctx context.Context, errs []error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(errors.Join(errs...), ErrWaiting):
		return ErrWaiting
	case slices.ContainsFunc(s.Open, func(c *Candidate) bool { return c != nil }):
		return nil
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return !errors.Is(err, ErrNoIdea) }); i >= 0 {
		return fmt.Errorf("no proposal in round %d: %w", s.Round+1, errs[i])
	}
	return ErrNoIdea
}

// screen marks as refused the proposals that failed, break a rule or duplicate an earlier one.
func (s *session) screen(b Brief, errs []error) {
	for slot, c := range s.Open {
		if c == nil && !errors.Is(errs[slot], ErrNoIdea) {
			s.Open[slot] = &Candidate{Name: s.slotName(slot), Parent: b.Parent.Name, Refused: "the proposer failed: " + errs[slot].Error()}
		}
		if c == nil || c.Refused != "" {
			continue
		}
		earlier := slices.Concat(s.Candidates, s.Open[:slot])
		if err := b.Check(c.Files); err != nil {
			c.Refused = err.Error()
		} else if i := slices.IndexFunc(earlier, func(e *Candidate) bool { return e != nil && slices.Equal(e.Files, c.Files) }); i >= 0 {
			c.Refused = "it is the same as " + earlier[i].Name
		}
	}
}

// scoreOpen scores the round's candidates that passed the screen and have no score yet.
func (s *session) scoreOpen(ctx context.Context) error {
	pending := slices.DeleteFunc(slices.Clone(s.Open), func(c *Candidate) bool { return c == nil || c.Refused != "" || c.Tune != nil })
	var files [][]harness.File
	for _, c := range pending {
		files = append(files, c.Files)
	}
	bar := search.Bar{Cases: s.Tune, Repeats: s.Repeats, Runs: s.Leader().Runs, Margin: s.Gate.Margin / 2}
	return s.runner().Round(ctx, files, bar, func(i int, runs []score.Run, err error) error {
		if stop := s.stopsSearch(ctx, err); stop != nil {
			return stop
		}
		return s.update(ctx, func() {
			switch s.noteMovement(runs); {
			case err != nil:
				pending[i].Refused = "the scorer failed on it: " + err.Error()
			case bar.Dropped(runs):
				pending[i].Refused = fmt.Sprintf("it was losing to its parent after %d of %d cases, and was dropped", len(runs)/s.Repeats, len(s.Tune))
			default:
				pending[i].setRuns(runs, s.Goal)
			}
		})
	})
}

func (s *session) closeRound() {
	before := len(s.Candidates)
	for _, c := range s.Open {
		if c != nil && (c.Tune != nil || c.Refused != "") {
			s.Candidates = append(s.Candidates, c)
			s.Log(strings.TrimSpace(c.Name + ": " + c.Outcome() + ". " + escape.Cut(escape.Line(c.Note), 60)))
		}
	}
	if s.Open = nil; len(s.Candidates) > before {
		s.Round++
	}
}

// attribute has the analysts find the failing step in each of a candidate's failures, unless they already have.
func (s *session) attribute(ctx context.Context, c *Candidate) (err error) {
	if s.Analyst == nil || c.Attributed {
		return nil
	}
	for i, f := range c.Failures {
		if f.Run.Quality == 1 {
			continue
		}
		analysts := attribution.Analysts{Model: *s.Analyst, Allowance: s.allowance()}
		if c.Failures[i].Blame, err = analysts.Attribute(ctx, f.Run); err != nil {
			return err
		}
	}
	c.Attributed = true
	return s.save(ctx)
}

func (s *session) allowance() money.Amount {
	return min(max(s.spareBudget(), 0)/money.Amount(s.K), mostAllowance)
}

func (s *session) brief() Brief {
	b := Brief{
		Search: fmt.Sprintf("%s-%d", s.State.ID, s.Attempt), Round: s.Round + 1, Goal: s.Goal, Floor: s.QualityFloor, Task: s.Task, Folders: s.Folders,
		Parent: s.Leader(), Incumbent: s.Incumbent(), Growth: cmp.Or(s.Growth, edit.UsualGrowth), Cases: s.Tune, Allowance: s.allowance(),
		Check: edit.Screen{Incumbent: s.Incumbent().Files, Cases: s.Scorer.Cases(), Growth: s.Growth, Folders: s.Folders}.Check,
	}
	for _, c := range s.Candidates[1:] {
		shown := *c
		if shown.Refused == edit.ErrLeak.Error() {
			shown.Files, shown.Note = nil, "" // hide the copied words from the next proposer
		}
		b.Tried = append(b.Tried, Attempt{Candidate: &shown, From: s.Named(c.Parent).Files, Held: s.KeepsQuality(c)})
	}
	b.Rival, b.Debates = s.runnerUp(b.Parent)
	return b
}
