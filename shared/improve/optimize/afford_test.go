package optimize_test

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
)

func TestACapTooLowForOneRoundIsNotSpent(t *testing.T) {
	r := pruning()
	r.quiz.each, r.Headroom = money.Cent, money.Cent
	r.restart(money.Dollar)
	if _, err := r.Run(t.Context()); !errors.Is(err, budget.ErrExceeded) || r.Budget.Spent() != 4*money.Cent {
		t.Fatalf("spent %s: %v", r.Budget.Spent(), err)
	}
	r.restart(10 * money.Dollar)
	if state := r.finish(t); state.Winner() == nil || state.Incumbent().Tune.Cases != 30 {
		t.Errorf("with a higher cap: %+v", state.Verdict)
	}
}

func TestASearchIsSizedToItsCapAndKeepsThatSize(t *testing.T) {
	r := newRig(byRound{rewrites{{"apples", "apples, plums"}, {"leeks", "leeks too"}, {"Be polite", "Be"}}})
	r.K, r.Rounds, r.Repeats, r.quiz.each, r.Headroom = 1, 3, 3, 20*money.Cent, 2*money.Dollar
	r.restart(25 * money.Dollar)
	q, err := r.Quote(t.Context(), r.quiz.each)
	if want := (optimize.Size{Rounds: 2, Repeats: 1, Tune: 10, Heldout: 32}); err != nil || q.Size != want || !q.Reduced {
		t.Fatalf("%+v: %v", q, err)
	}
	first := r.finish(t)
	if first.Winner() == nil || !first.Reduced || len(first.Tune) != q.Tune || first.Verdict.Heldout != q.Heldout || first.Winner().Test != nil || first.Spent > 25*money.Dollar {
		t.Fatalf("spent %s on %d tune cases: %+v", first.Spent, len(first.Tune), first.Verdict)
	}
	r.restart(500 * money.Dollar)
	if later := r.finish(t); later.ID != first.ID || later.Round != 3 || later.Plan.Repeats != 1 || len(later.Tune) != q.Tune {
		t.Errorf("a higher cap gave %d rounds, with %+v", later.Round, later.Plan)
	}
}

func TestSizingKeepsWhatTheOwnerChoseAndWhatASavingNeeds(t *testing.T) {
	for want, change := range map[optimize.Size]func(*rig){
		{Rounds: 1, Repeats: 1, Tune: 8, Heldout: 25}:  func(*rig) {},
		{Rounds: 1, Repeats: 3, Tune: 8, Heldout: 25}:  func(r *rig) { r.FixedRepeats = true },
		{Rounds: 1, Repeats: 1, Tune: 30, Heldout: 25}: func(r *rig) { r.FixedTune = true },
		{Rounds: 1, Repeats: 1, Tune: 8, Heldout: 59}:  func(r *rig) { r.Goal = optimize.Cost },
	} {
		r := newRig(rewrites{})
		r.Repeats = 3
		change(r)
		r.restart(25 * money.Dollar)
		if q, err := r.Quote(t.Context(), money.Dollar); err != nil || q.Size != want || q.Needs != money.Dollar*money.Amount(q.Runs) {
			t.Errorf("got %+v, want %+v: %v", q, want, err)
		}
	}
}

func TestACapThatStopsTheTestSplitKeepsTheWinner(t *testing.T) {
	r := newRig(rewrites{{"apples", "apples, plums"}})
	r.quiz.before = func(split score.Split) error {
		if split == score.Test {
			return budget.ErrExceeded
		}
		return nil
	}
	if winner := r.finish(t).Winner(); winner == nil || winner.Test != nil {
		t.Fatalf("winner %+v", winner)
	}
	if r.quiz.before = nil; r.finish(t).Winner().Test == nil {
		t.Error("a second run did not score the test split")
	}
}
