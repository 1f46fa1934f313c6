package stats

import (
	"math"
	"slices"
)

// Tiny is the size under which a difference between scores is only rounding.
const Tiny = 1e-9

const (
	finestGrid = 1000    // scores with three decimals, or the means of several repeats
	mostCells  = 5e7     // bounds the work of counting on a grid
	mostListed = 20      // differences whose every choice of signs can be listed
	flips      = 100_000 // random choices of signs, when neither exact way fits
)

// SignFlip is the one-sided p-value of a paired test: were each difference as likely to have the other sign,
// how often would their sum be at least this large? It is exact for differences on a grid, as from pass/fail
// scores, and for up to 20 of any kind. Otherwise it is sampled, and rounded up by the sampling error.
func SignFlip(differences []float64) (p float64, exact bool) {
	// The sum is at least as large exactly when the sizes given a minus add up to no more than the losses seen.
	var sizes []float64
	losses := 0.0
	for _, d := range sorted(differences) {
		if math.Abs(d) > Tiny {
			sizes = append(sizes, math.Abs(d))
			losses += max(-d, 0)
		}
	}
	if grid := gridOf(sizes); grid > 0 && losses*grid*float64(len(sizes)) <= mostCells {
		return countOnGrid(sizes, losses, grid), true
	}
	if len(sizes) <= mostListed {
		return list(sizes, losses+Tiny), true
	}
	return sample(sizes, losses+Tiny), false
}

// gridOf finds the least whole number that makes every size whole, or 0.
func gridOf(sizes []float64) float64 {
	for grid := 1.0; grid <= finestGrid; grid++ {
		if !slices.ContainsFunc(sizes, func(s float64) bool { return math.Abs(s*grid-math.Round(s*grid)) > Tiny }) {
			return grid
		}
	}
	return 0
}

func countOnGrid(sizes []float64, losses, grid float64) float64 {
	chance := make([]float64, int(math.Round(losses*grid))+1) // of each total so far
	chance[0] = 1
	for _, size := range sizes {
		step := int(math.Round(size * grid))
		for total := len(chance) - 1; total >= 0; total-- {
			if total >= step {
				chance[total] += chance[total-step]
			}
			chance[total] /= 2
		}
	}
	return min(sum(chance), 1)
}

func list(sizes []float64, room float64) float64 {
	switch {
	case room < 0:
		return 0
	case len(sizes) == 0:
		return 1
	}
	return (list(sizes[1:], room) + list(sizes[1:], room-sizes[0])) / 2
}

func sample(sizes []float64, room float64) float64 {
	random, hits := seeded(), 1.0 // the signs that were seen are one of the choices
	for range flips - 1 {
		total := 0.0
		for chunk := range slices.Chunk(sizes, 64) {
			signs := random.Uint64()
			for i, size := range chunk {
				total += size * float64(signs>>i&1)
			}
		}
		if total <= room {
			hits++
		}
	}
	p := hits / flips
	return min(p+3*math.Sqrt(p*(1-p)/flips), 1)
}
