package holdout_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/holdout"
	"github.com/saturday/saturday/shared/improve/score"
)

func cases(split score.Split, name string, n int) (all []score.Case) {
	for i := range n {
		all = append(all, score.Case{ID: fmt.Sprint(name, i), Split: split, Text: "text"})
	}
	return all
}

func shared(a, b []score.Case) (n int) {
	for _, c := range a {
		if slices.ContainsFunc(b, func(d score.Case) bool { return c.ID == d.ID }) {
			n++
		}
	}
	return n
}

// spend asks ten queries, each of them twice, and returns the set that answered.
func spend(t *testing.T, book holdout.Usage, name string) (set []score.Case) {
	t.Helper()
	for i := range 2 * gate.Queries {
		hand, err := book.Ask(t.Context(), fmt.Sprint(name, i/2))
		if err != nil || hand.Left != gate.Queries-1-i/2 || (set != nil && !slices.Equal(set, hand.Heldout)) {
			t.Fatalf("query %d: %d left, %v", i/2, hand.Left, err)
		}
		set = hand.Heldout
	}
	return set
}

func TestASetAnswersTenQueriesThenRotatesUntilNothingIsFresh(t *testing.T) {
	book := holdout.Usage{DB: record.Open(store.Memory()), Cases: slices.Concat(cases(score.Tune, "t", 25), cases(score.Heldout, "h", 12))}
	dealt, err := book.Assign(t.Context(), 10)
	if err != nil || len(dealt.Tune) != 10 {
		t.Fatal(dealt, err)
	}
	first := spend(t, book, "a")

	next, err := book.Assign(t.Context(), 22)
	if err != nil || next.Left != gate.Queries || shared(first, next.Tune) != 12 || shared(dealt.Tune, next.Tune) != 10 {
		t.Fatalf("the spent set did not join the tune cases: %+v, %v", next, err)
	}
	if second := spend(t, book, "b"); len(second) != 12 || shared(second, next.Tune) > 0 {
		t.Fatalf("the new set is not fresh: %v", second)
	}

	book.Cases = append(book.Cases[1:], cases(score.Heldout, "edited", 1)...)
	if _, err := book.Ask(t.Context(), "c"); !errors.Is(err, holdout.ErrSpent) {
		t.Fatalf("a 21st query, after a small edit to the suite: %v", err)
	}
	book.Cases = append(book.Cases, cases(score.Heldout, "new", 12)...)
	if third := spend(t, book, "c"); len(third) != 13 {
		t.Errorf("the added cases did not become the set: %v", third)
	}
}

func TestACaseThatWasRunIsNeverHeldOut(t *testing.T) {
	book := holdout.Usage{DB: record.Open(store.Memory()), Cases: cases(score.Tune, "t", 12)}
	if _, err := book.Assign(t.Context(), 12); err != nil {
		t.Fatal(err)
	}
	book.Cases = cases(score.Heldout, "t", 12)
	if hand, err := book.Ask(t.Context(), "a"); err != nil || len(hand.Heldout) > 0 {
		t.Errorf("%v, %v", hand.Heldout, err)
	}
}
