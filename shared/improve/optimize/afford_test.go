package optimize_test

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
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
