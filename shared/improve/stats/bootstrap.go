// Package stats has the few statistics that judge a harness. Each takes one value a case, and gives
// the same answer for the same values in any order: resampling sorts first and starts from a fixed seed.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Usual is the confidence of the bounds in a report.
const Usual = 0.95

const resamples = 4000

// Bounds is a mean with its confidence interval.
type Bounds struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Mean is the average of values, or 0 if there are none.
func Mean(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return sum(sorted(values)) / float64(len(values))
}

// Bootstrap bounds the mean of values with a two-sided percentile interval.
func Bootstrap(values []float64, confidence float64) Bounds {
	if len(values) == 0 {
		return Bounds{}
	}
	values = sorted(values)
	n, random := uint64(len(values)), seeded()
	means := make([]float64, resamples)
	for i := range means {
		total := 0.0
		for range n {
			total += values[(random.Uint64()>>32)*n>>32] // a uniform index, without a division
		}
		means[i] = total / float64(n)
	}
	slices.Sort(means)
	tail := int((1 - confidence) / 2 * (resamples - 1))
	return Bounds{Mean: Mean(values), Low: means[tail], High: means[resamples-1-tail]}
}

// Unseen bounds, with 95% confidence, the share of cases that could show something which none of n cases did.
func Unseen(n int) float64 { return 1 - math.Pow(1-Usual, 1/float64(n)) }

// Measure is one part of a case's score.
type Measure struct{ Value, Weight float64 }

// BoundedScore folds each case's measures into a weighted mean, and returns the lower bound of those over cases.
func BoundedScore(cases [][]Measure) float64 {
	var folded []float64
	for _, measures := range cases {
		var total, weight float64
		for _, m := range measures {
			total, weight = total+m.Value*m.Weight, weight+m.Weight
		}
		if weight > 0 {
			folded = append(folded, total/weight)
		}
	}
	return Bootstrap(folded, Usual).Low
}

func seeded() *rand.PCG { return rand.NewPCG(0x5a7, 0xda7) }

func sorted(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Sort(values)
	return values
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
