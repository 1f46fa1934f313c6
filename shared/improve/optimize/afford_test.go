package optimize_test

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
)

func TestACapTooLowForOneRoundIsNotSpent(t *testing.T) {
	r := pruning()
	r.quiz.each, r.Headroom = money.Cent, money.Cent
	r.restart(money.Dollar)
	if _, err := r.Run(t.Context()); !errors.Is(err, score.ErrBudget) || r.Purse.Spent() != 4*money.Cent {
		t.Fatalf("spent %s: %v", r.Purse.Spent(), err)
	}
	r.restart(10 * money.Dollar)
	if state := r.finish(t); state.Winner() == nil || state.Incumbent().Tune.Cases != 30 {
		t.Errorf("with a higher cap: %+v", state.Verdict)
	}
}
