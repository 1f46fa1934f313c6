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

// pinned is the program's path in the isolated process. It does not exist outside.
const pinned = "/pinned/claude"

// Isolated reports whether the test is running in isolation. If not, it runs the test again in an isolated process,
// fails if that one does, and reports false; the caller then returns. That process has an empty environment, and sees
// only the system's programs and the module, read-only.
func Isolated(t *testing.T) bool {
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
	args := []string{"--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", root} {
		args = append(args, "--ro-bind-try", path, path)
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
