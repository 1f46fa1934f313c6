package example_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPlanGivesDollarsWithoutAKey(t *testing.T) {
	freshHome(t)
	for _, command := range []string{"eval", "optimize"} {
		var sonnet, opus struct{ Runs, Estimate float64 }
		for name, plan := range map[string]*struct{ Runs, Estimate float64 }{"sonnet": &sonnet, "opus": &opus} {
			out, _ := run(t, 0, command, "research", "--plan", "--json", "--model", "anthropic/claude-"+name+"-5-6")
			if err := json.Unmarshal([]byte(out), plan); err != nil {
				t.Fatal(err)
			}
		}
		if t.Log(command, sonnet, opus); sonnet.Estimate == 0 || opus.Runs != sonnet.Runs || opus.Estimate < 1.5*sonnet.Estimate {
			t.Errorf("%s: %+v for Sonnet, and %+v for Opus", command, sonnet, opus)
		}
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
