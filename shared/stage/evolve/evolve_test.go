package evolve_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/evolve"
)

func answers(tool, arguments string) budget.Model {
	script := modeltest.Sequence(modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: arguments}}})
	return budget.Model{Choice: model.Choice{Model: script}, Budget: budget.NewShared(0)}
}

func TestAnUnsureLabelIsNotKept(t *testing.T) {
	read, err := evolve.Label(t.Context(), answers("label", `{"labels": [
		{"n": 1, "went_wrong": "other", "prevention": "skill", "confidence": 0.6},
		{"n": 2, "went_wrong": "other", "prevention": "skill", "confidence": 0.59}]}`), []correction.Correction{{}, {Source: correction.No}})
	if err != nil {
		t.Fatal(err)
	}
	if _, labelled := read[1].Labelled(); labelled || !read[0].Label.Whole() {
		t.Errorf("got %+v", read)
	}
}

func TestSplittingKeepsCausesAndGivesTheLargestTheGroupsNumber(t *testing.T) {
	group, err := evolve.Split(t.Context(), answers("split", `{"causes": [{"name": "few", "corrections": [1]}, {"name": "many", "corrections": [2, 3]}]}`), make([]correction.Correction, 3))
	if err == nil {
		group, err = evolve.Split(t.Context(), answers("split", `{"causes": [{"name": "Few", "corrections": [2, 4]}]}`), append(group, correction.Correction{}))
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{1, 0, 0, 1} {
		if group[i].Cause.Number != want {
			t.Errorf("correction %d has cause %v, want %d", i+1, group[i].Cause, want)
		}
	}
}

func TestTheScreenRefusesBeforeAnySpend(t *testing.T) {
	screen := evolve.Screen{Places: harness.PlacesIn(nil), Incumbent: []harness.File{{Path: "AGENTS.md", Text: "# Rules\n\n" + strings.Repeat("Be brief. ", 40) + "\n"}}}
	for want, e := range map[string]edit.Edit{
		"grows":           {Kind: edit.Bullet, Path: "AGENTS.md", Text: strings.Repeat("More. ", 70)},
		"never rewritten": {Kind: edit.Replace, Path: "AGENTS.md", Old: "# Rules", Text: strings.Repeat("More. ", 100)},
		"changes only":    {Kind: edit.Bullet, Path: ".github/workflows/ci.yml", Text: "x"},
		"a skill is":      {Kind: edit.Skill, Path: "AGENTS.md", Text: "x"},
	} {
		if _, err := screen.Check(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// counting gives half marks for each of two words in the harness.
type counting struct{ score.Scorer }

func (counting) Score(_ context.Context, files []harness.File, cases []score.Case, _ int) (runs []score.Run, _ error) {
	for _, c := range cases {
		text := fmt.Sprint(files)
		runs = append(runs, score.Run{Case: c.ID, Cost: 1, Quality: float64(strings.Count(text, "salt")+strings.Count(text, "pepper")) / 2})
	}
	return runs, nil
}

func cases(prefix string, n int) (all []score.Case) {
	for i := range n {
		all = append(all, score.Case{ID: fmt.Sprint(prefix, i)})
	}
	return all
}

func TestTwoWinnersMergeAndTheSearchStopsAt40Runs(t *testing.T) {
	edits := []edit.Edit{{Kind: edit.Bullet, Path: "AGENTS.md", Text: "salt"}, {Kind: edit.Skill, Path: ".agents/skills/a/SKILL.md", Text: "pepper"}}
	for dev, want := range map[int]int{10: 2, 11: 1} {
		s := evolve.Search{
			Screen: evolve.Screen{Places: harness.PlacesIn(nil)},
			Runner: search.Runner{Scorer: counting{}}, Dev: cases("dev", dev), Heldout: cases("held", 10), Rule: evolve.Rule{Own: []string{"held0"}},
			Repeats: 1, Queries: 1, Query: func(context.Context, int) error { return nil },
		}
		r, err := s.Run(t.Context(), edits)
		if err != nil || len(r.Edits) != want || r.Runs > evolve.MostRuns || !s.Judge(r.Scores).Admit {
			t.Errorf("with %d dev cases: %d edits in %d runs, %v", dev, len(r.Edits), r.Runs, err)
		}
	}
}

func TestTheGatesFurtherConditions(t *testing.T) {
	for name, test := range map[string]struct {
		own, others, cost, habit float64
		admit                    bool
	}{
		"better, own cases too":          {own: .3, others: .3, cost: 1, admit: true},
		"better, but not on its own":     {others: .3, cost: 1},
		"better, but a habit slips":      {own: .3, others: .3, cost: 1, habit: -.1},
		"equivalent, and helps its own":  {own: .3, cost: 1, admit: true},
		"equivalent and cheaper":         {cost: .8, admit: true},
		"equivalent, and nothing more":   {cost: 1},
		"helps its own, loses elsewhere": {own: .3, others: -.08, cost: .5},
	} {
		scores := []gate.Case{{Name: "dev", Split: score.Tune, Baseline: []float64{.5}, Candidate: []float64{.6}}}
		for i, c := range cases("held", 80) {
			change := test.others
			if i == 0 {
				change = test.own
			}
			scores = append(scores, gate.Case{
				Name: c.ID, Split: score.Heldout, Baseline: []float64{.5}, Candidate: []float64{.5 + change},
				BaselineCost: []float64{1}, CandidateCost: []float64{test.cost}, Habits: map[string]float64{"checked its work": test.habit},
			})
		}
		if v := (evolve.Rule{Own: []string{"held0"}}).Judge(scores); v.Admit != test.admit {
			t.Errorf("%s: admit is %t (%s): %s", name, v.Admit, v.Verdict, v.Reason)
		}
	}
}

func TestACheaperEditThatGainsOnTooFewCasesIsToldInFigures(t *testing.T) {
	scores := []gate.Case{{Name: "dev", Split: score.Tune, Baseline: []float64{0}, Candidate: []float64{1}}}
	for i, c := range cases("held", 12) {
		scores = append(scores, gate.Case{
			Name: c.ID, Split: score.Heldout, Baseline: []float64{float64(i % 2)}, Candidate: []float64{1}, BaselineCost: []float64{2}, CandidateCost: []float64{1},
		})
	}
	if v := (evolve.Rule{Own: []string{"held0"}}).Judge(scores); v.Admit || !strings.Contains(v.Reason, "12 held-out cases, with a change of +50.0 points") {
		t.Errorf("admit is %t: %s", v.Admit, v.Reason)
	}
}

func TestAnEditGoesToTheInstructionsThatTheRepositoryHas(t *testing.T) {
	for has, want := range map[string]string{"CLAUDE.md": "CLAUDE.md", "AGENTS.md": "AGENTS.md", "AGENTS.md CLAUDE.md": "AGENTS.md", "": "AGENTS.md"} {
		var files []harness.File
		for name := range strings.FieldsSeq(has) {
			files = append(files, harness.File{Path: name, Text: "# Rules\n"})
		}
		proposer := answers("propose", `{"edits": [{"kind": "bullet", "path": "AGENTS.md", "text": "a", "why": ""},
			{"kind": "bullet", "path": "AGENTS.md", "text": "b", "why": ""}, {"kind": "bullet", "path": "AGENTS.md", "text": "c", "why": ""}]}`)
		p, err := evolve.Propose(t.Context(), proposer, unmasked{}, evolve.Screen{Incumbent: files, Places: harness.PlacesIn(files)}, evolve.PatternBrief{})
		if err != nil || len(p.Edits) != 3 || p.Edits[0].Path != want {
			t.Errorf("with %q: %+v, %v", has, p, err)
		}
	}
}

func TestAStoppedHeldOutRunIsNeverAdmitted(t *testing.T) {
	scores := []gate.Case{{Name: "dev", Split: score.Tune, Baseline: []float64{0}, Candidate: []float64{1}}}
	for _, c := range cases("held", 12) {
		scores = append(scores, gate.Case{Name: c.ID, Split: score.Heldout, Baseline: []float64{0}, Candidate: []float64{1}})
	}
	rule := evolve.Rule{Own: []string{"held0"}}
	if !rule.Decide(evolve.Result{Scores: scores}).Admit || rule.Decide(evolve.Result{Scores: scores, StoppedShortOf: 24}).Admit {
		t.Error("only the whole run should pass")
	}
}

type unmasked struct{ redact.Masker }

func (unmasked) Mask(text string) string { return text }
