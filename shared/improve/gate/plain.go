package gate

import (
	"fmt"
	"math"
)

// FalseAdmission is how often the plain rule admits a change with no effect, on pass/fail cases as many as these.
type FalseAdmission struct {
	Any float64 `json:"any"`
	// Chosen is for a change that was picked for its gain on the tune cases, as a search's leader is.
	Chosen float64 `json:"chosen"`
}

// falseAdmission takes the net number of wins in each split to be normally distributed.
func falseAdmission(tuneRuns, heldoutRuns int) *FalseAdmission {
	atMost := func(wins float64, runs int) float64 {
		return (1 + math.Erf((math.Floor(wins)+0.5)/math.Sqrt(2*variance*float64(runs)))) / 2
	}
	preserved := atMost(Delta*float64(heldoutRuns)/100, heldoutRuns)
	return &FalseAdmission{Any: (1 - atMost(0, tuneRuns)) * preserved, Chosen: preserved}
}

// decidePlainly is preserve-and-extend, after DarwinX (arXiv 2608.07545).
func (r Report) decidePlainly() (admit bool, reason string) {
	switch {
	case r.Heldout == 0:
		reason = "there are no held-out cases"
	case r.Gain <= 0:
		reason = "it gains nothing on the tune cases"
	case r.breakage() != "":
		reason = r.breakage()
	default:
		admit, reason = true, fmt.Sprintf("it gains %.1f points on the tune cases and loses %.1f on held-out ones", r.Gain, r.Regression)
	}
	return admit, fmt.Sprintf("%s. The plain rule admits about %.0f%% of changes with no effect, and %.0f%% of those chosen for a gain on the tune cases",
		reason, 100*r.FalseAdmission.Any, 100*r.FalseAdmission.Chosen)
}
