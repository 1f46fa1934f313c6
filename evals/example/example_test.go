// Package example_test runs the worked example, and the commands round it, as a user would.
package example_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

// TestMain lets the test binary play saturday, and a scorer.
func TestMain(m *testing.M) {
	switch append(os.Args, "")[1] {
	case "saturday":
		os.Exit(cli.Run(context.Background(), os.Args[2:], cli.Process{
			System: wire.System{Getenv: os.Getenv, Now: time.Now, HTTP: &http.Client{}},
			In:     os.Stdin, Out: os.Stdout, Err: os.Stderr,
		}))
	case "scorer":
		scorePrompt()
	default:
		os.Exit(m.Run())
	}
}

// freshHome gives the test an empty environment and a home of its own, which it returns.
func freshHome(t *testing.T) string {
	testenv.Clear(t)
	home := t.TempDir()
	t.Setenv("SATURDAY_HOME", home)
	t.Setenv("GOPROXY", "off")
	return home
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func saturday(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), self(t), append([]string{"saturday"}, args...)...)
}

// run expects an exit code, and returns both outputs.
func run(t *testing.T, code int, args ...string) (out, progress string) {
	t.Helper()
	var stdout, stderr strings.Builder
	command := saturday(t, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != code {
		t.Fatalf("saturday %s: %v, want exit status %d\n%s%s", strings.Join(args, " "), err, code, &stdout, &stderr)
	}
	return stdout.String(), stderr.String()
}

type result struct {
	Search, Status, Files, Report string
	Spent                         float64
	Gate                          gate.Report
	Incumbent, Winner             struct{ Test score.Summary }
}

func optimize(t *testing.T, args ...string) (r result, progress string) {
	t.Helper()
	out, progress := run(t, 0, append([]string{"optimize", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &r); err != nil || r.Status != "improved" {
		t.Fatalf("%v\n%s%s", err, out, progress)
	}
	return r, progress
}

func read(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// killInRoundTwo starts the search, and kills it outright once it reports a candidate of that round.
func killInRoundTwo(t *testing.T) {
	command := saturday(t, "optimize", ".")
	command.Env = append(os.Environ(), "TMPDIR="+os.Getenv("SATURDAY_HOME")) // a killed process cannot tidy up
	progress, err := command.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(progress); lines.Scan() && !strings.HasPrefix(lines.Text(), "2.1:"); {
		t.Log(lines.Text())
	}
	if _ = command.Process.Kill(); command.Wait() == nil {
		t.Fatal("the search ended before it could be killed")
	}
}

func TestTheExampleHoldsQualityAtHalfTheCostDespiteAKill(t *testing.T) {
	freshHome(t)
	rules := read(t, "rules.md")
	killInRoundTwo(t)
	r, progress := optimize(t, ".")
	if !strings.Contains(progress, "Resuming with") || strings.Contains(progress, "1.1:") {
		t.Errorf("it did not go on where it was killed:\n%s", progress)
	}
	if g := r.Gate; !g.Admit || g.Regression > 0 || g.CostRatio.High > 0.5 {
		t.Errorf("gate %+v, cost %+v", g, g.CostRatio)
	}
	if before, after := r.Incumbent.Test, r.Winner.Test; after.Quality.Mean < before.Quality.Mean || after.Cost.Mean > before.Cost.Mean/2 {
		t.Errorf("on the test split: %+v, then %+v", before, after)
	}
	if !strings.Contains(read(t, r.Files, "rules.md"), "<!-- locked -->") || !strings.Contains(read(t, r.Report), "<svg") || read(t, "rules.md") != rules {
		t.Error("the lock or the plot is missing, or the suite's own file was changed")
	}
	if _, said := run(t, 1, "adopt", r.Search); !strings.Contains(said, r.Files) {
		t.Errorf("adopting a file that is not Saturday's: %s", said)
	}
}
