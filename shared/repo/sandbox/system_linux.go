package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// processes lists this machine's processes. One that ends meanwhile is left out.
func processes(context.Context) (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The fields follow the program's name, which is in brackets and may hold anything. See proc_pid_stat(5).
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 21 {
			parent, _ := strconv.Atoi(fields[1])
			pages, _ := strconv.ParseInt(fields[21], 10, 64)
			all = append(all, process{pid, parent, pages * int64(os.Getpagesize())})
		}
	}
	return all
}

// totalMemory is zero if it cannot be read.
func totalMemory(context.Context) int64 {
	var kilobytes int64
	info, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(info), "MemTotal: %d", &kilobytes)
	return kilobytes << 10
}

// writtenToMemory is the size of the files that the processes wrote to their overlay, which keeps them in memory.
func writtenToMemory(tree []process) int64 {
	const overlayType = 0x794c7630
	var fs syscall.Statfs_t
	if len(tree) == 0 || syscall.Statfs(fmt.Sprintf("/proc/%d/root%s", tree[len(tree)-1].pid, mountPoint), &fs) != nil || fs.Type != overlayType {
		return 0
	}
	return int64(fs.Blocks-fs.Bfree) * int64(fs.Bsize) //nolint:unconvert // Bsize is 32 bits wide on some processors
}

// whiteout makes the marker with which an overlay's layer deletes a file of the layer below.
func whiteout(name string) error { return syscall.Mknod(name, syscall.S_IFCHR, 0) }
