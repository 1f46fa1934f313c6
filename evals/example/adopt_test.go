package example_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

const researchPrompt = "prompts/research.md"

// scorePrompt passes any prompt that is not empty, at a cost of its length and a tenth of a cent if runs are paid for.
func scorePrompt() {
	if os.Getenv("SCORER_IS_DOWN") != "" {
		log.Fatal("down")
	}
	text, err := os.ReadFile(filepath.Join(os.Getenv("SATURDAY_CANDIDATE"), researchPrompt))
	for in := json.NewDecoder(os.Stdin); err == nil && in.More(); {
		run := score.Run{Quality: min(float64(len(text)), 1), Cost: float64(len(text))}
		if os.Getenv("SATURDAY_RUN_CAP") != "0" {
			run.Spent = money.Cent / 10
		}
		if err = in.Decode(&run); err == nil {
			err = json.NewEncoder(os.Stdout).Encode(run)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

// promptSuite varies the research prompt as Saturday ships it.
func promptSuite(t *testing.T, heldout int, more string) string {
	files := []harness.File{
		{Path: "suite.yaml", Text: fmt.Sprintf("kind: command\ncommand: [%q, scorer]\nfiles: [%s]\nrepeats: 1\n%s", self(t), researchPrompt, more)},
		{Path: researchPrompt, Text: flow.Builtin().Prompt("research")},
		{Path: "cases/tune/a.txt", Text: "a"},
	}
	for i := range heldout {
		files = append(files, harness.File{Path: fmt.Sprintf("cases/heldout/%d.txt", i), Text: "b"})
	}
	dir := t.TempDir()
	if err := edit.WriteFiles(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// scoutsPrompt is the system prompt that a scout sends first, from a repository that offers a prompt of its own.
func scoutsPrompt(t *testing.T, name string) string {
	server := modeltest.Serve(t, func(model.Request) modeltest.Turn { return modeltest.Turn{Text: "Nothing."} })
	t.Setenv("SATURDAY_MODEL_URL", server.URL)
	repo := gittest.New(t, map[string]string{name + ".go": "package a\n", researchPrompt: "Mine.", ".saturday/" + researchPrompt: "Mine."})
	run(t, 1, "scout", repo.Dir, "--topic", "correctness", "--model", "compatible/m")
	return server.Requests()[0].System
}

func TestAnAdoptedPromptReachesTheModelUntilItIsUndone(t *testing.T) {
	freshHome(t)
	r, _ := optimize(t, promptSuite(t, 60, ""), "--rounds", "1")
	shipped, winner := strings.TrimSpace(flow.Builtin().Prompt("research")), strings.TrimSpace(read(t, r.Files, researchPrompt))
	run(t, 0, "adopt", r.Search)
	if sent := scoutsPrompt(t, "a"); !strings.Contains(sent, winner) || strings.Contains(sent, shipped) {
		t.Errorf("after adopting, the model was sent:\n%s", sent)
	}
	run(t, 0, "adopt", "--undo")
	if sent := scoutsPrompt(t, "b"); !strings.Contains(sent, shipped) {
		t.Errorf("after undoing, the model was sent:\n%s", sent)
	}
}

func TestANewSearchDoesNotPayForTheIncumbentAgain(t *testing.T) {
	freshHome(t)
	args := []string{promptSuite(t, 10, "run_cap: 0.001\n"), "--rounds", "1", "--margin", "30", "--again"}
	first, _ := optimize(t, args...)
	second, said := optimize(t, args...)
	third, _ := optimize(t, append(args, "--fresh")...)
	if saved := money.Dollars(first.Spent - second.Spent); saved != 11*money.Cent/10 || third.Spent != first.Spent || !strings.Contains(said, "from the cache") {
		t.Errorf("the searches spent %v, %v and %v:\n%s", first.Spent, second.Spent, third.Spent, said)
	}
}

func TestAScorerThatIsDownStopsASearchWhoseIncumbentIsCached(t *testing.T) {
	freshHome(t)
	args := []string{promptSuite(t, 10, ""), "--rounds", "1", "--margin", "30"}
	run(t, 0, "eval", args[0])
	t.Setenv("SCORER_IS_DOWN", "yes")
	if _, said := run(t, 1, append([]string{"optimize"}, args...)...); !strings.Contains(said, "from the cache") || !strings.Contains(said, "down") {
		t.Errorf("it said:\n%s", said)
	}
	t.Setenv("SCORER_IS_DOWN", "")
	optimize(t, args...)
}

func TestASearchCountsAgainstTheMonth(t *testing.T) {
	home := freshHome(t)
	if err := os.WriteFile(filepath.Join(home, "settings.yaml"), []byte("caps:\n  month: 0.01\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, said := run(t, 1, "optimize", promptSuite(t, 10, "run_cap: 0.001\n"), "--rounds", "1")
	if !strings.Contains(said, "--margin 26 or wider") || !strings.Contains(said, "on the held-out cases, which leaves") || !strings.Contains(said, "caps.month") {
		t.Errorf("it said:\n%s", said)
	}
}
