//go:build unix

package sandbox

import (
	"os/exec"
	"syscall"
)

// ownGroup makes cancelling cmd end its children too. A new session also keeps it from the owner's terminal.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
