//go:build linux

package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

func workspace(t *testing.T, box *Box, base *Base, code *snapshot.Snapshot) *Workspace {
	w, err := box.Workspace(t.Context(), base, code, Step{Path: []string{Root + "/code/bin"}})
	testenv.Want(t, err, nil)
	t.Cleanup(w.Close)
	return w
}

// said runs a script as the program, and returns the words that it printed.
func said(t *testing.T, w *Workspace, p Program, text string) string {
	t.Helper()
	var printed []string
	p.Args, p.Watch = script(text).Args, func(line string) bool {
		printed = append(printed, strings.Fields(line)...)
		return true
	}
	exit, err := w.Run(t.Context(), p)
	testenv.Want(t, err, nil)
	t.Logf("%s", exit.Output)
	return strings.Join(printed, " ")
}

func TestAnAgentHasItsLoginAndTheNetworkAndItsCommandsHaveNeither(t *testing.T) {
	home, checkout := t.TempDir(), t.TempDir()
	login, solution := filepath.Join(home, "login"), filepath.Join(checkout, "solution")
	testenv.Want(t, errors.Join(os.WriteFile(login, []byte("token"), 0o600), os.WriteFile(solution, nil, 0o600)), nil)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Want(t, err, nil)
	defer listener.Close()
	probe := fmt.Sprintf(`can() { (eval "$2") >/dev/null 2>&1 && echo $1; }
		can login 'grep token /agent/auth || grep token /proc/*/root/agent/auth'
		can key 'grep -a "KEY=[h]unter" /proc/*/environ'
		can network ': <> /dev/tcp/127.0.0.1/%d'
		can checkout 'cat %s'
		can configure ': > .agent/settings || : >> .git/config || mv .git x || mv ../code ../x'
		can own-path '[[ $PATH = *code/bin* ]]'
		can write ': > file'`, listener.Addr().(*net.TCPAddr).Port, solution)
	box, code := openBox(t, home, checkout), snapshot.FromFiles(map[string]string{"probe": probe})
	w := workspace(t, box, prepare(t, box, code, script(":")), code)
	program := Program{Env: []string{"KEY=hunter"}, Logins: map[string]string{"auth": login}, Locked: []string{".agent"}}
	if got := said(t, w, program, "bash probe; echo renewed >> /agent/auth"); got != "login key network write" {
		t.Errorf("the agent can: %s", got)
	}
	if got := said(t, w, program, "$SHELL probe; :"); got != "own-path write" {
		t.Errorf("its commands can: %s", got)
	}
	if stored, _ := os.ReadFile(login); string(stored) != "tokenrenewed\n" {
		t.Errorf("the login is %q", stored)
	}
}

func TestAWorkspaceShowsNothingOfTheLaterCommitThatWasSetUp(t *testing.T) {
	box := openBox(t, t.TempDir(), t.TempDir())
	later := snapshot.FromFiles(map[string]string{"src/a": "solved", "src/new/b": "solved", "src/deps/c": "solved", "kept": "1", "gone": "2", "same size": "3"})
	base := prepare(t, box, later, script("mkdir dist src/__pycache__ node_modules; cp src/a dist; cp src/a src/__pycache__; echo dependency > node_modules/d"))
	w := workspace(t, box, base, snapshot.FromFiles(map[string]string{"src/a": "unsolved", "kept": "1", "gone": "2", "same size": "3"}))
	got := said(t, w, Program{Input: "task\n"}, `cat - node_modules/d; grep -rlw solved .; git rev-list --count HEAD; git status --short
		echo -n done > src/a; rm gone; echo -n 4 > 'same size'; echo -n new > src/b; touch kept
		mkdir -p src/deps target; echo -n mine > src/deps/c; touch target/CACHEDIR.TAG
		ln -s /etc/passwd link; mkfifo pipe; mkdir .cache; touch .cache/x node_modules/e`)
	if got != "task dependency 1" {
		t.Errorf("it saw: %s", got)
	}
	changes, err := w.Changes(t.Context())
	var listed []string
	for _, c := range changes {
		listed = append(listed, fmt.Sprintf("%s=%s,%t", c.Path, c.Data, c.Delete))
	}
	if want := []string{"same size=4,false", "src/a=done,false", "src/b=new,false", "src/deps/c=mine,false", "gone=,true"}; err != nil || !slices.Equal(listed, want) {
		t.Errorf("the changes are %q (%v)", listed, err)
	}
}

func TestAProgramThatWatchStopsHasTimeToEnd(t *testing.T) {
	box, code := openBox(t, t.TempDir(), t.TempDir()), snapshot.FromFiles(map[string]string{"a": "1"})
	var last string
	exit, err := workspace(t, box, prepare(t, box, code, script(":")), code).Run(t.Context(), Program{
		Args:  script("trap 'printf saved; exit 0' TERM; printf 'go on\\nst'; sleep 0.05; echo op; while :; do sleep 0.05; done").Args,
		Watch: func(line string) bool { last = line; return line != "stop\n" },
	})
	if err != nil || exit.Stopped != WatchLimit || last != "saved" {
		t.Errorf("it ended with %q, %+v, %v", last, exit, err)
	}
}
