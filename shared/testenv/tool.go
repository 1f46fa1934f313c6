// Package testenv gives tests the programs they need and an environment that reaches no account.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tool returns the path of a program that "make test" installs, such as moto_server or sam. If it is
// missing, the test is skipped under plain "go test" and fails under "make test" and in CI.
// For chromium and bwrap it is SystemTool.
func Tool(t testing.TB, name string) string {
	t.Helper()
	if name == "chromium" || name == "bwrap" {
		return SystemTool(t, name)
	}
	return need(t, name, "run make test", inCI() || os.Getenv("SATURDAY_TEST_TOOLS") != "")
}

// SystemTool returns the path of a program that only the system's package manager can install.
// If it is missing, the test fails in CI and is skipped anywhere else.
func SystemTool(t testing.TB, name string) string {
	t.Helper()
	return need(t, name, "install it with your package manager", inCI())
}

// LeaveOut skips a test that this machine cannot run. In CI, which must run them all, it fails the test.
func LeaveOut(t testing.TB, why string) {
	t.Helper()
	leaveOut(t, why, inCI())
}

func leaveOut(t testing.TB, why string, required bool) {
	t.Helper()
	if required {
		t.Fatalf("%s", why)
	} else {
		t.Skipf("left out: %s", why)
	}
}

func need(t testing.TB, name, remedy string, required bool) string {
	t.Helper()
	path, found := Find(t, name)
	if !found {
		leaveOut(t, "needs "+name+"; "+remedy, required)
	}
	return path
}

// Find looks for a program in the module's .tools/bin and then on PATH.
func Find(t testing.TB, name string) (path string, found bool) {
	t.Helper()
	for _, candidate := range []string{filepath.Join(Root(t), ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, true
		}
	}
	return "", false
}

// Root returns the folder of the go.mod above the working directory. Call it before t.Chdir.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory; ask for tools before changing directory")
	return ""
}

func inCI() bool {
	value := os.Getenv("CI")
	return value != "" && value != "false" && value != "0"
}
