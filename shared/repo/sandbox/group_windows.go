package sandbox

import (
	"os/exec"
	"strconv"
)

// ownGroup makes cancelling cmd end its children too.
func ownGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if cmd.ProcessState != nil { // it has ended, and its id may be another's by now
			return nil
		}
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
