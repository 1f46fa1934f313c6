package stats_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/improve/stats"
)

type vector struct {
	Name, Method               string
	Values                     []float64
	P, Mean, Low, High, Unseen float64
}

func vectors(t *testing.T) []vector {
	file, err := os.Open("testdata/vectors.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	all, err := jsonl.Read(file.Name(), file, func(*vector) error { return nil })
	if err != nil || len(all) == 0 {
		t.Fatalf("%d vectors: %v", len(all), err)
	}
	return all
}

func TestSignFlipAgreesWithSciPy(t *testing.T) {
	for _, v := range vectors(t) {
		p, exact := stats.SignFlip(v.Values)
		noise := math.Sqrt(v.P * (1 - v.P) / 100_000)
		switch {
		case !exact && (v.Method != "sampled" || p < v.P || p > v.P+7*noise):
			t.Errorf("%s: sampled p = %g, want a little over %g", v.Name, p, v.P)
		case exact && v.Method == "sampled" && math.Abs(p-v.P) > 2*noise,
			exact && v.Method != "sampled" && math.Abs(p-v.P) > 1e-12:
			t.Errorf("%s: p = %g, want %g", v.Name, p, v.P)
		}
	}
}

func TestBoundsAgreeWithSciPy(t *testing.T) {
	for _, v := range vectors(t) {
		got := stats.Bootstrap(v.Values, stats.Usual)
		near := 0.06 * (v.High - v.Low) // both sides sample, and one pass/fail case moves a bound by about this
		if math.Abs(got.Mean-v.Mean) > 1e-12 || math.Abs(got.Low-v.Low) > near || math.Abs(got.High-v.High) > near {
			t.Errorf("%s: %+v, want %g from %g to %g", v.Name, got, v.Mean, v.Low, v.High)
		}
		if unseen := stats.Unseen(len(v.Values)); math.Abs(unseen-v.Unseen) > 1e-9 {
			t.Errorf("%s: unseen share %g, want %g", v.Name, unseen, v.Unseen)
		}
	}
}

func TestOrderMakesNoDifference(t *testing.T) {
	for _, v := range vectors(t) {
		backwards := slices.Clone(v.Values)
		slices.Reverse(backwards)
		p, _ := stats.SignFlip(v.Values)
		q, _ := stats.SignFlip(backwards)
		if p != q || stats.Bootstrap(v.Values, stats.Usual) != stats.Bootstrap(backwards, stats.Usual) {
			t.Errorf("%s: the answer depends on the order", v.Name)
		}
	}
}

func TestBoundedScoreWeighsMeasuresAndPunishesSpread(t *testing.T) {
	steady := slices.Repeat([][]stats.Measure{{{Value: 1, Weight: 1}, {Value: 0, Weight: 3}}}, 20)
	if got := stats.BoundedScore(steady); got != 0.25 {
		t.Errorf("steady cases score %g, want 0.25", got)
	}
	spread := slices.Repeat([][]stats.Measure{{{Value: 0.5, Weight: 1}}, {{Value: 0, Weight: 1}}}, 10)
	if got := stats.BoundedScore(spread); got >= 0.2 || got < 0.1 {
		t.Errorf("cases spread round 0.25 score %g, want about 0.15", got)
	}
}
