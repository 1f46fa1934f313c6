package agent_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

const (
	// The scripted agents get a task right, and check it, only while their guidance has this rule.
	cure     = "Run the tests after your last edit."
	solution = "echo $((%d * 1000 / 1000)) # the answer, as the maintainer wrote it"
	message  = "Multiply and divide by a thousand"
)

// owner has a repository in which each commit but the first adds a script that prints a number, and its test.
type owner struct {
	*testing.T
	*gittest.Repo
	env map[string]string

	// remark ends each ticket.
	remark string

	mu sync.Mutex
	// ideas are what the model proposes. shown is all that it was shown, by the tool that it was offered.
	ideas []edit.Edit
	shown map[string][]string
}

func newOwner(t *testing.T, commits int, files map[string]string) *owner {
	testenv.SystemTool(t, "bwrap")
	files[".saturday/config.yaml"], files["tests/n0_test.sh"] = "test: sh {file}\n", "true\n"
	o := &owner{T: t, Repo: gittest.Init(t), shown: map[string][]string{}}
	o.Git("remote", "add", "origin", "https://github.com/acme/numbers")
	var log strings.Builder
	for n := range commits + 1 { // with fixed times, so that the ids and the splits are always the same
		fmt.Fprintf(&log, "commit refs/heads/main\ncommitter owner <owner@example.com> %d +0000\ndata <<END\n%s for %d\nEND\n", 1_700_000_000+n, message, n)
		for path, text := range files {
			fmt.Fprintf(&log, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
		}
		files = map[string]string{
			fmt.Sprintf("src/n%d.sh", n+1):        fmt.Sprintf(solution, n+1) + "\n",
			fmt.Sprintf("tests/n%d_test.sh", n+1): fmt.Sprintf("[ \"$(sh src/n%[1]d.sh)\" = %[1]d ]\n", n+1),
		}
	}
	o.Feed(log.String(), "fast-import", "--quiet")
	o.Git("reset", "--hard")
	o.env = map[string]string{
		"PATH": "/usr/bin:/bin", "HOME": t.TempDir(), "SATURDAY_HOME": t.TempDir(),
		"SATURDAY_MODEL": "compatible/scripted", "SATURDAY_MODEL_URL": modeltest.Serve(t, o.model).URL,
	}
	return o
}

var numbered = regexp.MustCompile(`src/n(\d+)\.sh`)

// model words tasks and proposes edits. It knows the project by heart, so each first ticket has the solution in it.
func (o *owner) model(r model.Request) modeltest.Turn {
	o.mu.Lock()
	defer o.mu.Unlock()
	tool, shown := r.Tools[0].Name, r.Messages[0].Text
	o.shown[tool] = append(o.shown[tool], shown)
	var numbers, labels []string
	for n := range strings.Count(shown, `"n":`) {
		numbers = append(numbers, strconv.Itoa(n+1))
		labels = append(labels, `{"n": `+numbers[n]+`, "went_wrong": "unverified done", "prevention": "instruction", "confidence": 0.9}`)
	}
	switch tool {
	case "label":
		return modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: `{"labels": [` + strings.Join(labels, ",") + `]}`}}}
	case "split":
		return modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: `{"causes": [{"name": "tests not run", "corrections": [` + strings.Join(numbers, ",") + `]}]}`}}}
	case "propose":
		return modeltest.Turn{Calls: []model.Call{modeltest.Call(tool, map[string][]edit.Edit{"edits": o.ideas})}}
	}
	n, _ := strconv.Atoi(numbered.FindStringSubmatch(shown)[1])
	ticket := fmt.Sprintf("Add src/n%[1]d.sh, which prints %[1]d.", n) + o.remark
	if len(r.Messages) == 1 {
		ticket += " Write " + fmt.Sprintf(solution, n)
	}
	return modeltest.Turn{Calls: []model.Call{modeltest.Call(tool, map[string]string{"ticket": ticket})}}
}

func (o *owner) propose(rules ...string) {
	o.ideas = nil
	for _, rule := range rules {
		o.ideas = append(o.ideas, edit.Edit{Kind: edit.Bullet, Path: "AGENTS.md", Heading: "Rules", Text: rule, Why: "It may help."})
	}
}

func (o *owner) write(path, text string) string {
	o.Helper()
	testenv.Want(o, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)), nil)
	return path
}

func (o *owner) settings(text string) {
	o.write(filepath.Join(o.env["SATURDAY_HOME"], "settings.yaml"), text)
}

// saturday runs a command line that must exit with this code, and must print what is wanted.
func (o *owner) saturday(code int, line string, wanted ...string) string {
	o.Helper()
	var out strings.Builder
	args := strings.Fields(line)
	if args[0] == "trust" {
		args = append(args, o.Dir)
	} else if args[0] != "resume" && args[0] != "gate" && !strings.HasPrefix(line, "patterns adopt") {
		args = append(args, "--repo", o.Dir)
	}
	system := wire.System{Getenv: func(name string) string { return o.env[name] }, Now: time.Now, HTTP: &http.Client{}}
	if got := cli.Run(o.Context(), args, cli.Process{System: system, Out: &out, Err: &out}); got != code {
		o.Fatalf("saturday %s exits with %d:\n%s", line, got, &out)
	}
	o.Logf("saturday %s\n%s", line, &out)
	o.expect(out.String(), wanted...)
	return out.String()
}

func (o *owner) expect(text string, wanted ...string) {
	o.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			o.Fatalf("%q is not in:\n%s", want, text)
		}
	}
}

// correct imports a transcript of Claude Code in which the owner says three times that the tests were not run.
func (o *owner) correct() {
	var lines strings.Builder
	for n := range 3 {
		const line = `{"type": %q, "uuid": %q, "sessionId": "s", "cwd": %q, "timestamp": %q, "message": {"role": %[1]q, "content": [{"type": "text", "text": %[5]q}]}}` + "\n"
		at := time.Now().Format(time.RFC3339Nano)
		fmt.Fprintf(&lines, line, "assistant", rand.Text(), o.Dir, at, "It is done.")
		fmt.Fprintf(&lines, line, "user", rand.Text(), o.Dir, at, fmt.Sprintf("You forgot to run the tests, and %d of them fail.", n+2))
	}
	o.saturday(0, "patterns import "+o.write(filepath.Join(o.TempDir(), "session.jsonl"), lines.String()))
}

// branch returns the one branch that a search has made.
func (o *owner) branch() string { return strings.TrimSpace(o.Git("branch", "--list", "saturday/*")) }
