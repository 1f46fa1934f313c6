package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// BenchmarkMemory runs the workload in the real program, with one search that loads every file.
func BenchmarkMemory(b *testing.B) {
	program, whole := compile(b, "./cmd/saturday"), checkout(b, codeVariable)
	peak := func(dir string) (memory, size float64) {
		code := load(b, dir)
		w, url := newWorkload(b, code)
		w.Script = func(request model.Request) modeltest.Turn {
			turn := w.play(request)
			if offers(request, "report_finding") && w.calls == 1 {
				turn.Calls = append(turn.Calls, modeltest.Call("search", query{Pattern: "in no file at all", In: "**"}))
			}
			return turn
		}
		command := saturday(b, program, "scout", dir, "--topic", "correctness", "--cap", "10", "--model", opus)
		command.Env = append(command.Env, "SATURDAY_MODEL_URL="+url, "SATURDAY_MODEL_KEY=test")
		for _, e := range code.Entries() {
			size += float64(e.Size)
		}
		return highWater(b, command), size
	}
	memory, size := peak(whole)
	halfMemory, halfSize := peak(subset(b, whole, func(i int, _ string) bool { return i%2 == 0 }))
	row("peak memory, GB", memory/1e9, 1, "on %.0f MB of files", size/1e6)
	row("growth of memory / of the repository", (memory/halfMemory)/(size/halfSize), 1, "%.0f MB on every second file (%.0f MB)", halfMemory/1e6, halfSize/1e6)
}

// highWater runs a program and gives its peak resident bytes. The figure from wait4 will not do: a child inherits it
// from this process.
func highWater(b *testing.B, command *exec.Cmd) (peak float64) {
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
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
	// A run that reaches its cap before it has read a large repository exits with 1.
	if err := command.Wait(); err != nil && (command.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), "partial")) {
		b.Fatalf("%v\n%s", err, output.String())
	}
	return peak * 1024
}
