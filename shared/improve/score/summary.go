package score

import (
	"maps"
	"slices"

	"github.com/saturday/saturday/shared/improve/stats"
)

// Summary is how one harness did on some cases. Its bounds are 95% bootstrap intervals over cases.
type Summary struct {
	Cases   int          `json:"cases"`
	Quality stats.Bounds `json:"quality"`
	Cost    stats.Bounds `json:"cost"`
	// Worst is the quality of the worst case, averaged over its repeats.
	Worst float64 `json:"worst"`
	// Bounded is the lower bound of one score that folds in quality, measures and habits.
	Bounded  float64                 `json:"bounded_score"`
	Measures map[string]stats.Bounds `json:"measures,omitempty"` // habits too, as the share of runs that kept them
}

// ByCase groups runs by their case.
func ByCase(runs []Run) map[string][]Run {
	groups := map[string][]Run{}
	for _, r := range runs {
		groups[r.Case] = append(groups[r.Case], r)
	}
	return groups
}

// Summarise averages each case's repeats and bounds the means over cases. In the bounded score
// a case's quality weighs as much as all its measures and habits together.
func Summarise(runs []Run) Summary {
	var quality, cost []float64
	var folded [][]stats.Measure
	measures := map[string][]float64{}
	for _, repeats := range ByCase(runs) {
		q, c, own := Columns(repeats)
		for _, r := range repeats {
			for name, value := range r.Measures {
				own[name] = append(own[name], value)
			}
		}
		quality, cost = append(quality, stats.Mean(q)), append(cost, stats.Mean(c))
		parts := []stats.Measure{{Value: stats.Mean(q), Weight: 1}}
		for _, name := range slices.Sorted(maps.Keys(own)) {
			mean := stats.Mean(own[name])
			measures[name] = append(measures[name], mean)
			parts = append(parts, stats.Measure{Value: mean, Weight: 1 / float64(len(own))})
		}
		folded = append(folded, parts)
	}
	if len(quality) == 0 {
		return Summary{}
	}
	s := Summary{
		Cases: len(quality), Worst: slices.Min(quality), Bounded: stats.BoundedScore(folded),
		Quality: stats.Bootstrap(quality, stats.Usual), Cost: stats.Bootstrap(cost, stats.Usual),
		Measures: map[string]stats.Bounds{},
	}
	for name, values := range measures {
		s.Measures[name] = stats.Bootstrap(values, stats.Usual)
	}
	return s
}

// Columns lists the runs' qualities and costs, and for each habit a 1 where it was kept and a 0 where it was not.
func Columns(runs []Run) (quality, cost []float64, habits map[string][]float64) {
	habits = map[string][]float64{}
	for _, r := range runs {
		quality, cost = append(quality, r.Quality), append(cost, r.Cost)
		for habit, kept := range r.Habits {
			share := 0.0
			if kept {
				share = 1
			}
			habits[habit] = append(habits[habit], share)
		}
	}
	return quality, cost, habits
}
