package voice_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

func freshHome(t *testing.T) {
	testenv.Clear(t)
	t.Setenv("SATURDAY_HOME", t.TempDir())
	t.Setenv("GOPROXY", "off")
}

func saturday(t *testing.T, want int, args ...string) string {
	t.Helper()
	var out, progress strings.Builder
	exit := cli.Run(t.Context(), args, cli.Process{
		System: wire.System{Getenv: os.Getenv, Now: time.Now, HTTP: &http.Client{}}, Out: &out, Err: &progress,
	})
	if exit != want {
		t.Fatalf("saturday %q: exit status %d\n%s%s", args, exit, &out, &progress)
	}
	return out.String()
}

func TestTheSuiteHoldsTheRulesThatShip(t *testing.T) {
	text, err := os.ReadFile(voice.RulesFile)
	if err != nil || strings.ReplaceAll(string(text), "\r\n", "\n") != voice.RulesText() {
		t.Errorf("copy shared/check/voice/rules.md to evals/voice (%v)", err)
	}
}

func TestTheGateRefusesRulesThatTellNothingApart(t *testing.T) {
	freshHome(t)
	candidate, scores := t.TempDir(), filepath.Join(t.TempDir(), "scores.jsonl")
	if err := os.WriteFile(filepath.Join(candidate, voice.RulesFile), []byte("- bias: -3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	saturday(t, 0, "eval", ".", "--candidate", candidate, "--scores", scores)
	var report struct{ Verdict string }
	if err := json.Unmarshal([]byte(saturday(t, 1, "gate", "--json", scores)), &report); err != nil || report.Verdict != "worse" {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestOwnPairsMakeASuite(t *testing.T) {
	freshHome(t)
	suite := filepath.Join(t.TempDir(), "own pairs")
	split := exec.CommandContext(t.Context(), "go", "run", "./evals/voice/split", "evals/voice/cases/tune", suite)
	split.Dir = "../.."
	if out, err := split.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var report struct {
		Results []struct {
			Baseline struct{ Quality struct{ Mean float64 } }
		}
	}
	err := json.Unmarshal([]byte(saturday(t, 0, "eval", "--json", suite)), &report)
	if err != nil || len(report.Results) == 0 || report.Results[0].Baseline.Quality.Mean < 0.8 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestAPairDiffersInNothingButItsProse(t *testing.T) {
	plain, machine, ok := pairs.Pair{
		Plain:   strings.Repeat("I do n't know ( yet ) , he said . ", 20),
		Machine: strings.Repeat("- **I** don’t know (yet),\r\n\r\nhe said.\n", 10),
	}.Matched()
	if !ok || plain[0] != machine[0] || len(strings.Fields(plain[0].Text)) != 54 {
		t.Errorf("%v\n%v", plain, machine)
	}
	if got := pairs.AUC([]float64{1, 2}, []float64{2, 3}); got != 0.875 {
		t.Errorf("AUC %v", got)
	}
}
