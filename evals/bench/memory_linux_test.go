package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// BenchmarkMemory runs the workload in the real program, with one search that loads every file.
func BenchmarkMemory(b *testing.B) {
	program, whole := compile(b, "./cmd/saturday"), checkout(b, codeVariable)
	peak := func(dir string) (memory, size float64) {
		code := load(b, dir)
		w, url := newWorkload(b, code, 60)
		w.Script = func(request model.Request) modeltest.Turn {
			turn := w.play(request)
			if offers(request, "report_finding") && w.turn == 1 {
				turn.Calls = append(turn.Calls, modeltest.Call("search", query{Pattern: "in no file at all", In: "**"}))
			}
			return turn
		}
		command := saturday(b, program, "scout", dir, "--topic", "correctness", "--cap", "100", "--model", opus)
		command.Env = append(command.Env, "SATURDAY_MODEL_URL="+url, "SATURDAY_MODEL_KEY=test")
		for _, e := range code.Entries() {
			size += float64(e.Size)
		}
		return highWater(b, command), size
	}
	memory, size := peak(whole)
	halfMemory, halfSize := peak(halve(b, whole, load(b, whole)))
	row("peak memory, GB", memory/1e9, 1, "on %.0f MB of files", size/1e6)
	row("growth of memory / of the repository", (memory/halfMemory)/(size/halfSize), 1, "%.0f MB on every second file (%.0f MB)", halfMemory/1e6, halfSize/1e6)
}

// highWater runs a program and gives its peak resident bytes. The figure from wait4 will not do: a child inherits it
// from this process.
func highWater(b *testing.B, command *exec.Cmd) (peak float64) {
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	for ; ; time.Sleep(5 * time.Millisecond) {
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			break
		}
		must(fmt.Sscan(rest, &peak))
	}
	if err := command.Wait(); err != nil {
		b.Fatal(err)
	}
	return peak * 1024
}

// halve makes a repository of every second file, which borrows the objects of the first.
func halve(b *testing.B, dir string, code *snapshot.Snapshot) string {
	half := filepath.Join(b.TempDir(), "half")
	git := func(input string, args ...string) string {
		command := exec.Command("git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
		command.Stdin, command.Stderr = strings.NewReader(input), os.Stderr
		return strings.TrimSpace(string(must(command.Output())))
	}
	git("", "init", "-q", half)
	objects := git("", "-C", dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err := os.WriteFile(filepath.Join(half, ".git/objects/info/alternates"), []byte(objects+"\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	var index strings.Builder
	for i, e := range code.Entries() {
		if i%2 == 0 && e.Mode == snapshot.Regular && e.Size > 0 {
			fmt.Fprintf(&index, "100644 %s\t%s\x00", e.ID, e.Path)
		}
	}
	git(index.String(), "-C", half, "update-index", "-z", "--index-info")
	git("", "-C", half, "update-ref", "HEAD", git("half", "-C", half, "commit-tree", git("", "-C", half, "write-tree", "--missing-ok")))
	return half
}
