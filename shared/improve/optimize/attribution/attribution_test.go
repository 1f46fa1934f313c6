package attribution_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/improve/optimize/attribution"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func vote(step int, confidence float64) attribution.Vote {
	return attribution.Vote{Step: step, Confidence: confidence}
}

func TestTally(t *testing.T) {
	for name, c := range map[string]struct {
		votes []attribution.Vote
		step  int
		split bool
	}{
		"two against one":         {[]attribution.Vote{vote(2, 0.7), vote(5, 0.6), vote(2, 0.7)}, 2, false},
		"guesses do not add up":   {[]attribution.Vote{vote(2, 0.29), vote(2, 0.29), vote(5, 0.3)}, 5, false},
		"confidence beats number": {[]attribution.Vote{vote(2, 0.4), vote(2, 0.4), vote(5, 0.9)}, 5, true},
		"a tie goes to the first": {[]attribution.Vote{vote(5, 0.5), vote(2, 0.5)}, 2, true},
		"only guesses":            {[]attribution.Vote{vote(2, 0.1)}, 0, false},
	} {
		if got := attribution.Tally(c.votes); got.Step != c.step || got.Split != c.split {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestViewShortensWithDistance(t *testing.T) {
	var sizes []int
	for step := range strings.SplitSeq(attribution.View(slices.Repeat([]score.Step{{Text: strings.Repeat("#", 2000)}}, 10), 2), "</step>") {
		sizes = append(sizes, -strings.Count(step, "#"))
	}
	if sizes[0] != -2000 || sizes[2] != -2000 || !slices.IsSorted(sizes) || len(slices.Compact(sizes[:10])) != 4 {
		t.Errorf("sizes %v", sizes)
	}
}

func TestAnalystsLookAroundAndMayAbstain(t *testing.T) {
	run := score.Run{Trace: make([]score.Step, 12)}
	run.Trace[0].Text, run.Trace[10].Failed = strings.Repeat("x", 500)+" the cause", true
	script := modeltest.Script(func(request model.Request) modeltest.Turn {
		last := request.Messages[len(request.Messages)-1]
		switch {
		case strings.Contains(request.System, "sceptic"):
			return modeltest.Turn{Status: 500}
		case len(last.Results) > 0 && strings.Contains(last.Results[0].Text, "the cause"):
			return modeltest.Turn{Calls: []model.Call{modeltest.Call("vote", vote(1, 0.9))}}
		}
		return modeltest.Turn{Calls: []model.Call{{Name: "look", Arguments: `{"step": 1}`}}}
	})
	analysts := attribution.Analysts{Model: budget.Model{Choice: model.Choice{Model: script}, Budget: budget.NewShared(0)}}
	if blame, err := analysts.Attribute(t.Context(), run); err != nil || blame.Step != 1 || len(blame.Votes) != 2 {
		t.Errorf("%+v, %v", blame, err)
	}
	analysts.Model.Choice.Model = modeltest.Sequence()
	if blame, err := analysts.Attribute(t.Context(), run); err != nil || blame.Step != 11 {
		t.Errorf("with no analyst left: %+v, %v", blame, err)
	}
}
