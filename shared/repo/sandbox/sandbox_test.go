//go:build unix

package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/testenv"
)

const token = "ghp_" + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"

// machine is an owner's computer: a home with a private file in it, and a PATH with only a few programs.
type machine struct {
	t   *testing.T
	env map[string]string
}

func newMachine(t *testing.T, programs ...string) machine {
	home := t.TempDir()
	m := machine{t, map[string]string{"HOME": home, "PATH": filepath.Join(home, "bin"), "SATURDAY_MODEL_KEY": "owner's key"}}
	m.write("private", "owner's file")
	m.write("bin/.keep", "")
	for _, name := range append(programs, "bash", "cat", "sleep", "env", "ls") {
		if err := os.Symlink(testenv.SystemTool(t, name), filepath.Join(home, "bin", filepath.Base(name))); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func sandboxed(t *testing.T) machine {
	m := newMachine(t, testenv.SystemTool(t, "bwrap"))
	if r := m.run(m.script("true")); !r.Ran {
		testenv.LeaveOut(t, r.Output)
	}
	return m
}

func (m machine) write(name, text string) string {
	name = filepath.Join(m.env["HOME"], name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o755)); err != nil {
		m.t.Fatal(err)
	}
	return name
}

// call is a command with the runner that is to run it.
type call struct {
	sandbox.Runner
	sandbox.Command
}

func (m machine) script(script string) call {
	return call{
		sandbox.Runner{Mask: gitleaks.New(), Getenv: func(name string) string { return m.env[name] }},
		sandbox.Command{Name: "The script", Source: "the script's setting", Args: []string{"bash", "-c", script}},
	}
}

func (m machine) approved(script string) call {
	l := m.script(script)
	l.Approves = func([]string) bool { return true }
	return l
}

func (m machine) run(l call) sandbox.Result {
	m.t.Helper()
	r, err := l.Run(m.t.Context(), l.Command, snapshot.FromFiles(map[string]string{"src/a.go": "package a\n", ".env": "A=1\n", ".git/config": ""}))
	if err != nil {
		m.t.Fatal(err)
	}
	return r
}

// Each probe must succeed without the sandbox, or its failure inside would show nothing.
func TestTheSandboxHidesTheMachine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	open, closed := newMachine(t), sandboxed(t)
	for name, probe := range map[string]string{
		"network":         fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port),
		"home":            "cat " + filepath.Join(closed.env["HOME"], "private"),
		"toolchain write": "echo x > " + filepath.Join(closed.env["PATH"], ".keep"),
		"other folder":    "ls " + t.TempDir(),
		"this process":    fmt.Sprintf("kill -0 %d", os.Getpid()),
	} {
		if r := open.run(open.approved(probe)); !r.Passed || r.Sandboxed {
			t.Errorf("%s, with no sandbox: %+v", name, r)
		}
		if r := closed.run(closed.approved(probe)); !r.Ran || r.Passed || !r.Sandboxed {
			t.Errorf("%s, in the sandbox: %+v", name, r)
		}
	}
}

func TestCargoFindsItsCratesButNotItsLogin(t *testing.T) {
	m := sandboxed(t)
	m.write(".cargo/registry/src/crate.rs", "fetched")
	login := m.write(".cargo/credentials.toml", "login")
	r := m.run(m.script("cat ~/.cargo/registry/src/crate.rs ~/.cargo/credentials.toml " + login + " 2>/dev/null"))
	if !strings.Contains(r.Output, "fetched") || strings.Contains(r.Output, "login") {
		t.Errorf("%+v", r)
	}
}

func TestAShimReachesItsVersionsOrSaysWhyNot(t *testing.T) {
	m := sandboxed(t)
	for folder, want := range map[string]string{"versions": "the real one", "unknown": "sandbox may lack"} {
		program := m.write("for-"+folder+"/"+folder+"/tool", "#!/bin/sh\necho the real one")
		m.env["PATH"] = filepath.Dir(m.write("for-"+folder+"/shims/tool", "#!/bin/sh\nexec "+program)) + ":" + m.env["PATH"]
		if r := m.run(m.script("tool")); !strings.Contains(r.Output, want) {
			t.Errorf("%s: %+v", folder, r)
		}
	}
}

func TestAHomeOnPathStaysHidden(t *testing.T) {
	m := sandboxed(t)
	m.env["PATH"] += ":" + m.env["HOME"]
	if r := m.run(m.script("cat " + filepath.Join(m.env["HOME"], "private"))); !r.Ran || r.Passed {
		t.Errorf("%+v", r)
	}
}

func TestInstalledDependenciesAreShownReadOnly(t *testing.T) {
	m := sandboxed(t)
	m.write("checkout/node_modules/.bin/check", "#!/bin/sh\ncat node_modules/rule && ! echo x > node_modules/rule && ! cat "+m.write("checkout/.env", "A=1"))
	m.write("checkout/node_modules/rule", "a rule")
	l := m.script("")
	l.Args, l.Checkout = []string{"./node_modules/.bin/check"}, filepath.Join(m.env["HOME"], "checkout")
	m.env["PATH"] += ":" + l.Checkout // must not bring the checkout's secrets into sight
	if r := m.run(l); !r.Passed || !strings.HasPrefix(r.Output, "a rule") {
		t.Errorf("%+v", r)
	}
}

func TestWithAndWithoutASandbox(t *testing.T) {
	for name, start := range map[string]func(*testing.T) machine{"sandbox": sandboxed, "approved": func(t *testing.T) machine { return newMachine(t) }} {
		t.Run(name, func(t *testing.T) {
			m := start(t)
			t.Setenv("SATURDAY_MODEL_KEY", "owner's key")
			r := m.run(m.approved("ls -A; cat src/a.go; echo x > src/a.go; echo $PWD/src/a.go:1 " + token + "; env; exit 3"))
			if !r.Ran || r.Passed || !strings.HasPrefix(r.Output, "src\npackage a\nsrc/a.go:1 [masked secret]\n") || strings.Contains(r.Output, "owner's") {
				t.Errorf("%+v", r)
			}
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			r = m.run(m.approved("echo > left"))
			if left, err := os.ReadDir(temp); !r.Passed || err != nil || len(left) > 0 {
				t.Errorf("the copy is still there: %v, %v", left, err)
			}
			if r = m.run(m.approved("printf '%0999999d' 1")); !r.Passed || len(r.Output) > 13_000 || !strings.Contains(r.Output, "not shown") {
				t.Errorf("%d bytes of output", len(r.Output))
			}
			slow := m.approved("sleep 600 & sleep 600")
			slow.Limit = 200 * time.Millisecond
			if r = m.run(slow); !r.Ran || r.Passed || !strings.Contains(r.Output, "time limit") {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestTheLimitEndsChildrenToo(t *testing.T) {
	m := newMachine(t)
	pulse := m.write("pulse", "")
	l := m.approved("(for i in {1..500}; do echo >> " + pulse + "; sleep 0.01; done) & wait")
	l.Limit = 300 * time.Millisecond
	m.run(l)
	before, _ := os.ReadFile(pulse)
	time.Sleep(200 * time.Millisecond)
	if after, err := os.ReadFile(pulse); err != nil || len(after) > len(before)+1 {
		t.Errorf("a child lives on: %d beats, then %d (%v)", len(before), len(after), err)
	}
}

func TestSaysWhyItDidNotRun(t *testing.T) {
	missing, broken := newMachine(t), newMachine(t)
	broken.write("bin/bwrap", "#!/bin/sh\necho 'No permissions to create a namespace'; exit 1\n")
	mark := filepath.Join(t.TempDir(), "ran")
	unknown := missing.approved("")
	unknown.Args = []string{"no-such-program"}
	unset, refused := missing.approved(""), missing.script("> "+mark)
	unset.Args, refused.Approves = nil, func([]string) bool { return false }
	for why, l := range map[string]call{
		"not on PATH": missing.script("> " + mark), "No permissions": broken.script("> " + mark), "approved_lint": refused,
		`The script did not run: "no-such-program" was not found; install it, or correct the script's setting.`: unknown,
		"the script's setting is not set": unset,
	} {
		if r := missing.run(l); r.Ran || r.Passed || !strings.Contains(r.Output, why) {
			t.Errorf("want %q, got %+v", why, r)
		}
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("an unapproved command ran with no sandbox")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := unknown.Run(ctx, unknown.Command, snapshot.FromFiles(nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption gave %v", err)
	}
}

func TestOpenAgreesWithRun(t *testing.T) {
	for want, m := range map[bool]machine{true: sandboxed(t), false: newMachine(t)} {
		c := m.approved("true")
		if _, err := c.Open(t.Context()); (err == nil) != want || m.run(c).Sandboxed != want {
			t.Errorf("want %v, got %v", want, err)
		}
	}
}
