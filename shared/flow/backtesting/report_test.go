package backtesting

import (
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/history"
)

func TestBoundsAreWilsonIntervals(t *testing.T) {
	for _, c := range []struct {
		hits, total int
		low, high   float64
	}{{81, 263, 0.255, 0.366}, {0, 20, 0, 0.161}, {1, 29, 0.006, 0.172}} {
		if low, high := wilson(c.hits, c.total); low != c.low || high != c.high {
			t.Errorf("%d of %d: got %v to %v", c.hits, c.total, low, high)
		}
	}
}

func TestABugThatIsUnreadOrHasNoAnswerWidensTheBounds(t *testing.T) {
	for _, result := range []Result{Unread, Unmatched} {
		missed, unknown := recallOf([]*Case{{Result: Found}, {Result: Missed}}), recallOf([]*Case{{Result: Found}, {Result: result}})
		if unknown.Found != 1 || unknown.Low != missed.Low || unknown.High != 1 || missed.High == 1 {
			t.Errorf("with a miss %+v, and with %q %+v", missed, result, unknown)
		}
	}
}

func TestTheUsualCommitSuitsYoungAndIdleBranches(t *testing.T) {
	now := time.Now()
	for want, ages := range map[string][]int{"b": {10, 100, 110, 120, 130}, "c": {1, 2, 3, 4, 5}, "d": {100, 101, 102, 103, 104, 105}} {
		var mainline []history.Commit
		for i, days := range ages {
			mainline = append(mainline, history.Commit{ID: string(rune('a' + i)), At: now.AddDate(0, 0, -days)})
		}
		if got := UsualCommit(mainline, now).ID; got != want {
			t.Errorf("ages %v: got %s, want %s", ages, got, want)
		}
	}
}
