// Package claudecodetest runs the pinned Claude Code that "make test" installs, against a scripted server.
//
// A test calls Isolated, and then Install. The program then has a scratch home, a dummy login, a network with only
// loopback, and no view of this machine's homes or settings.
package claudecodetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/testenv"
)

// Pinned is the folder of the pinned programs in the isolated process. It does not exist outside.
const Pinned = "/pinned"

const pinned = Pinned + "/claude"

// Isolated reports whether the test is running in isolation. If not, it runs the test again in an isolated process,
// fails if that one does, and reports false; the caller then returns. That process has an empty environment, and sees
// only the system's programs and the module, read-only.
// Each of tools, a path below .tools, appears beside the program under its last name.
func Isolated(t *testing.T, tools ...string) bool {
	t.Helper()
	if _, err := os.Stat(pinned); err == nil {
		return true
	}
	if runtime.GOOS != "linux" {
		testenv.LeaveOut(t, "needs a network namespace, which only Linux has")
	}
	root := testenv.Root(t)
	program := testenv.Tool(t, filepath.Join(root, ".tools", "claude-code", "node_modules", "claude-code", "claude"))
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	// The machine's own /proc is kept, since a sandbox cannot start inside one whose /proc is partly covered.
	args := []string{"--unshare-user-try", "--unshare-net", "--unshare-ipc", "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", root} {
		args = append(args, "--ro-bind-try", path, path)
	}
	for _, tool := range tools {
		args = append(args, "--ro-bind", filepath.Join(root, ".tools", tool), filepath.Join(Pinned, filepath.Base(tool)))
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	args = append(args, "--ro-bind", program, pinned, "--ro-bind", self, "/pinned/test", "--chdir", dir, "/pinned/test", "-test.v", "-test.timeout=3m", "-test.run="+only)
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "bwrap"), args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("in isolation: %v\n%s", err, out)
	}
	return false
}
