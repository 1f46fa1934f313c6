package snapshot_test

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

// The benchmarks run on the checkout that this variable names.
const benchRepo = "SATURDAY_BENCH_REPO"

func open(b *testing.B) *snapshot.Snapshot {
	b.Helper()
	if os.Getenv(benchRepo) == "" {
		b.Skipf("left out: set %s to a large checkout", benchRepo)
	}
	repo, err := git.Open(b.Context(), os.Getenv(benchRepo))
	if err != nil {
		b.Fatal(err)
	}
	s, err := repo.Snapshot(b.Context(), "HEAD")
	if err != nil {
		b.Fatal(err)
	}
	return s
}

func search(b *testing.B, s *snapshot.Snapshot, q snapshot.Query) int {
	b.Helper()
	found, err := s.Search(b.Context(), q)
	if err != nil {
		b.Fatal(err)
	}
	return len(found.Matches)
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		open(b).Close()
	}
}

func BenchmarkReadAll(b *testing.B) {
	s := open(b)
	defer s.Close()
	for b.Loop() {
		if err := s.Each(b.Context(), s.Entries(), func(snapshot.Entry, string) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkSearch times each query in turn with ripgrep, so that both meet the same load. Both
// return every matching line.
func BenchmarkSearch(b *testing.B) {
	s := open(b)
	defer s.Close()
	rg := testenv.Tool(b, "rg")
	start := time.Now()
	search(b, s, snapshot.Query{Pattern: "load every file"})
	b.Logf("the first search, which loads %d files, took %v", len(s.Entries()), time.Since(start).Round(time.Millisecond))

	for _, bench := range []struct {
		name  string
		query snapshot.Query
	}{
		{"literal", snapshot.Query{Pattern: "InsecureSkipVerify", Literal: true}},
		{"common-literal", snapshot.Query{Pattern: "err != nil", Literal: true}},
		{"ignore-case", snapshot.Query{Pattern: "password", Literal: true, IgnoreCase: true}},
		{"regexp", snapshot.Query{Pattern: `func \(\w+ \*?\w+\) Delete\w*\(`}},
		{"alternatives", snapshot.Query{Pattern: `\b(todo|fixme|hack)\b`, IgnoreCase: true}},
		{"short-literal", snapshot.Query{Pattern: `\d+\.\d+\.\d+\.\d+`}},
		{"no-literal", snapshot.Query{Pattern: `[0-9a-f]{40}`}},
		{"every-line", snapshot.Query{Pattern: `\w+\s+\d{12}`}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			var theirs time.Duration
			var lines, theirLines int
			for b.Loop() {
				lines = search(b, s, bench.query)
				b.StopTimer()
				start := time.Now()
				theirLines = ripgrep(b, rg, bench.query)
				theirs += time.Since(start)
				b.StartTimer()
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(b.Elapsed())/float64(theirs), "x-ripgrep")
			b.ReportMetric(float64(lines), "lines")
			b.ReportMetric(float64(theirLines), "ripgrep-lines")
			b.ReportMetric(float64(memory.Sys>>20), "peak-MB")
		})
	}
}

// ripgrep searches the same files as a snapshot of a clean checkout, and counts the lines it prints.
func ripgrep(b *testing.B, rg string, q snapshot.Query) int {
	b.Helper()
	args := []string{"--no-config", "--hidden", "--no-ignore", "--glob=!.git", "--line-number", "--regexp=" + q.Pattern}
	if q.Literal {
		args = append(args, "--fixed-strings")
	}
	if q.IgnoreCase {
		args = append(args, "--ignore-case")
	}
	cmd := exec.CommandContext(b.Context(), rg, append(args, ".")...)
	cmd.Dir = os.Getenv(benchRepo)
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1: no match
		b.Fatal(err)
	}
	return bytes.Count(out, []byte("\n"))
}
