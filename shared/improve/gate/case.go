package gate

import (
	"cmp"
	"slices"

	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

// Case is how both harnesses did on one case, a score from 0 to 1 for each repeat. Costs are optional.
type Case struct {
	Name                        string
	Split                       score.Split
	Baseline, Candidate         []float64
	BaselineCost, CandidateCost []float64
	// Habits is the change in the share of runs that kept each working habit.
	Habits map[string]float64
}

// Pair matches up two harnesses' runs on the cases of one split. A case that either lacks is left out.
func Pair(split score.Split, baseline, candidate []score.Run) []Case {
	var cases []Case
	after := score.ByCase(candidate)
	for name, before := range score.ByCase(baseline) {
		if len(after[name]) == 0 {
			continue
		}
		c := Case{Name: name, Split: split, Habits: map[string]float64{}}
		var was, is map[string][]float64
		c.Baseline, c.BaselineCost, was = score.Columns(before)
		c.Candidate, c.CandidateCost, is = score.Columns(after[name])
		for habit, kept := range is {
			c.Habits[habit] = stats.Mean(kept) - 1 // a habit that never came up was never broken
			if len(was[habit]) > 0 {
				c.Habits[habit] = stats.Mean(kept) - stats.Mean(was[habit])
			}
		}
		cases = append(cases, c)
	}
	slices.SortFunc(cases, func(a, b Case) int { return cmp.Compare(a.Name, b.Name) })
	return cases
}

// change averages the repeats first: they are not independent evidence about other cases.
func (c Case) change() float64 { return stats.Mean(c.Candidate) - stats.Mean(c.Baseline) }

func only(split score.Split, cases []Case) []Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.Split != split })
}

func changes(cases []Case) []float64 {
	values := make([]float64, len(cases))
	for i, c := range cases {
		values[i] = c.change()
	}
	return values
}

func regressed(cases []Case) []string {
	losers := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.change() > -stats.Tiny })
	slices.SortFunc(losers, func(a, b Case) int {
		return cmp.Or(cmp.Compare(points(a.change()), points(b.change())), cmp.Compare(a.Name, b.Name))
	})
	names := make([]string, len(losers))
	for i, c := range losers {
		names[i] = c.Name
	}
	return names
}

func slipped(cases []Case) (habits []string) {
	all := map[string][]float64{}
	for _, c := range cases {
		for habit, change := range c.Habits {
			all[habit] = append(all[habit], change)
		}
	}
	for habit, changes := range all {
		if points(stats.Mean(changes)) < -Delta {
			habits = append(habits, habit)
		}
	}
	slices.Sort(habits)
	return habits
}

func fewestRepeats(cases []Case) int {
	fewest := 0
	for _, c := range cases {
		if n := min(len(c.Baseline), len(c.Candidate)); fewest == 0 || n < fewest {
			fewest = n
		}
	}
	return fewest
}
