package gate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
)

// moved makes n cases whose score goes from one value to another.
func moved(split score.Split, n int, from, to float64) []gate.Case {
	cases := make([]gate.Case, n)
	for i := range cases {
		name := fmt.Sprintf("%s %g to %g #%d", split, from, to, i)
		cases[i] = gate.Case{Name: name, Split: split, Baseline: []float64{from}, Candidate: []float64{to}}
	}
	return cases
}

func tune(from, to float64) []gate.Case        { return moved(score.Tune, 20, from, to) }
func held(n int, from, to float64) []gate.Case { return moved(score.Heldout, n, from, to) }

func costing(ratio float64, cases []gate.Case) []gate.Case {
	for i := range cases {
		cases[i].BaselineCost, cases[i].CandidateCost = []float64{10}, []float64{10 * ratio}
	}
	return cases
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		tune, heldout []gate.Case
		margin        float64
		verdict       gate.Verdict
		admit         bool
	}{
		"a clear gain":                    {tune(0.5, 0.7), held(12, 0.5, 0.7), 0, gate.Better, true},
		"a saving on few, uneven cases":   {tune(0.5, 0.5), append(held(6, 0.5, 1), held(4, 0.5, 0.44)...), 5, gate.Inconclusive, false},
		"eight wins reach the level":      {tune(0, 1), append(held(8, 0, 1), held(22, 1, 1)...), 0, gate.Better, true},
		"seven do not":                    {tune(0, 1), append(held(7, 0, 1), held(23, 1, 1)...), 0, gate.Inconclusive, false},
		"nine cases never decide":         {tune(0, 1), held(9, 0, 1), 0, gate.Inconclusive, false},
		"no held-out cases":               {tune(0, 1), nil, 0, gate.Inconclusive, false},
		"no tune cases":                   {nil, held(30, 0, 1), 0, gate.Inconclusive, false},
		"no gain on tune":                 {tune(0.5, 0.5), held(30, 0, 1), 0, gate.Inconclusive, false},
		"ten up on tune, eight down":      {tune(0.5, 0.6), held(30, 0.5, 0.42), 0, gate.Worse, false},
		"58 alike prove nothing":          {tune(1, 1), held(58, 1, 1), 0, gate.Inconclusive, false},
		"59 alike are equivalent":         {tune(1, 1), held(59, 1, 1), 0, gate.Equivalent, false},
		"one tiny change proves no more":  {tune(1, 1), append(held(19, 1, 1), held(1, 0.5, 0.501)...), 0, gate.Inconclusive, false},
		"equivalent and cheaper":          {tune(1, 1), costing(0.5, held(59, 1, 1)), 0, gate.Equivalent, true},
		"equivalent at the same cost":     {tune(1, 1), costing(1, held(59, 1, 1)), 0, gate.Equivalent, false},
		"cheaper on too few cases":        {tune(1, 1), costing(0.5, held(30, 1, 1)), 0, gate.Inconclusive, false},
		"cheaper but broken on tune":      {tune(1, 0.8), costing(0.5, held(59, 1, 1)), 0, gate.Equivalent, false},
		"a removal inside its margin":     {tune(1, 1), held(30, 1, 1), 10, gate.Inconclusive, true},
		"a removal that costs more":       {tune(1, 1), costing(2, held(30, 1, 1)), 10, gate.Inconclusive, false},
		"no margin gets round the screen": {tune(1, 1), held(99, 1, 0.92), 50, gate.Worse, false},
	} {
		r := gate.Judge(slices.Concat(c.tune, c.heldout), gate.Options{Margin: c.margin})
		if r.Verdict != c.verdict || r.Admit != c.admit {
			t.Errorf("%s: %s, admit %t (%s); want %s, %t", name, r.Verdict, r.Admit, r.Reason, c.verdict, c.admit)
		}
		if data, err := json.Marshal(r); err != nil || strings.Contains(string(data), ":-0,") {
			t.Errorf("%s: as JSON: %s, %v", name, data, err)
		}
	}
}

func TestRepeatsAreNotCases(t *testing.T) {
	cases := slices.Concat(tune(0, 1), held(5, 0, 1), held(10, 1, 1))
	for i, c := range cases {
		cases[i].Baseline, cases[i].Candidate = slices.Repeat(c.Baseline, 100), slices.Repeat(c.Candidate, 100)
	}
	if r := gate.Judge(cases, gate.Options{}); r.Admit || r.P != 1.0/32 {
		t.Errorf("five cases repeated a hundred times: %+v", r)
	}
}

func TestGainsDoNotHideBreakageInAnyOrder(t *testing.T) {
	cases := slices.Concat(tune(0.5, 0.6), held(1, 0.5, 0.4), held(40, 0.3, 0.7), held(1, 1, 0))
	r := gate.Judge(cases, gate.Options{})
	if want := []string{"heldout 1 to 0 #0", "heldout 0.5 to 0.4 #0"}; !r.Admit || r.Gain != 10 || !slices.Equal(r.Regressed, want) {
		t.Errorf("%+v", r)
	}
	slices.Reverse(cases)
	if again := gate.Judge(cases, gate.Options{}); !reflect.DeepEqual(r, again) {
		t.Errorf("backwards: %+v", again)
	}
}

func TestASlippingHabitRefusesAGain(t *testing.T) {
	var before, after []score.Run
	for i := range 30 {
		before = append(before, score.Run{Case: fmt.Sprint(i), Habits: score.Habits{"checked": true}})
		after = append(after, score.Run{Case: fmt.Sprint(i), Quality: 1, Habits: score.Habits{"checked": i > 1}})
	}
	r := gate.Judge(append(tune(0, 1), gate.Pair(score.Heldout, before, after)...), gate.Options{})
	if r.Admit || r.Verdict != gate.Better || !strings.Contains(r.Reason, "checked") {
		t.Errorf("%+v", r)
	}
}

func TestReadNamesTheBadLine(t *testing.T) {
	const good = "\ufeff" + `{"case": 1, "split": " Tune", "baseline": [0], "candidate": [1]}` + "\r\n\r\n"
	for bad, want := range map[string]string{
		`{"case": "b", "split": "tune", "baseline": [0], "candidate": [80]}`:                      "from 0 to 1",
		`{"case": "b", "split": "tune", "baseline": [-0.1], "candidate": [1]}`:                    "from 0 to 1",
		`{"case": "b", "split": "tune", "baseline": [null], "candidate": [1]}`:                    "null",
		`{"case": "b", "split": "tune", "baseline": [], "candidate": [1]}`:                        "needs a list",
		`{"case": "b", "split": "test", "baseline": [0], "candidate": [1]}`:                       `not "test"`,
		`{"case": "1", "split": "heldout", "baseline": [0], "candidate": [1]}`:                    "earlier line",
		`{"split": "tune", "baseline": [0], "candidate": [1]}`:                                    `no "case"`,
		`{"case": "b", "split": "tune", "baseline": [0], "candidate": [1], "baseline_cost": [1]}`: "candidate_cost",
	} {
		_, err := gate.Read("f", strings.NewReader(good+bad))
		if e, ok := errors.AsType[*config.Error](err); !ok || e.Line != 3 || !strings.Contains(e.Message, want) {
			t.Errorf("%s: %v, want line 3 and %q", bad, err, want)
		}
	}
	if _, err := gate.Read("f", strings.NewReader("\n")); err == nil {
		t.Error("an empty file was read")
	}
}

func TestAHabitThatSlipsIsSeenThroughAFile(t *testing.T) {
	cases := slices.Concat(tune(0, 1), held(12, 0, 1))
	for change, admit := range map[float64]bool{0: true, -0.5: false} {
		for i := range cases {
			cases[i].Habits = map[string]float64{"checked its work": change}
		}
		var file strings.Builder
		writeErr := gate.Write(&file, cases)
		read, err := gate.Read("scores", strings.NewReader(file.String()))
		if err = errors.Join(writeErr, err); err != nil || !reflect.DeepEqual(read, cases) || gate.Judge(read, gate.Options{}).Admit != admit {
			t.Errorf("a change of %g: %v\n%s", change, err, &file)
		}
	}
}

func TestTheIntervalAgreesWithTheTest(t *testing.T) {
	for wins := range 12 {
		for _, ties := range []int{0, 23} {
			r := gate.Judge(slices.Concat(tune(0, 1), held(wins, 0, 1), held(ties, 1, 1)), gate.Options{})
			if r.Admit != (r.Interval[0] > 0) {
				t.Errorf("%d wins and %d ties: %q beside %v", wins, ties, r.Reason, r.Interval)
			}
		}
	}
}

func TestARefusalSaysHowManyCasesItLacks(t *testing.T) {
	for name, c := range map[string]struct {
		heldout []gate.Case
		lacks   int
	}{
		"seven wins in 28":    {append(held(7, 0, 1), held(21, 1, 1)...), 4},
		"four wins in four":   {held(4, 0, 1), 6},
		"cheaper on 30 alike": {costing(0.5, held(30, 1, 1)), 29},
		"no change":           {held(30, 1, 1), 0},
		"a loss":              {held(30, 1, 0), 0},
		"admitted":            {held(30, 0, 1), 0},
	} {
		if r := gate.Judge(append(tune(0, 1), c.heldout...), gate.Options{}); r.Lacks != c.lacks {
			t.Errorf("%s lacks %d cases, want %d", name, r.Lacks, c.lacks)
		}
	}
}

func TestAGainThatIsTheSameInEveryCaseStillHasBounds(t *testing.T) {
	cases := []gate.Case{{Split: score.Tune, Baseline: []float64{0}, Candidate: []float64{1}}}
	for range 12 {
		cases = append(cases, gate.Case{Split: score.Heldout, Baseline: []float64{0.5}, Candidate: []float64{1}})
	}
	if r := gate.Judge(cases, gate.Options{}); !r.Admit || r.Interval[0] <= 0 || r.Interval[0] > 30 || r.Interval[1] < 70 {
		t.Errorf("%+v", r)
	}
}
