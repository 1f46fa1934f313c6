// Package codingagent runs the owner's coding agent on a task, in a sandbox, and records what it did and what that cost.
//
// A Driver knows one program: how to start it, and how to read what it prints. Codex's and that of any other command are
// here. Claude Code's is in package claudecode.
package codingagent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// timeLimit ends an attempt that has stalled. Its work so far is still graded.
const timeLimit = 20 * time.Minute

// A command that fails within startTime, having printed nothing, is taken not to have started.
const startTime = 10 * time.Second

// Driver starts one kind of program.
type Driver interface {
	// Start says how to run the program, which reads its task from standard input and should spend at most limit.
	// Its commands need the variables of commandEnv. Read is given each line that it prints.
	Start(commandEnv []string, limit money.Amount) (p sandbox.Program, read Reader, err error)
}

// Reader adds a line of a program's output to the attempt, and reports whether the program may go on.
type Reader func(line string, a *Attempt) (goOn bool)

// Agent is the owner's coding agent.
type Agent struct {
	// Name is as in the settings, such as "claude-code/claude-sonnet-5-6".
	Name   string
	Price  model.Price
	Driver Driver
	// Env and Readable are the variables and the paths that the owner lets it have.
	Env, Readable []string
}

// Free reports whether the owner has priced its model at nothing. A command has no price, and says what it spends.
func (a Agent) Free() bool { return a.Price == model.Price{} && !a.isCommand() }

func (a Agent) isCommand() bool {
	_, is := a.Driver.(Command)
	return is
}

// Identity changes with what decides how the agent works: its options, its variables, and the files that start it.
// Otherwise a gain from updating the program would be credited to an edit. It holds keys, so it must be hashed.
func (a Agent) Identity() string {
	program, _, _ := a.Driver.Start(nil, 0) // Work reports an agent that cannot start
	parts := slices.Concat([]string{a.Name}, program.Args, a.Env)
	for _, name := range slices.Concat(program.Args, program.Readable, a.Readable) {
		if info, err := os.Stat(name); err == nil && filepath.IsAbs(name) && !info.IsDir() {
			parts = append(parts, fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()))
		}
	}
	return fmt.Sprintf("%q", parts)
}

// Work has the agent do a task in a workspace. With an error the attempt still says what was spent. The error is a
// *model.Error if the agent or its provider failed, which says nothing about its instructions.
func (a Agent) Work(ctx context.Context, w *sandbox.Workspace, task string, limit money.Amount, mask redact.Masker) (Attempt, error) {
	program, read, err := a.Driver.Start(w.CommandEnv(), limit)
	if err != nil {
		return Attempt{}, err
	}
	var attempt Attempt
	program.Env, program.Readable = append(program.Env, a.Env...), append(program.Readable, a.Readable...)
	program.Input, program.Limits.Time = task, timeLimit
	program.Watch = func(line string) bool { return read(line, &attempt) }
	began := time.Now()
	exit, err := w.Run(ctx, program)
	// A command may work without a word. The other agents print each step, so with none they never reached their model.
	worked := len(attempt.Trace) > 0 || a.isCommand() && (err == nil && exit.OK() || time.Since(began) > startTime)
	if worked && !attempt.costKnown {
		attempt.Spent = max(attempt.Spent, limit)
	}
	for i, step := range attempt.Trace {
		attempt.Trace[i].Text = a.show(mask, step.Text)
	}
	switch {
	case err != nil:
		return attempt, err
	case attempt.failure != nil:
		attempt.failure.Message = a.show(mask, attempt.failure.Message)
		return attempt, attempt.failure
	case exit.Stopped != "" && !worked:
		return attempt, &model.Error{Passing: true, Message: fmt.Sprintf("%s reached its %s limit with no answer from its model", a.Name, exit.Stopped)}
	case exit.Stopped != "":
		attempt.Add("saturday", fmt.Sprintf("The agent was stopped at its %s limit.", exit.Stopped), true)
	case !exit.OK() && (a.isCommand() || !attempt.costKnown): // the others exit with 1 at their cap too
		said := escape.Cut(escape.Line(a.show(mask, string(exit.Output))), 300)
		broke := &model.Error{Message: fmt.Sprintf("%s exited with status %d: %s", a.Name, exit.Code, strings.TrimSuffix(said, "."))}
		// One that could tell its cost is set up properly, so the fault is most likely its provider's.
		if broke.Passing = attempt.costKnown; !broke.Passing {
			broke.Message += ". In its sandbox it sees only the system, the folders on PATH and those under evolve.agent.reads"
		}
		return attempt, broke
	}
	return attempt, nil
}

// show also hides the values of the owner's variables, which need not look like secrets.
func (a Agent) show(mask redact.Masker, text string) string {
	const shortest = 12 // so that a value such as "1" is not taken for a key
	for _, variable := range a.Env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortest {
			text = strings.ReplaceAll(text, value, "$"+name)
		}
	}
	return sandbox.Show(mask, text, sandbox.Code)
}

// Installed finds a program on PATH, or in ~/.local/bin, and lists what the sandbox must show for it to start.
func Installed(getenv func(string) string, name string) (path string, readable []string, found bool) {
	for _, dir := range append(filepath.SplitList(getenv("PATH")), filepath.Join(getenv("HOME"), ".local", "bin")) {
		if !filepath.IsAbs(dir) { // a relative folder could be in the repository
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, []string{filepath.Dir(path), packageOf(path)}, true
		}
	}
	return "", nil, false
}

// packageOf returns the folder of the package that a program belongs to, or else the program's own file.
func packageOf(program string) string {
	file, _ := filepath.EvalSymlinks(program) // it was found just now
	if above, _, inNode := strings.Cut(file, "/node_modules/"); inNode {
		return above + "/node_modules"
	}
	if root := filepath.Dir(filepath.Dir(file)); exists(filepath.Join(root, "codex-package.json")) {
		return root
	}
	return file
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// Network passes on the variables with which a program reaches the internet, and lists the certificates that they name.
func Network(getenv func(string) string) (env, readable []string) {
	for name := range strings.FieldsSeq("HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR") {
		value := getenv(name)
		if value != "" {
			env = append(env, name+"="+value)
		}
		if filepath.IsAbs(value) {
			readable = append(readable, value)
		}
	}
	return env, readable
}
