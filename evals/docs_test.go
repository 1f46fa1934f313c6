package evals_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/wire"
)

// workingTree moves to the top of the project, and reads what git would commit there.
func workingTree(t *testing.T) map[string]string {
	empty := filepath.Join(gittest.New(t, nil).Dir, ".git") // so that a copy with no history is checked too
	t.Chdir("..")
	out, err := exec.CommandContext(t.Context(), "git", "--git-dir", empty, "--work-tree", ".", "ls-files", "-z", "--others", "--exclude-standard").Output()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		if data, err := os.ReadFile(name); err == nil { // the list ends in an empty name
			files[name] = string(data)
		}
	}
	return files
}

func inManual(name string) bool {
	return name == "README.md" || under(name, "docs") && path.Ext(name) == ".md"
}

func TestOurManualPassesTheVoiceGuard(t *testing.T) {
	args := []string{"voice", "--rules", ".saturday/voice.yaml"}
	for name := range workingTree(t) {
		if inManual(name) {
			args = append(args, name)
		}
	}
	run := func(text string, args ...string) (int, string) {
		var out strings.Builder
		exit := cli.Run(t.Context(), args, cli.Process{
			System: wire.System{Getenv: func(string) string { return "" }}, In: strings.NewReader(text), Out: &out, Err: &out,
		})
		return exit, out.String()
	}
	if exit, _ := run("It is seamless.", "voice", "-"); exit != 1 {
		t.Errorf("a banned word got exit status %d", exit)
	}
	if exit, _ := run("", args...); exit == 0 {
		return
	}
	t.Error("the manual does not pass saturday voice")
	for _, name := range args[3:] {
		if exit, out := run("", "voice", name); exit != 0 {
			t.Log(out)
		}
	}
}

func TestOurManualHasNotDrifted(t *testing.T) {
	files := workingTree(t)
	const planted = "docs/planted.md"
	files[planted] = "See [the guide](no-such-guide.md).\n"
	report, err := docdrift.Engine{}.Check(t.Context(), drift.Query{Code: snapshot.FromFiles(files)})
	if err != nil {
		t.Fatal(err)
	}
	caught := false
	for _, f := range slices.Concat(report.Findings, report.Doubts) {
		for _, e := range f.Evidence {
			if e.Path == planted {
				caught = true
			} else if inManual(e.Path) {
				t.Errorf("%s: %s", e.Where(), f.Text())
			}
		}
	}
	if !caught {
		t.Error("a planted broken link was not found")
	}
}
