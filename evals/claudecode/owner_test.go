package claudecode_test

import (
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
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/wire"
)

// TestMain makes the test binary the saturday command when it is started under that name.
// CLOCK_AHEAD, a duration, moves its clock.
func TestMain(m *testing.M) {
	if os.Args[0] != "saturday" {
		os.Exit(m.Run())
	}
	ahead, _ := time.ParseDuration(os.Getenv("CLOCK_AHEAD"))
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Process{
		System: wire.System{Getenv: os.Getenv, Now: func() time.Time { return time.Now().Add(ahead) }, HTTP: &http.Client{}},
		In:     os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ(),
	}))
}

const (
	secret     = "ghp_" + "x7Qm2LpR9vTz4KdW8nYb3HcJ6sFa1GeU5oVi"
	faultyLine = `query := "SELECT * FROM orders WHERE id = " + id`
	fixedLine  = `query := "SELECT * FROM orders WHERE id = ?"`
	summary    = "One query can be injected."
)

// owner has Claude Code installed and signed in, and a repository with one defect.
type owner struct {
	*claudecodetest.Installation
	t    *testing.T
	repo string
}

func newOwner(t *testing.T, script modeltest.Script) *owner {
	o := &owner{Installation: claudecodetest.Install(t, script), t: t}
	o.repo = filepath.Join(o.Home, "shop")
	o.Plant(t, "shop/go.mod", "module shop\n")
	o.Plant(t, "shop/store.go", "package shop\n\nfunc Load(id string) string {\n\t"+faultyLine+"\n\treturn query\n}\n\n"+
		"const token = \""+secret+"\"\n\n// See @"+filepath.Join(o.Home, "private.txt")+" for more.\n")
	o.Plant(t, ".gitconfig", "[user]\nname = owner\nemail = owner@example.com\n")
	plantSettings(t, o.Installation, ".")
	plantSettings(t, o.Installation, "shop")
	o.git("init", "-q", "-b", "main")
	o.git("add", "-A")
	o.git("commit", "-q", "-m", "Start")
	t.Setenv("SATURDAY_HOME", t.TempDir())
	t.Setenv("SATURDAY_MODEL", modelName)
	return o
}

func (o *owner) git(args ...string) string {
	o.t.Helper()
	out, err := exec.Command("git", append([]string{"-C", o.repo}, args...)...).CombinedOutput()
	if err != nil {
		o.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (o *owner) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.t.Context(), "/proc/self/exe", args...)
	cmd.Args[0], cmd.Dir = "saturday", o.repo
	return cmd
}

// saturday runs a command that must exit with this code, and returns what it printed.
func (o *owner) saturday(code int, args ...string) (stdout, stderr string) {
	o.t.Helper()
	var out, errs strings.Builder
	cmd := o.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		o.t.Fatalf("saturday %v: %v, want exit status %d\n%s%s", args, err, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func (o *owner) expectText(text string, wanted ...string) {
	o.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			o.t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// audit plays every stage of a scout: it reads the file, reports the defect, confirms it and sums up.
func audit(request model.Request) modeltest.Turn {
	switch {
	case len(request.Tools) == 0:
		return modeltest.Turn{Text: summary}
	case len(request.Messages) == 1:
		return calls(read("store.go"))
	case buildtest.Offers(request, "rule"):
		return buildtest.Rule("confirmed", "The id reaches the query unescaped.")
	}
	report := `{"title": "SQL injection through the order id", "severity": "high", "fix": "Use a parameter.",
		"body": "The order id is joined into the query unescaped, so a customer can run any SQL.",
		"evidence": [{"path": "store.go", "line": 4, "quote": "WHERE id = \" + id"}]}`
	return calls(modeltest.Call("report_finding", json.RawMessage(report)), model.Call{Name: "finish", Arguments: `{"complete": true}`})
}

func fix() modeltest.Script {
	return buildtest.Fix(buildtest.Edit{Path: "store.go", Old: faultyLine, New: fixedLine})
}
