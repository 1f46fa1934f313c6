//go:build linux

package testrun_test

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/testenv"
)

const (
	config = ".saturday/config.yaml"
	token  = "ghp_" + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"
)

type files = map[string]string

func machine(t *testing.T, tools ...string) testrun.Machine {
	for _, tool := range append(tools, "bwrap") {
		testenv.SystemTool(t, tool)
	}
	return testrun.Machine{Cache: t.TempDir(), Mask: gitleaks.New(), Getenv: os.Getenv}
}

func open(t *testing.T, m testrun.Machine, code *snapshot.Snapshot) (testrun.Suite, error) {
	commands, err := testrun.Detect(t.Context(), code)
	if err != nil {
		return nil, err
	}
	return m.Prepare(t.Context(), code, commands)
}

func mustOpen(t *testing.T, m testrun.Machine, code *snapshot.Snapshot) testrun.Suite {
	t.Helper()
	suite, err := open(t, m, code)
	if why, ok := errors.AsType[*testrun.Unavailable](err); ok && why.Cause == testrun.NoSandbox {
		testenv.LeaveOut(t, why.Reason)
	} else if ok {
		t.Fatal(why.Reason, why.Output)
	}
	testenv.Want(t, err, nil)
	return suite
}

func write(path, text string) snapshot.Change { return snapshot.Change{Path: path, Data: []byte(text)} }

// language is a small repository whose add subtracts. Its own tests pass for add(1, 0) and fail for add(2, 2).
type language struct {
	tool       string
	repo       files
	source     string // the file that holds "a - b"
	file       string // where a new test goes
	reproduces string // a test that fails until add is fixed
	others     map[string]testrun.Status
	green, red string
}

func languages() map[string]language {
	const goTest = "package m\nimport \"testing\"\n"
	const nodeTest = "import test from 'node:test'; import {equal} from 'node:assert'; import {add} from '../add.js'\n"
	return map[string]language{
		"go": {
			tool: "go", source: "m/add.go", file: "m/new_test.go", green: "x/m.TestZero", red: "x/m.TestOld",
			repo: files{
				"go.mod": "module x\n", "m/add.go": "package m\nfunc add(a, b int) int { return a - b }",
				"m/add_test.go": goTest + "func TestZero(t *testing.T) { if add(1, 0) != 1 { t.Fail() } }\nfunc TestOld(t *testing.T) { if add(2, 2) != 4 { t.Fail() } }",
			},
			reproduces: goTest + `func TestNew(t *testing.T) { if add(1, 1) != 2 { t.Error("wrong sum") } }`,
			others: map[string]testrun.Status{
				goTest + "func TestNew(t *testing.T) { missing() }":                           testrun.NotBuilt,
				goTest + "func TestNew(t *testing.T) { t.Skip() }":                            testrun.NoTests,
				goTest + "func init() { panic(1) }\nfunc TestNew(t *testing.T) {}":            testrun.NotBuilt,
				goTest + "func TestNew(t *testing.T) { go func() { panic(1) }(); select {} }": testrun.Failed,
			},
		},
		"pytest": {
			tool: "pytest", source: "src/m.py", file: "tests/test_new.py", green: "tests.test_m::test_zero", red: "tests.test_m::test_old",
			repo: files{
				config: "setup: sh install\ntest: pytest tests", "src/m.py": "def add(a, b): return a - b",
				// Like an editable install, this records the absolute path that set-up saw.
				"install":         `echo "import sys; sys.path.append('$PWD/src')" > conftest.py`,
				"tests/test_m.py": "from m import add\ndef test_zero(): assert add(1, 0) == 1\ndef test_old(): assert add(2, 2) == 4",
			},
			reproduces: "from m import add\ndef test_new(): assert add(1, 1) == 2, 'wrong sum'",
			others: map[string]testrun.Status{
				"from m import missing": testrun.NotBuilt, "def test_new(missing): pass": testrun.NotBuilt, "x = 1": testrun.NoTests,
				"import multiprocessing, socket\ndef test_own_loopback():\n multiprocessing.Lock()\n" +
					" with socket.create_server(('localhost', 0)) as s: socket.create_connection(s.getsockname()).close()": testrun.Passed,
			},
		},
		"node": {
			tool: "node", source: "add.js", file: "test/new.test.js", green: "zero", red: "old",
			repo: files{
				"package.json": `{"type": "module", "scripts": {"test": "eslint . && node --test test/*.js"}}`, "add.js": "export const add = (a, b) => a - b",
				"test/add.test.js": nodeTest + "test('zero', () => equal(add(1, 0), 1)); test('old', () => equal(add(2, 2), 4))",
			},
			reproduces: nodeTest + "test('new', () => equal(add(1, 1), 2, 'wrong sum'))",
			others: map[string]testrun.Status{
				"import './missing.js'": testrun.NotBuilt, nodeTest: testrun.NoTests,
				nodeTest + "test('new', {timeout: 1}, () => new Promise(done => setTimeout(done, 300)))": testrun.TimedOut,
			},
		},
		"other": {
			tool: "sh", source: "add.sh", file: "new_test.sh", green: "zero_test.sh", red: "old_test.sh",
			repo: files{
				config: "test: sh {file}", "add.sh": "add() { a=$1 b=$2; echo $((a - b)); }",
				"zero_test.sh": ". ./add.sh; [ $(add 1 0) = 1 ]", "old_test.sh": ". ./add.sh; [ $(add 2 2) = 4 ]",
			},
			reproduces: ". ./add.sh; [ $(add 1 1) = 2 ] || { echo wrong sum; exit 1; }",
			others:     map[string]testrun.Status{"if then": testrun.NotBuilt, "no-such-program": testrun.NotBuilt},
		},
	}
}

func TestRealRunners(t *testing.T) {
	for name, l := range languages() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			code := snapshot.FromFiles(l.repo)
			suite := mustOpen(t, machine(t, l.tool), code)
			check := func(test string, want testrun.Status, edits ...snapshot.Change) testrun.Result {
				r, err := suite.RunFile(t.Context(), code.With(append(edits, write(l.file, test))...), l.file)
				if err != nil || r.Status != want {
					t.Errorf("%s\nwant %s, got %+v (%v)", test, want, r, err)
				}
				return r
			}
			operator := func(op string) snapshot.Change {
				return write(l.source, strings.Replace(l.repo[l.source], "a - b", "a "+op+" b", 1))
			}
			if r := check(l.reproduces, testrun.Failed); len(r.Failing) != 1 || len(r.Passing) > 0 || !strings.Contains(r.Output, "wrong sum") {
				t.Errorf("only the new test should have run: %+v", r)
			}
			check(l.reproduces, testrun.Passed, operator("+"))
			for test, want := range l.others {
				check(test, want)
			}

			baseline, err := suite.Baseline(t.Context())
			if err != nil || !slices.Equal(baseline.Passing, []string{l.green}) || !slices.Equal(baseline.Failing, []string{l.red}) {
				t.Fatalf("baseline: %+v (%v)", baseline, err)
			}
			after, err := suite.RunAll(t.Context(), code.With(operator("* 0 *")))
			if red := after.NewlyRed(baseline); err != nil || !slices.Equal(red, []string{l.green}) {
				t.Errorf("newly red: %q (%v)", red, err)
			}
			if runtime.GOOS == "linux" {
				checkWorkspace(t, suite, l)
			}
		})
	}
}

// checkWorkspace looks for the prepared commit's tests, built or not, in a copy of a commit that lacks them.
func checkWorkspace(t *testing.T, suite testrun.Suite, l language) {
	w, err := suite.Workspace(t.Context(), snapshot.FromFiles(map[string]string{l.source: l.repo[l.source]}))
	testenv.Want(t, err, nil)
	defer w.Close()
	exit, err := w.Run(t.Context(), sandbox.Program{Args: []string{"grep", "-rlwE", "TestOld|test_old", sandbox.Work}})
	if err != nil || exit.Code != 1 {
		t.Errorf("the copy holds a later test: %s (%v)", exit.Output, err)
	}
}

func TestAnAgentCanRunGoTestsThatVetRejects(t *testing.T) {
	if runtime.GOOS != "linux" {
		testenv.LeaveOut(t, "a workspace needs Linux")
	}
	t.Parallel()
	code := snapshot.FromFiles(files{"go.mod": "module x\n", "x_test.go": "package x\nimport \"testing\"\nfunc TestX(t *testing.T) { t.Logf(\"%d\") }"})
	w, err := mustOpen(t, machine(t, "go"), code).Workspace(t.Context(), code)
	testenv.Want(t, err, nil)
	defer w.Close()
	if exit, err := w.Run(t.Context(), sandbox.Program{Args: []string{sandbox.Shell, "-c", "go test ./..."}}); err != nil || !exit.OK() {
		t.Errorf("%s (%v)", exit.Output, err)
	}
}

func TestOneSlowTestDoesNotCutTheSuiteShort(t *testing.T) {
	const slow = "const {test} = require('node:test'); test('quick', () => {}); test('slow', {timeout: 1}, () => new Promise(done => setTimeout(done, 300)))"
	suite := mustOpen(t, machine(t, "node"), snapshot.FromFiles(files{config: "test: node --test", "a.test.js": slow}))
	baseline, err := suite.Baseline(t.Context())
	if err != nil || !baseline.Finished() || len(baseline.Passing) != 1 || len(baseline.Failing) != 1 {
		t.Errorf("baseline: %+v (%v)", baseline, err)
	}
}

func TestSetUpIsRepeatedOnlyWhenALockFileChanges(t *testing.T) {
	m, runs := machine(t), 0
	m.Started = func(string) { runs++ }
	repo := files{config: "setup: sh install\ntest: sh {file}", "install": "true", "deps.lock": "1", "a_test.sh": "echo $$; cat /proc/sys/kernel/random/uuid"}
	for _, step := range []struct {
		file string
		want int
	}{{"source", 1}, {"source", 1}, {"deps.lock", 2}, {"install", 3}} {
		repo[step.file] += " 2"
		if mustOpen(t, m, snapshot.FromFiles(repo)); runs != step.want {
			t.Errorf("after a change to %s, set-up has run %d times", step.file, runs)
		}
	}
	first, _ := mustOpen(t, m, snapshot.FromFiles(repo)).Baseline(t.Context())
	second, _ := mustOpen(t, m, snapshot.FromFiles(repo)).Baseline(t.Context())
	if diff := cmp.Diff(first, second); diff != "" || first.Status != testrun.Passed {
		t.Errorf("the baseline ran twice, or failed: %+v\n%s", first, diff)
	}
	if _, err := open(t, m, snapshot.FromFiles(repo).With(write("install", "edited"))); err == nil || runs != 3 {
		t.Errorf("set-up ran on edited code: %v", err)
	}
}

func TestOnlyThePythonProjectItselfIsGivenAVersion(t *testing.T) {
	const install = "grep -x 'describe-name: 999.0' .git_archival.txt && ! env | grep 999.0"
	mustOpen(t, machine(t), snapshot.FromFiles(files{config: "setup: sh install\ntest: sh {file}", "install": install, "pyproject.toml": ""}))
}

func TestLimitsAndMasking(t *testing.T) {
	m, code := machine(t), snapshot.FromFiles(files{config: "test: sh {file}"})
	m.Limits.Output = 1 << 20
	for _, c := range []struct {
		script string
		time   time.Duration
		want   testrun.Status
	}{{"echo " + token + "; exit 1", 0, testrun.Failed}, {"echo " + token + "; yes", 0, testrun.Killed}, {"sleep 60", 200 * time.Millisecond, testrun.TimedOut}} {
		m.Limits.Time = c.time
		r, err := mustOpen(t, m, code).RunFile(t.Context(), code.With(write("t.sh", c.script)), "t.sh")
		if err != nil || r.Status != c.want || len(r.Output) > 13_000 || strings.Contains(r.Output, token) || r.Output == "" {
			t.Errorf("%s: %s with %.200q (%v)", c.script, r.Status, r.Output, err)
		}
	}
}

func TestSaysWhyTestsCannotRun(t *testing.T) {
	m := machine(t)
	mustOpen(t, m, snapshot.FromFiles(files{config: "test: sh {file}"}))
	bare := m
	bare.Getenv = func(string) string { return "" }
	for want, c := range map[testrun.Cause]struct {
		machine testrun.Machine
		config  string
	}{
		testrun.NoCommand: {m, ""}, testrun.NoToolchain: {m, "test: no-such-runner"},
		testrun.BrokenSetup: {m, "setup: ls missing\ntest: sh {file}"}, testrun.NoSandbox: {bare, "test: sh {file}"},
	} {
		for range 2 { // a failure is not cached as a success
			_, err := open(t, c.machine, snapshot.FromFiles(files{config: c.config}))
			if why, ok := errors.AsType[*testrun.Unavailable](err); !ok || why.Cause != want || strings.Contains(why.Output, "missing") != (want == testrun.BrokenSetup) {
				t.Errorf("want %s, got %v", want, err)
			}
		}
	}
}

func TestDependenciesCanBeReadButLeadNowhereElse(t *testing.T) {
	outside := t.TempDir()
	testenv.Want(t, os.WriteFile(outside+"/planted", []byte("owner's file"), 0o600), nil)
	install := "mkdir -p node_modules/a .venv/lib/python3; echo source > node_modules/a/index.js\n" +
		"ln -s " + outside + "/planted node_modules/link; ln -s " + outside + " .venv/lib/python3/site-packages"
	suite := mustOpen(t, machine(t), snapshot.FromFiles(files{config: "setup: sh install\ntest: sh {file}", "install": install}))
	deps, err := suite.Dependencies(t.Context())
	testenv.Want(t, err, nil)
	defer deps.Close()
	if text, err := deps.Text(t.Context(), "node_modules/a/index.js"); text != "source\n" || len(deps.Entries()) != 1 {
		t.Errorf("read %q (%v) of %v", text, err, deps.Entries())
	}
}
