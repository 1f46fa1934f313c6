package example_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

type plan struct {
	Runs, Estimate, Needs, Repeats, Cap float64
	Reduced                             bool
}

func planOf(t *testing.T, command, model string, flags ...string) (p plan) {
	t.Helper()
	out, _ := run(t, 0, append([]string{command, "research", "--plan", "--json", "--model", "anthropic/claude-" + model + "-5-6"}, flags...)...)
	if err := json.Unmarshal([]byte(out), &p); err != nil {
		t.Fatal(err)
	}
	t.Log(command, model, flags, out)
	return p
}

func TestAPlanGivesDollarsWithoutAKey(t *testing.T) {
	freshHome(t)
	if sonnet, opus := planOf(t, "eval", "sonnet"), planOf(t, "eval", "opus"); sonnet.Estimate == 0 || opus.Runs != sonnet.Runs || opus.Estimate < 1.5*sonnet.Estimate {
		t.Errorf("%+v for Sonnet, and %+v for Opus", sonnet, opus)
	}
}

func TestADefaultSearchFitsItsCapAtSonnetPrices(t *testing.T) {
	freshHome(t)
	if p := planOf(t, "optimize", "sonnet"); p.Cap != 25 || p.Estimate == 0 || p.Estimate > p.Cap || p.Needs > 0 || !p.Reduced {
		t.Errorf("by default: %+v", p)
	}
	if p := planOf(t, "optimize", "sonnet", "--repeats", "3"); p.Repeats != 3 || p.Needs <= p.Cap {
		t.Errorf("with the repeats chosen: %+v", p)
	}
}

func TestALeaderWithTooFewCasesIsExported(t *testing.T) {
	freshHome(t)
	out, _ := run(t, 0, "optimize", promptSuite(t, 12, ""), "--proposer", "prune")
	_, dir, _ := strings.Cut(out, "Unproven leader: ")
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(dir), "prompts", "*.md"))
	if len(files) == 0 || !strings.Contains(out, "about 59 held-out cases, which is 47 more") {
		t.Errorf("files %q:\n%s", files, out)
	}
}

// auditor finds nothing. Each audit costs 18 cents at Sonnet's prices.
func auditor(request model.Request) modeltest.Turn {
	turn := buildtest.Turn(modeltest.Call("finish", map[string]bool{"complete": true}))
	turn.Usage = &model.Usage{Input: 35_000, Output: 5_000}
	if buildtest.Offers(request, "propose") {
		_, slot, _ := strings.Cut(request.Messages[0].Text, "# Round ")
		turn = buildtest.Turn(modeltest.Call("propose", json.RawMessage(fmt.Sprintf(`{"note": "More.", "edits": [{"path": %q, "old": "", "new": "Idea %s."}]}`, researchPrompt, slot[:13]))))
	} else if buildtest.Offers(request, "vote") {
		turn = buildtest.Turn(modeltest.Call("vote", json.RawMessage(`{"step": 1, "confidence": 1, "reason": "It stopped."}`)))
	}
	return turn
}

func TestADefaultResearchSearchEndsWithinItsCap(t *testing.T) {
	if err := os.WriteFile(filepath.Join(freshHome(t), "settings.yaml"), []byte("prices:\n  compatible/m: {input: 3, output: 15}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SATURDAY_MODEL_URL", modeltest.Serve(t, auditor).URL)
	out, said := run(t, 0, "optimize", "research", "--model", "compatible/m", "--json")
	var r result
	if err := json.Unmarshal([]byte(out), &r); err != nil || r.Spent == 0 || r.Spent > 25 || !strings.Contains(said, "To fit the cap, it uses") || !strings.Contains(said, "\n2.3: ") {
		t.Errorf("it spent %v (%v):\n%s", r.Spent, err, said)
	}
}
