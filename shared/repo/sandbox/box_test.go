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
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

func openBox(t *testing.T, home, checkout string) *Box {
	testenv.SystemTool(t, "bwrap")
	env := map[string]string{"HOME": home, "PATH": "/usr/bin:/bin:" + checkout + "/bin", "SATURDAY_MODEL_KEY": "owner's key"}
	box, err := Runner{Checkout: checkout, Getenv: func(name string) string { return env[name] }}.Open(t.Context())
	if err != nil {
		testenv.LeaveOut(t, err.Error())
	}
	return box
}

func script(text string) Step { return Step{Args: []string{"bash", "-c", text}} }

func prepare(t *testing.T, box *Box, code *snapshot.Snapshot, step Step) *Base {
	base, err := box.Prepare(t.Context(), t.TempDir(), code, func(run func(Step) (Exit, error)) error {
		exit, err := run(step)
		if !exit.OK() {
			return errors.Join(err, fmt.Errorf("set-up said: %s", exit.Output))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return base
}

func TestEachRunSeesItsOwnCodeOverAnUnchangedSetUp(t *testing.T) {
	for _, overlays := range []bool{true, false} {
		box := openBox(t, t.TempDir(), t.TempDir())
		box.overlays = box.overlays && overlays
		code := snapshot.FromFiles(map[string]string{"same": "1", "edited": "2", "gone": "3", "rewritten": "4", "folder": "5"})
		base := prepare(t, box, code, script("echo $PWD/edited > path; echo -n 6 > ~/cache; echo -n 7 > ../downloads/d; echo x > rewritten"))
		edited := code.With(
			snapshot.Change{Path: "edited", Data: []byte("E")}, snapshot.Change{Path: "gone", Delete: true},
			snapshot.Change{Path: "folder", Delete: true}, snapshot.Change{Path: "folder/new", Data: []byte("N")})
		step := script("cat same $(cat path) gone rewritten folder/new folder ~/cache ../downloads/d 2>/dev/null\n" +
			"for f in same path ~/cache ../downloads/d; do (echo spoiled > $f) 2>/dev/null; done")
		for i, want := range []string{"1E4N67", "1234567", "1E4N67"} {
			exit, err := box.Run(t.Context(), base, []*snapshot.Snapshot{edited, code}[i%2], step)
			if err != nil || string(exit.Output) != want {
				t.Errorf("overlays %v, run %d: got %q, want %q (%v)", overlays, i, exit.Output, want, err)
			}
		}
	}
}

func TestOnlySetUpHasTheNetworkAndNeitherSeesTheOwnersFiles(t *testing.T) {
	home, checkout := t.TempDir(), t.TempDir()
	planted := []string{filepath.Join(home, "planted"), filepath.Join(checkout, "bin", "planted")}
	for _, name := range planted {
		testenv.Want(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("owner's file"), 0o600)), nil)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Want(t, err, nil)
	defer listener.Close()
	step := script(fmt.Sprintf("{ cat %s; env; : <> /dev/tcp/127.0.0.1/%d && echo connected; } 2>&1 | tee said",
		strings.Join(planted, " "), listener.Addr().(*net.TCPAddr).Port))
	step.Network = true

	box, code := openBox(t, home, checkout), snapshot.FromFiles(nil)
	base := prepare(t, box, code, step)
	if said, _ := os.ReadFile(filepath.Join(base.Root(), "code", "said")); !strings.Contains(string(said), "connected") || strings.Contains(string(said), "owner's") {
		t.Errorf("set-up: %s", said)
	}
	exit, err := box.Run(t.Context(), base, code, step)
	if said := string(exit.Output); err != nil || !strings.Contains(said, "refused") || strings.Contains(said, "owner's") {
		t.Errorf("a run: %s (%v)", said, err)
	}
}

func TestLimitsEndEverythingThatACommandStarted(t *testing.T) {
	box, code := openBox(t, t.TempDir(), t.TempDir()), snapshot.FromFiles(nil)
	base := prepare(t, box, code, script("true"))
	mark := fmt.Sprintf("60.%d", os.Getpid())
	for want, c := range map[Limit]struct {
		script string
		limits Limits
	}{
		"":           {"exit", Limits{}},
		TimeLimit:    {"trap '' TERM", Limits{Time: 300 * time.Millisecond}},
		MemoryLimit:  {"printf -v big %40000000s", Limits{Memory: 30 << 20}},
		ProcessLimit: {"for i in {1..20}; do sleep " + mark + " & done", Limits{Processes: 15}},
		OutputLimit:  {"yes", Limits{Output: 1000}},
	} {
		step := script("setsid sleep " + mark + " &\n" + c.script + "\nwait")
		step.Limits = c.limits
		if exit, err := box.Run(t.Context(), base, code, step); err != nil || exit.Stopped != want || len(exit.Output) > 1000 {
			t.Errorf("want %q, got %q with %d bytes of output (%v)", want, exit.Stopped, len(exit.Output), err)
		}
	}
	alive := func(p process) bool {
		args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
		return strings.Contains(string(args), mark)
	}
	for tries := 0; slices.ContainsFunc(processes(t.Context()), alive); tries++ {
		if time.Sleep(50 * time.Millisecond); tries == 100 {
			t.Fatal("a process outlived its run")
		}
	}
}

func TestAReportMustBeARegularFile(t *testing.T) {
	home := t.TempDir()
	planted := filepath.Join(home, "planted")
	testenv.Want(t, os.WriteFile(planted, []byte("owner's file"), 0o600), nil)
	box, code := openBox(t, home, t.TempDir()), snapshot.FromFiles(nil)
	base := prepare(t, box, code, script("true"))
	for command, want := range map[string]string{"echo -n report >": "report", "mkfifo": "", "ln -s " + planted: ""} {
		if exit, err := box.Run(t.Context(), base, code, script(command+" "+Report)); err != nil || !exit.OK() || string(exit.Report) != want {
			t.Errorf("%s: %q (%v)", command, exit.Report, err)
		}
	}
}

// leaky is a real sandbox with a fault.
type leaky struct {
	backend
	fault func(*view)
}

func (l leaky) wrap(v view, argv []string) []string {
	l.fault(&v)
	return l.backend.wrap(v, argv)
}

func TestTheSelfCheckRefusesASandboxThatLeaks(t *testing.T) {
	home := t.TempDir()
	box := openBox(t, home, t.TempDir())
	for want, fault := range map[string]func(*view){
		"reach a listener": func(v *view) { v.network = true },
		"read a file":      func(v *view) { v.readable, _ = filepath.Glob(home + "/.*") },
		"does not start":   func(v *view) { v.root += "/missing" },
	} {
		if err := selfCheck(t.Context(), box.host, leaky{box.backend, fault}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("the self-check left %v", left)
	}
}

func TestTheMacProfileDeniesByDefaultAndTakesPathsAsParameters(t *testing.T) {
	root := filepath.Join(t.TempDir(), `"))(allow default)`)
	testenv.Want(t, os.Mkdir(root, 0o700), nil)
	for _, network := range []bool{false, true} {
		argv := seatbelt{host: host{getenv: func(string) string { return "" }}}.wrap(view{root: root, network: network}, []string{"true"})
		profile := argv[slices.Index(argv, "-p")+1]
		if !strings.Contains(profile, "(deny default)") || strings.Contains(profile, "allow default") ||
			strings.Contains(profile, "allow network") != network || strings.Count(profile, "file-write*") != 1 {
			t.Errorf("network %v:\n%s", network, profile)
		}
	}
}
