package eval_test

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/testenv"
)

type unmasked struct{}

func (unmasked) Mask(text string) string { return text }

func scripted(script modeltest.Script) eval.Options {
	return eval.Options{
		Mask: unmasked{}, Approved: func([]string) bool { return true },
		Models: func(context.Context, settings.Stage) (*model.Choice, error) { return &model.Choice{Model: script}, nil },
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func researchCases(t *testing.T) []eval.ResearchCase {
	files, _ := evals.Suite("research")
	return must(eval.ResearchCases(t.Context(), files, "research", scripted(nil)))
}

func TestTheResearchCasesAreManyVariedAndDistinct(t *testing.T) {
	cases, splits, kinds, planted := researchCases(t), map[string]score.Split{}, map[string]bool{}, 0
	heldout, quoted := 0, map[string]string{}
	for _, c := range cases {
		family := strings.TrimSuffix(c.ID, "-clean")
		if other, seen := splits[family]; seen && other != c.Split || (family != c.ID) != (len(c.Find) == 0) || len(c.Leave) == 0 {
			t.Errorf("%s is apart from its twin, or lacks a label", c.ID)
		}
		if splits[family], kinds[c.Topic] = c.Split, true; c.Split == score.Heldout {
			heldout++
		}
		for _, defect := range c.Find {
			at := defect.Evidence[0]
			if other, taken := quoted[at.Quote]; taken {
				t.Errorf("%s and %s have the same defect", c.ID, other)
			}
			planted, quoted[at.Quote], kinds[path.Ext(at.Path)] = planted+1, c.ID, true
		}
	}
	for _, kind := range strings.Fields("correctness security performance tests dependencies .go .py .js .java .rs .rb .c") {
		if !kinds[kind] {
			t.Errorf("no case for %s", kind)
		}
	}
	if planted < 100 || 2*heldout < len(cases) {
		t.Errorf("%d defects; %d of %d cases held out", planted, heldout, len(cases))
	}
}

// reporting reads a file, reports each spot, and confirms all in the second pass.
func reporting(t *testing.T, c eval.ResearchCase, spots []eval.Label) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		for _, label := range slices.Concat(c.Find, c.Leave) {
			if shown := fmt.Sprint(request.Messages); strings.Contains(shown, label.Why) || strings.Contains(shown, c.ID) {
				t.Errorf("%s: a label reached the model", c.ID)
			}
		}
		switch {
		case buildtest.Offers(request, "rule"):
			return buildtest.Rule("confirmed", "Nothing guards it.")
		case len(request.Messages) == 1:
			return buildtest.Turn(modeltest.Call("read", map[string]string{"path": c.Leave[0].Evidence[0].Path}))
		}
		// Two reports in the same words would be dropped as repeats before they were scored.
		faults := [][2]string{
			{"Wrong result", "This line is wrong, so the call fails and users lose data."},
			{"Missing guard", "Nothing validates the input here, which crashes the server under load."},
		}
		var calls []model.Call
		for i, spot := range spots {
			type report struct {
				Title, Body, Severity string
				Evidence              []finding.Evidence
			}
			calls = append(calls, modeltest.Call("report_finding", report{
				faults[min(i, 1)][0], faults[min(i, 1)][1], "high", spot.Evidence[:1],
			}))
		}
		return buildtest.Turn(append(calls, modeltest.Call("finish", map[string]bool{"complete": true}))...)
	}
}

func scouted(t *testing.T, c eval.ResearchCase, script modeltest.Script) ([]score.Run, error) {
	suite := must(eval.NewResearch(t.Context(), []eval.ResearchCase{c}, nil, scripted(script)))
	return suite.Score(t.Context(), nil, suite.Cases(), 1)
}

func TestOnlyAnOracleScoresWellOnResearch(t *testing.T) {
	t.Parallel()
	var silent, noisy []score.Run
	for _, c := range researchCases(t) {
		if run := must(scouted(t, c, reporting(t, c, c.Find)))[0]; run.Quality != 1 || run.Error != "" {
			t.Errorf("%s: the oracle scored %v %s: %v", c.ID, run.Quality, run.Error, run.Trace[max(0, len(run.Trace)-2):])
		}
		silent = append(silent, must(scouted(t, c, reporting(t, c, nil)))...)
		noisy = append(noisy, must(scouted(t, c, reporting(t, c, slices.Concat(c.Leave, c.Find))))...)
	}
	mute, loud := score.Summarise(silent).Quality, score.Summarise(noisy).Quality
	if t.Logf("silent %v, reporting every labelled spot %v", mute, loud); mute.Mean > 0.4 || loud.Mean > 0.5 {
		t.Error("that is too well")
	}
}

func TestABrokenRunIsNeverASilentSuccess(t *testing.T) {
	cases := researchCases(t)
	clean := cases[slices.IndexFunc(cases, func(c eval.ResearchCase) bool { return len(c.Find) == 0 })]
	if run := must(scouted(t, clean, func(model.Request) modeltest.Turn { return modeltest.Turn{Text: "Fine."} }))[0]; run.Quality != 0 || run.Error == "" {
		t.Errorf("a model that read nothing scored %v, with error %q", run.Quality, run.Error)
	}
	_, err := scouted(t, clean, func(model.Request) modeltest.Turn { return modeltest.Turn{Status: 401} })
	if _, outage := errors.AsType[*model.Error](err); !outage {
		t.Errorf("an outage gave %v", err)
	}
}

func TestHiddenTestsTellAFixFromNone(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "python3")
	testenv.Tool(t, "node")
	files, _ := evals.Suite("build")
	cases := must(eval.BuildCases(files, "build"))
	heldout := 0
	for _, c := range cases {
		if c.Split == score.Heldout {
			heldout++
		}
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			if err := c.Check(t.Context(), scripted(nil)); err != nil || len(c.Reference) == 0 {
				t.Errorf("with %d files of reference: %v", len(c.Reference), err)
			}
		})
	}
	if heldout < gate.Fewest {
		t.Errorf("the gate can admit nothing on %d held-out cases", heldout)
	}
	fix := cases[0].Reference[0]
	old := must(cases[0].Code.Text(t.Context(), fix.Path))
	for want, text := range []string{old + "\n", string(fix.Data)} {
		suite := must(eval.NewBuild(t.Context(), cases[:1], nil, scripted(buildtest.Fix(buildtest.Edit{Path: fix.Path, Old: old, New: text}))))
		if run := scoreWith(t, suite)[0]; run.Quality != float64(want) || !run.Habits["checked its work"] {
			t.Errorf("scored %v, want %d; habits %v; %s", run.Quality, want, run.Habits, run.Error)
		}
	}
}

func TestDebatesRankByMeritAndCancelAPositionBias(t *testing.T) {
	files, _ := evals.Suite("briefing")
	prompt := func(text string) []harness.File { return []harness.File{{Path: "prompts/brief.md", Text: text}} }
	// The judge prefers the word "clear", and otherwise whoever comes first.
	suite := must(eval.OpenFS(t.Context(), files, "briefing", scripted(func(request model.Request) modeltest.Turn {
		if !buildtest.Offers(request, "decide") {
			return modeltest.Turn{Text: strings.Fields(request.System)[0]}
		}
		winner := map[bool]string{true: "second", false: "first"}[strings.Contains(request.Messages[0].Text, "<second>\nclear")]
		return buildtest.Turn(modeltest.Call("decide", map[string]string{"winner": winner, "reason": "It reads better."}))
	})))
	if plain, vague := scoreWith(t, suite, prompt("clear")...)[0], scoreWith(t, suite, prompt("vague")...)[0]; plain.Quality != 1 || vague.Quality != 0.5 {
		t.Errorf("got %v and %v", plain, vague)
	}
	elo := must(suite.Scorer().(score.Ranker).Rank(t.Context(), [][]harness.File{nil, prompt("clear"), prompt("vague")}, suite.Cases())).Elo
	if elo[1] < elo[0]+200 || int(elo[0]-elo[2]) != 0 {
		t.Errorf("ratings %v", elo)
	}
}

func TestACaseFromRealCodeIsScoredOnItsOwnSlice(t *testing.T) {
	files := map[string]string{"app/[id]/export.py": "pages = total // 50\n"}
	for i := range 8 {
		files[fmt.Sprintf("lib%d/util.py", i)] = strings.Repeat("unrelated = 1\n", 2000)
	}
	at := []finding.Evidence{{Path: "app/[id]/export.py", Quote: "total // 50"}}
	c := eval.ResearchCase{
		Case: score.Case{ID: "paging"}, Code: snapshot.FromFiles(files), Topic: "correctness", Partial: true,
		Find: []eval.Label{{Why: "The last page is lost.", Evidence: at}},
	}
	var shown strings.Builder
	withDecoy := c
	withDecoy.Leave = c.Find // the script reads a decoy's file first
	script := reporting(t, withDecoy, c.Find)
	runs, err := scouted(t, c, func(request model.Request) modeltest.Turn {
		fmt.Fprint(&shown, request.Messages)
		return script(request)
	})
	if err != nil || runs[0].Quality != 1 || runs[0].Error != "" || strings.Contains(shown.String(), "unrelated = 1") {
		t.Errorf("%d bytes shown: %+v, %v", shown.Len(), runs, err)
	}
}
