//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// processes lists this machine's processes, where it has ps.
func processes(ctx context.Context) (all []process) {
	table, _ := exec.CommandContext(ctx, "/bin/ps", "-axo", "pid=,ppid=,rss=").Output()
	for line := range strings.Lines(string(table)) {
		var p process
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.resident); err == nil {
			p.resident <<= 10
			all = append(all, p)
		}
	}
	return all
}

// totalMemory is zero if it cannot be read.
func totalMemory(ctx context.Context) (total int64) {
	size, _ := exec.CommandContext(ctx, "/usr/sbin/sysctl", "-n", "hw.memsize").Output()
	_, _ = fmt.Sscan(string(size), &total)
	return total
}

func writtenToMemory([]process) int64 { return 0 }

func whiteout(string) error { return errors.ErrUnsupported }
