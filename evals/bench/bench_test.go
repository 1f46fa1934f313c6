// Package bench_test measures Saturday side by side with the alternatives. Run it with make bench.
package bench_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

// The checkouts to measure on: one with much code, and one with much Markdown.
const (
	codeVariable = "SATURDAY_BENCH_CODE"
	docsVariable = "SATURDAY_BENCH_DOCS"
)

func checkout(b *testing.B, variable string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		b.Fatalf("set %s to a checkout, or run make bench CODE=path DOCS=path", variable)
	}
	return dir
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(b *testing.B, dir string) *snapshot.Snapshot {
	repo := must(git.Open(b.Context(), dir))
	code := must(repo.Snapshot(b.Context(), must(repo.Head(b.Context()))))
	b.Cleanup(func() { _ = code.Close() })
	return code
}

// row prints one line of the table. A miss is reported, not failed: timings are no test.
func row(what string, figure, target float64, detail string, args ...any) {
	verdict := "met"
	if figure > target {
		verdict = "MISSED"
	}
	fmt.Printf("| %-46s | %6.2f | %5.4g | %-6s | %s\n", what, figure, target, verdict, fmt.Sprintf(detail, args...))
}

// sideBySide times two things in turn, so that both meet the same load, and returns their medians.
func sideBySide(rounds int, ours, theirs func(round int) time.Duration) (a, b time.Duration) {
	var as, bs []time.Duration
	for round := range rounds {
		as, bs = append(as, ours(round)), append(bs, theirs(round))
	}
	slices.Sort(as)
	slices.Sort(bs)
	return as[rounds/2], bs[rounds/2]
}

func timeRow(what string, ours, theirs time.Duration, target float64) {
	row(what, float64(ours)/float64(theirs), target, "%.1f ms against %.1f ms", ours.Seconds()*1e3, theirs.Seconds()*1e3)
}

// timed runs a program that must end with one of the exit codes.
func timed(b *testing.B, command *exec.Cmd, codes ...int) time.Duration {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	began := time.Now()
	err := command.Run()
	if !slices.Contains(codes, command.ProcessState.ExitCode()) {
		b.Fatalf("%s: %v\n%s", command, err, &complaint)
	}
	return time.Since(began)
}

// compile builds one of the module's programs as a release would be.
func compile(b *testing.B, pkg string) string {
	program := filepath.Join(b.TempDir(), "program")
	build := exec.Command("go", "build", "-tags", "lambda.norpc", "-ldflags", "-s -w", "-o", program, pkg)
	build.Dir = testenv.Root(b)
	timed(b, build, 0)
	return program
}

// saturday prepares a run of the program in a new home, with none of the user's settings.
func saturday(b *testing.B, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + b.TempDir()}
	return command
}

// scout runs the command in this process, where its clock can be moved.
func scout(ctx context.Context, env map[string]string, now func() time.Time, args ...string) briefing.Briefing {
	var out, complaint bytes.Buffer
	cli.Run(ctx, append([]string{"scout", "--json"}, args...), cli.Process{
		System: wire.System{Getenv: func(name string) string { return env[name] }, Now: now, HTTP: &http.Client{}},
		Out:    &out, Err: &complaint,
	})
	var told briefing.Briefing
	if err := json.Unmarshal(out.Bytes(), &told); err != nil {
		panic(complaint.String())
	}
	return told
}

// subset makes a repository of some of the files, which borrows the objects of the first.
func subset(b *testing.B, dir string, keep func(i int, path string) bool) string {
	part := filepath.Join(b.TempDir(), "part")
	git := func(input string, args ...string) string {
		command := exec.Command("git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
		command.Stdin, command.Stderr = strings.NewReader(input), os.Stderr
		return strings.TrimSpace(string(must(command.Output())))
	}
	git("", "init", "-q", part)
	objects := git("", "-C", dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err := os.WriteFile(filepath.Join(part, ".git/objects/info/alternates"), []byte(objects+"\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	var index strings.Builder
	for i, e := range load(b, dir).Entries() {
		if keep(i, e.Path) && e.Mode == snapshot.Regular && e.Size > 0 {
			fmt.Fprintf(&index, "100644 %s\t%s\x00", e.ID, e.Path)
		}
	}
	git(index.String(), "-C", part, "update-index", "-z", "--index-info")
	git("", "-C", part, "update-ref", "HEAD", git("part", "-C", part, "commit-tree", git("", "-C", part, "write-tree", "--missing-ok")))
	return part
}
