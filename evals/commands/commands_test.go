// Package commands_test types at the real command line. Each file in testdata is one sitting.
package commands_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"saturday": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Process{
			System: wire.System{Getenv: os.Getenv, Now: time.Now, HTTP: &http.Client{}},
			In:     os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ(),
		}))
	}})
}

func TestScripts(t *testing.T) {
	decoys := testenv.DecoyAgents(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"PATH="+decoys+string(os.PathListSeparator)+env.Getenv("PATH"),
				"SATURDAY_HOME="+filepath.Join(env.WorkDir, "home"), "AWS_EC2_METADATA_DISABLED=true",
				"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"commit": commit, "exits": exits, "capture": capture, "count": count, "expand": expand},
	})
}

// commit DIR commits everything in a folder, making it a repository first if need be.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	for _, git := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "-m", "Change"}} {
		ts.Check(ts.Exec("git", append([]string{"-C", args[0]}, git...)...))
	}
}

// exits CODE COMMAND... runs a command that must fail with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(failure.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// capture NAME REGEXP sets a variable to the first group matched in the last standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("nothing matches %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// count N GLOB checks how many files match.
func count(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	if ts.Check(err); strconv.Itoa(len(files)) != args[0] {
		ts.Fatalf("%s matches %v, want %s files", args[1], files, args[0])
	}
}
