package score_test

import (
	"testing"

	"github.com/saturday/saturday/shared/improve/score"
)

func TestSummaryCountsCasesNotRuns(t *testing.T) {
	s := score.Summarise([]score.Run{
		{Case: "a", Quality: 1, Cost: 2, Habits: score.Habits{"checked": false}},
		{Case: "b", Quality: 1, Cost: 4}, {Case: "b", Quality: 0, Cost: 4}, {Case: "b", Quality: 0.5, Cost: 4},
	})
	if s.Cases != 2 || s.Quality.Mean != 0.75 || s.Quality.Low != 0.5 || s.Cost.Mean != 3 || s.Worst != 0.5 || s.Bounded != 0.5 {
		t.Errorf("%+v", s)
	}
}
