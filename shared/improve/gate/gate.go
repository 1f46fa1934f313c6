// Package gate decides whether a change to a harness is a real improvement. The change must gain on the tune cases and lose
// little on the held-out ones. Random noise passes that check a third of the time, so the change must also pass a paired
// test on the held-out cases, at a level that allows for all the queries of one held-out set.
package gate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

const (
	// Queries is how many changes one held-out set may judge.
	Queries = 10
	// Level is the p-value that a change must reach, so that noise passes any of a set's queries at most 5% of the time.
	Level = 0.05 / Queries
	// Fewest is the number of held-out cases under which every verdict is inconclusive.
	Fewest = 10
	// Delta is the change, in points out of 100, that is taken not to matter.
	Delta = 5.0

	confidence = 1 - 2*Level // so each end of the interval is as strict as the test
	// variance is that of the difference between two pass/fail runs, with pass rates from 0.2 to 0.8.
	variance = 0.44
)

// Verdict is what the held-out cases show about quality.
type Verdict string

// The verdicts.
const (
	Better       Verdict = "better"
	Equivalent   Verdict = "equivalent"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
)

// Options are the owner's choices. The zero value is the usual gate.
type Options struct {
	// Margin is the loss, in points, that a removal must be shown to stay under. Without it,
	// a change that is not better is admitted only if it is cheaper and stays under Delta.
	Margin float64
	// Plain admits by preserve-and-extend alone, with no test against noise.
	Plain bool `json:",omitempty"`
}

// Report is the gate's decision. Gain, Regression, Change, Interval and Detectable are in points.
type Report struct {
	Admit   bool    `json:"admit"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Gain is the change on the tune cases. Change is that on the held-out ones, and Regression its loss, if any.
	Gain       float64 `json:"gain"`
	Regression float64 `json:"regression"`
	Change     float64 `json:"change"`
	// Interval bounds Change with 99% confidence.
	Interval [2]float64 `json:"interval"`
	P        float64    `json:"p"`
	Exact    bool       `json:"exact"`
	Cheaper  bool       `json:"cheaper"`
	// CostRatio is the candidate's cost over the baseline's on a held-out case, when costs are known.
	CostRatio *stats.Bounds `json:"cost_ratio,omitempty"`
	// Regressed names every case that lost, worst first, so that gains cannot hide breakage.
	Regressed  []string `json:"regressed"`
	Slipped    []string `json:"slipped_habits,omitempty"`
	Tune       int      `json:"tune_cases"`
	Heldout    int      `json:"heldout_cases"`
	Detectable float64  `json:"detectable"`
	// Lacks is about how many more held-out cases would prove a refused change, if they went like these.
	Lacks int `json:"lacks_cases,omitempty"`
	// FalseAdmission is set under the plain rule.
	FalseAdmission *FalseAdmission `json:"false_admission,omitempty"`
}

// Judge compares a candidate with its baseline. The order of the cases makes no difference.
func Judge(cases []Case, o Options) Report {
	tune, heldout := only(score.Tune, cases), only(score.Heldout, cases)
	differences := changes(heldout)
	bounds := stats.Bootstrap(differences, confidence)
	r := Report{
		Gain: points(stats.Mean(changes(tune))), Change: points(bounds.Mean), Regression: max(points(-bounds.Mean), 0),
		Interval: [2]float64{points(bounds.Low), points(bounds.High)}, Regressed: regressed(cases), Slipped: slipped(heldout),
		Tune: len(tune), Heldout: len(heldout), Detectable: Detectable(len(heldout), fewestRepeats(heldout)),
	}
	r.P, r.Exact = stats.SignFlip(differences)
	r.CostRatio, r.Cheaper = Cheaper(heldout)
	// The test is exact and the bootstrap is not, so the test decides whether the interval rules out a loss.
	if r.widen(); r.P > Level || r.Heldout < Fewest {
		r.Interval[0] = min(r.Interval[0], 0)
	} else {
		r.Interval[0] = max(r.Interval[0], 0)
	}
	r.Verdict = r.verdict(differences)
	if o.Plain {
		r.FalseAdmission = falseAdmission(r.Tune*fewestRepeats(tune), r.Heldout*fewestRepeats(heldout))
		r.Admit, r.Reason = r.decidePlainly()
	} else if r.Admit, r.Reason = r.decide(o, differences); !r.Admit {
		r.Lacks = r.lacks(o, differences)
	}
	return r
}

// widen extends the interval to allow for cases unlike any in the set. When all cases change alike, a bootstrap has no
// width, which would claim a certainty that the sample cannot support.
func (r *Report) widen() {
	unseen := points(stats.Unseen(r.Heldout))
	low, high := min(r.Interval[0], r.Change-unseen), max(r.Interval[1], r.Change+unseen)
	r.Interval = [2]float64{points(max(low/100, -1)), points(min(high/100, 1))}
}

func (r Report) verdict(differences []float64) Verdict {
	switch {
	case r.Heldout < Fewest:
		return Inconclusive
	case r.P <= Level && r.Gain > 0:
		return Better
	case r.Interval[0] > -Delta && r.Interval[1] < Delta:
		return Equivalent
	case r.Change < 0 && lost(differences):
		return Worse
	}
	return Inconclusive
}

// lost tests for a loss at the ordinary 5% level. A wrong "worse" admits nothing, so it needs no correction for repeated
// queries.
func lost(differences []float64) bool {
	losses := make([]float64, len(differences))
	for i, d := range differences {
		losses[i] = -d
	}
	p, _ := stats.SignFlip(losses)
	return p <= 1-stats.Usual
}

func (r Report) decide(o Options, differences []float64) (admit bool, reason string) {
	switch {
	case r.Heldout < Fewest:
		return false, fmt.Sprintf("a verdict takes at least %d held-out cases, and there are %d", Fewest, r.Heldout)
	case r.Tune == 0:
		return false, "there are no tune cases, so the change cannot show a gain on them"
	case r.breakage() != "":
		return false, r.breakage()
	case r.Verdict == Better:
		return true, fmt.Sprintf("it gains %.1f points on held-out cases (p = %.2g, needed %g)", r.Change, r.P, Level)
	case r.isRemoval(o):
		return r.decideRemoval(cmp.Or(o.Margin, Delta), differences)
	case r.Gain <= 0:
		return false, "it gains nothing on the tune cases, and is not shown to be cheaper"
	}
	return false, fmt.Sprintf("a held-out change of %+.1f points could be noise (p = %.2g, needed %g)", r.Change, r.P, Level)
}

// breakage says what the change breaks that no rule allows, if anything.
func (r Report) breakage() string {
	switch {
	case r.Regression > Delta:
		return fmt.Sprintf("it loses %.1f points on held-out cases, and at most %g is allowed", r.Regression, Delta)
	case len(r.Slipped) > 0:
		return fmt.Sprintf("the habit %q slips by more than %g points", r.Slipped[0], Delta)
	}
	return ""
}

func (r Report) isRemoval(o Options) bool { return r.Cheaper || (o.Margin > 0 && r.CostRatio == nil) }

func (r Report) decideRemoval(margin float64, differences []float64) (admit bool, reason string) {
	switch {
	case r.Gain <= -margin:
		return false, fmt.Sprintf("it loses %.1f points on the tune cases, and the margin is %g", -r.Gain, margin)
	case r.Interval[0] <= -margin:
		return false, fmt.Sprintf("it could lose up to %.1f points, and the margin is %g; add held-out cases or widen the margin", -r.Interval[0], margin)
	case !clears(differences, margin):
		return false, fmt.Sprintf("the cases differ too much to rule out a loss of %g points; add held-out cases or widen the margin", margin)
	}
	reason = fmt.Sprintf("it loses at most %.1f points on held-out cases, inside the margin of %g", max(-r.Interval[0], 0), margin)
	if r.Cheaper {
		reason += fmt.Sprintf(", at no more than %.0f%% of the cost", math.Ceil(100*r.CostRatio.High))
	}
	return true, reason
}

// clears tests that a change loses less than a margin. On few cases a bootstrap interval alone is too narrow for that.
func clears(differences []float64, margin float64) bool {
	p, _ := stats.SignFlip(shifted(differences, margin))
	return p <= Level
}

func shifted(differences []float64, margin float64) []float64 {
	spare := make([]float64, len(differences))
	for i, d := range differences {
		spare[i] = d + margin/100
	}
	return spare
}

// Cheaper bounds the ratio of a case's cost to its baseline's, and reports whether the upper bound is under 1.
// The ratio is nil unless every case has its costs.
func Cheaper(cases []Case) (ratio *stats.Bounds, cheaper bool) {
	var ratios []float64
	wasFree := false
	for _, c := range cases {
		before, after := stats.Mean(c.BaselineCost), stats.Mean(c.CandidateCost)
		switch {
		case len(c.BaselineCost) == 0:
			return nil, false
		case before > 0:
			ratios = append(ratios, after/before)
		default:
			ratios, wasFree = append(ratios, 1), wasFree || after > 0
		}
	}
	if len(ratios) == 0 {
		return nil, false
	}
	bounds := stats.Bootstrap(ratios, confidence)
	return &bounds, len(cases) >= Fewest && !wasFree && bounds.High < 1-stats.Tiny
}

// Detectable is the gain, in points, that this many held-out cases would show four times in five.
// It takes each run to be a pass or a fail, with pass rates from 0.2 to 0.8. Steadier scores do better.
func Detectable(cases, repeats int) float64 {
	if cases < Fewest || repeats < 1 {
		return 100
	}
	z := math.Sqrt2 * (math.Erfinv(1-2*Level) + math.Erfinv(2*0.8-1))
	return min(math.Ceil(100*z*math.Sqrt(variance/float64(cases*repeats))), 100)
}

// Reach describes the smallest gain and loss that a held-out set of this size can detect.
func Reach(cases, repeats int) string {
	if cases < Fewest {
		return fmt.Sprintf("With under %d held-out cases the gate can admit nothing.", Fewest)
	}
	return fmt.Sprintf("The gate can detect a gain of about %.0f points in pass/fail scores (less in steadier ones), and at best bound a loss under %.1f.",
		Detectable(cases, repeats), 100*stats.Unseen(cases))
}

// points puts a score's change on a scale of 100, without the noise of floating point or a negative zero.
func points(change float64) float64 { return math.Round(change*1e8)/1e6 + 0 }
