package commands_test

import (
	"os"
	"testing"

	"github.com/saturday/saturday/shared/backend/blob/dir"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

// won stores on the laptop a search whose winner adds a line to the research prompt.
func won(t *testing.T, id, before, line string) {
	scored := func(text string, quality float64) *optimize.Candidate {
		return &optimize.Candidate{
			Name: text, Tune: &score.Summary{Quality: stats.Bounds{Mean: quality}},
			Files: []harness.File{{Path: "prompts/research.md", Text: flow.Builtin().Prompt("research") + text}},
		}
	}
	state := optimize.State{ID: id, Candidates: []*optimize.Candidate{scored(before, 0), scored(before+line, 1)}, Verdict: &gate.Report{Admit: true}}
	must(t, record.Save(t.Context(), dir.New(os.Getenv("SATURDAY_HOME")), optimize.Key(id, "state.json"), state))
}

func (d *deployed) adopt(t *testing.T) {
	won(t, "first", "", "One.")
	won(t, "second", "One.", "Two.")
	d.run(t, 0, "adopt first --local", "search first")
	d.run(t, 0, "adopt", "the stack team", "Nothing is adopted")
	d.run(t, 1, "adopt second", "not the version that the search measured", "--local")
	d.run(t, 0, "adopt first", "search first")
	d.run(t, 0, "adopt second", "the stack team", "search second")
	d.run(t, 0, "adopt --local", "search second")
	d.run(t, 0, "adopt --undo")
	d.run(t, 0, "adopt --undo", "Nothing is adopted")
	d.run(t, 0, "adopt --local", "Nothing is adopted")
}
