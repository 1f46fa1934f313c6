package gate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/saturday/saturday/shared/improve/stats"
)

// Shortfall says in a sentence how many held-out cases a refused change lacks, or returns "".
func (r Report) Shortfall() string {
	if r.Lacks == 0 {
		return ""
	}
	return fmt.Sprintf("If further cases go like these, proving it takes about %d held-out cases, which is %d more.", r.Heldout+r.Lacks, r.Lacks)
}

// lacks is 0 if more cases like these would not get the change admitted.
func (r Report) lacks(o Options, differences []float64) int {
	if r.Tune == 0 || r.breakage() != "" {
		return 0
	}
	needed := math.Inf(1)
	if r.Gain > 0 {
		needed = casesToShow(differences)
	}
	margin := cmp.Or(o.Margin, Delta)
	saves := r.isRemoval(o) || (r.CostRatio != nil && r.CostRatio.High < 1-stats.Tiny)
	if room := min(margin+r.Change, 99); saves && r.Gain > -margin && room > 0 {
		unseen := math.Log(1-stats.Usual) / math.Log(1-room/100) // the inverse of stats.Unseen
		needed = min(needed, max(unseen, casesToShow(shifted(differences, margin))))
	}
	if math.IsInf(needed, 1) {
		return 0
	}
	return max(int(math.Ceil(needed-stats.Tiny)), Fewest, r.Heldout+1) - r.Heldout
}

// casesToShow is about how many differences like these the sign-flip test needs to reach Level.
func casesToShow(differences []float64) float64 {
	var sum, squares, wins float64
	for _, d := range differences {
		if sum, squares = sum+d, squares+d*d; d > stats.Tiny {
			wins++
		}
	}
	n := float64(len(differences))
	if n == 0 {
		return Fewest
	} else if sum < stats.Tiny {
		return math.Inf(1)
	}
	z := math.Sqrt2 * math.Erfinv(1-2*Level)
	fewestWins := math.Ceil(-math.Log2(Level)) // with no loss at all
	return n * max(z*z*squares/(sum*sum), fewestWins/wins)
}
