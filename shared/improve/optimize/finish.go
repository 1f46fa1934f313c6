package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
)

// judge takes the leader to the gate, which uses one query of the held-out set.
func (s *session) judge(ctx context.Context) error {
	leader := s.Leader()
	if s.Verdict != nil || leader == s.Incumbent() {
		return nil
	}
	if s.Earlier != nil && s.Earlier.Name == leader.Name {
		s.Verdict = s.Earlier.Verdict
		return nil
	}
	if s.price(2*s.Reserved.Heldout) > s.Budget.Left() {
		return budget.ErrExceeded
	}
	query := strings.Join([]string{s.State.ID, fmt.Sprint(s.Attempt), harness.New(leader.Files...).Hash()}, "/")
	splits, err := s.usage().Ask(ctx, query)
	if err != nil {
		return err
	}
	splits.Heldout = s.affordable(splits.Heldout, s.Reserved.Heldout)
	s.Log(fmt.Sprintf("Testing %s on the held-out cases, which leaves them %d more queries", leader.Name, splits.Left))
	// With the journal, an interrupted query resumes instead of giving the leader a second draw of noisy scores.
	runner := s.runner()
	runner.Journal = s.journal
	heldout, err := runner.Heldout(ctx, s.Incumbent().Files, leader.Files, splits.Heldout, s.Repeats, s.Gate)
	if err != nil {
		return &HiddenCaseError{Split: score.Heldout, Err: err}
	}
	s.Verdict = new(gate.Judge(append(gate.Pair(score.Tune, s.Incumbent().Runs, leader.Runs), heldout...), s.Gate))
	if len(heldout) < len(splits.Heldout) {
		s.Verdict = new(s.Verdict.StoppedEarly(len(splits.Heldout)))
	}
	if s.Earlier != nil && !s.Verdict.Admit {
		s.Log(fmt.Sprintf("The gate refused %s, so %s is still the winner: %s.", leader.Name, s.Earlier.Name, s.Verdict.Reason))
		s.Chosen, s.Verdict = s.Earlier.Name, s.Earlier.Verdict
	}
	return nil
}

// affordable keeps as many cases as a reduced search was sized for.
func (s *session) affordable(cases []score.Case, most int) []score.Case {
	if s.Reduced {
		return cases[:min(len(cases), most)]
	}
	return cases
}

// test scores the incumbent and the frontier once. Nothing is chosen by the result, so a cap that stops it does not
// hold back the gate's verdict.
func (s *session) test(ctx context.Context) error {
	cases := s.affordable(score.Only(score.Test, s.Scorer.Cases()), s.Reserved.Test)
	for _, c := range slices.Concat([]*Candidate{s.Incumbent(), s.Leader()}, s.Frontier()) {
		if c.Test != nil || len(cases) == 0 {
			continue
		}
		runs, err := []score.Run(nil), budget.ErrExceeded
		if s.price(len(cases)) <= s.Budget.Left() {
			runs, err = s.runner().Score(ctx, c.Files, cases, s.Repeats)
		}
		if errors.Is(err, budget.ErrExceeded) {
			s.Log(fmt.Sprintf("Not every finalist is scored on the test split: %v. With more money, the same command scores the rest.", err))
			break
		} else if err != nil {
			return &HiddenCaseError{Split: score.Test, Err: err}
		}
		c.Test = new(score.Summarise(runs))
		if err := s.save(ctx); err != nil {
			return err
		}
	}
	s.Done = true
	return nil
}

// HiddenCaseError is a failure on held-out or test cases. Its text may quote one, so a proposer must not see it.
type HiddenCaseError struct {
	Split score.Split
	Err   error
}

func (e *HiddenCaseError) Error() string {
	return fmt.Sprintf("scoring the %s cases: %v", e.Split, e.Err)
}
func (e *HiddenCaseError) Unwrap() error { return e.Err }
