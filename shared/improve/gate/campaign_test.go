package gate_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
)

var campaigns = flag.Int("campaigns", 100, "how many campaigns, or changes, each simulation tries")

// suite is a simulated set of pass/fail cases: 30 to tune on, and then the held-out ones.
type suite struct {
	random  *rand.Rand
	rates   []float64
	cases   []gate.Case
	repeats int
}

func newSuite(random *rand.Rand, heldout, repeats int) suite {
	s := suite{random: random, repeats: repeats}
	for i := range 30 + heldout {
		c := gate.Case{Name: fmt.Sprint(i), Split: score.Heldout}
		if i < 30 {
			c.Split = score.Tune
		}
		rate := 0.2 + 0.6*random.Float64()
		c.Baseline = s.run(rate) // once for the whole campaign, as a cached baseline is
		s.rates, s.cases = append(s.rates, rate), append(s.cases, c)
	}
	return s
}

func (s suite) run(rate float64) []float64 {
	scores := make([]float64, s.repeats)
	for i := range scores {
		if s.random.Float64() < rate {
			scores[i] = 1
		}
	}
	return scores
}

// admits puts a change with these true effects to the gate.
func (s suite) admits(onTune, onHeldout float64) bool {
	return gate.Judge(s.change(onTune, onHeldout), gate.Options{}).Admit
}

func (s suite) change(onTune, onHeldout float64) []gate.Case {
	effect := map[score.Split]float64{score.Tune: onTune, score.Heldout: onHeldout}
	for i, c := range s.cases {
		s.cases[i].Candidate = s.run(s.rates[i] + effect[c.Split])
	}
	return s.cases
}

func share(t *testing.T, what string, happens func(*rand.Rand) bool) float64 {
	random, count := rand.New(rand.NewPCG(1, 2)), 0
	for range *campaigns {
		if happens(random) {
			count++
		}
	}
	t.Logf("%s: %d of %d", what, count, *campaigns)
	return float64(count) / float64(*campaigns)
}

// The changes really gain on tune, as an overfitted one does, so that the screen is no help.
func TestNoiseRarelyWinsACampaign(t *testing.T) {
	for _, size := range [][2]int{{30, 1}, {30, 3}, {100, 3}} {
		won := share(t, fmt.Sprintf("campaigns won by noise, %d cases, %d repeats", size[0], size[1]), func(random *rand.Rand) bool {
			s := newSuite(random, size[0], size[1])
			for range gate.Queries {
				if s.admits(0.2, 0) {
					return true
				}
			}
			return false
		})
		if won > 0.05+2*math.Sqrt(0.05*0.95/float64(*campaigns)) {
			t.Errorf("noise won %.1f%% of campaigns at %v", 100*won, size)
		}
	}
}

// Each change halves the cost and holds on tune, and on held-out cases loses just what the margin forbids.
func TestASavingThatLosesTheMarginRarelyWinsACampaign(t *testing.T) {
	won := share(t, "campaigns won by a saving that loses 5 points, 14 cases, 3 repeats", func(random *rand.Rand) bool {
		s := newSuite(random, 14, 3)
		costing(0.5, s.cases)
		for range gate.Queries {
			if s.admits(0, -gate.Delta/100) {
				return true
			}
		}
		return false
	})
	if won > 0.05+2*math.Sqrt(0.05*0.95/float64(*campaigns)) {
		t.Errorf("it won %.1f%% of campaigns", 100*won)
	}
}

func TestTwentyPointsAreAdmitted(t *testing.T) {
	if got := share(t, "+20 admitted", func(r *rand.Rand) bool { return newSuite(r, 100, 3).admits(0.2, 0.2) }); got < 0.95 {
		t.Errorf("only %.1f%% were admitted", 100*got)
	}
}

func TestAGainOnTuneThatLosesHeldOutIsRefused(t *testing.T) {
	if got := share(t, "+10/-8 admitted", func(r *rand.Rand) bool { return newSuite(r, 100, 3).admits(0.1, -0.08) }); got > 0 {
		t.Errorf("%.1f%% were admitted", 100*got)
	}
}

func TestDetectableGainIsDetectedAboutFourTimesInFive(t *testing.T) {
	gain := gate.Detectable(60, 3) / 100
	if got := share(t, "detectable gain admitted", func(r *rand.Rand) bool { return newSuite(r, 60, 3).admits(0.2, gain) }); got < 0.68 || got > 0.92 {
		t.Errorf("a gain of %g was admitted %.1f%% of the time", gain, 100*got)
	}
}

func TestThePlainRuleStatesItsRateOfFalseAdmission(t *testing.T) {
	var stated float64
	got := share(t, "no effect admitted by the plain rule, 30 cases, 3 repeats", func(random *rand.Rand) bool {
		r := gate.Judge(newSuite(random, 30, 3).change(0, 0), gate.Options{Plain: true})
		stated = r.FalseAdmission.Any
		return r.Admit
	})
	if t.Logf("stated: %.3f", stated); math.Abs(got-stated) > 3*math.Sqrt(0.25/float64(*campaigns)) {
		t.Errorf("it states %.2f and admits %.2f", stated, got)
	}
}

func TestStoppingEarlyEndsUselessRunsAndSparesRealGains(t *testing.T) {
	stops := func(cases []gate.Case) bool { return gate.Hopeless(cases[30:60], 60, gate.Options{}) }
	useless := share(t, "no effect, stopped half way", func(r *rand.Rand) bool { return stops(newSuite(r, 60, 3).change(0.2, 0)) })
	missed := share(t, "detectable gain, stopped though it would have been admitted", func(r *rand.Rand) bool {
		cases := newSuite(r, 60, 3).change(0.2, gate.Detectable(60, 3)/100)
		return stops(cases) && gate.Judge(cases, gate.Options{}).Admit
	})
	if useless < 0.4 || missed > 0.01 {
		t.Errorf("it stopped %.2f of useless runs, and lost %.3f of real gains", useless, missed)
	}
}
