package patch_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// awkward returns two versions of a file whose lines look like parts of a diff.
func awkward(r *rand.Rand) (before, after string) {
	words := []string{"", " ", "a", "b", "c", "é", "\xe9", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", `\ No newline at end of file`, "- ", "\ufeff"}
	ends := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[r.IntN(3)]
	line := func() string { return words[r.IntN(len(words))] + ends[r.IntN(len(ends))] }
	for range r.IntN(60) {
		switch text := line(); r.IntN(14) {
		case 0:
			before += text
		case 1:
			after += text
		default:
			before, after = before+text, after+text
		}
	}
	unend := func(text string) string { return strings.TrimSuffix(text, []string{"\n", "", ""}[r.IntN(3)]) }
	return unend(before), unend(after)
}

func TestBetweenAndApplyAgreeWithGit(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 7))
	before, after := map[string]string{}, map[string]string{}
	for i := range 600 {
		name := fmt.Sprintf([]string{"f%d", "a b/%d c.txt", "b/ü%d", "a/%d b/x"}[i%4], i)
		before[name], after[name] = awkward(r)
		switch r.IntN(8) {
		case 0:
			delete(before, name)
		case 1:
			delete(after, name)
		}
	}
	base, changed := snapshot.FromFiles(before), snapshot.FromFiles(after)
	diff, err := patch.Between(t.Context(), base, changed)
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t, before)
	repo.Feed(string(diff), "apply", "--index", "--whitespace=nowarn")
	for name, want := range after {
		if got, err := os.ReadFile(filepath.Join(repo.Dir, name)); err != nil || string(got) != want {
			t.Fatalf("git apply made %s %q, want %q (%v)", name, got, want, err)
		}
	}
	for writer, text := range map[string]string{"Between": string(diff), "git": repo.Git("diff", "--cached", "--no-renames")} {
		changes, err := parse(t, text).Apply(t.Context(), base)
		if err != nil || !slices.Equal(base.With(changes...).Entries(), changed.Entries()) {
			t.Errorf("the diff by %s did not give the changed tree: %v", writer, err)
		}
	}
}

func TestApplyRefusesAMisfit(t *testing.T) {
	base := snapshot.FromFiles(map[string]string{"x": "other\n", "dir/y": "a\nb\n"})
	create := func(name string) string { return "--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+x\n" }
	for name, diff := range map[string]string{
		"other text": plain, "no such file": strings.ReplaceAll(plain, "/x", "/z"),
		"exists": create("x"), "below a file": create("x/y"), "over a folder": create("dir"),
		"partial deletion":       "--- a/dir/y\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n",
		"unseen deletion":        "diff --git a/x b/x\ndeleted file mode 100644\n",
		"mode":                   "diff --git a/x b/x\nold mode 100644\nnew mode 100755\n",
		"copy of a changed file": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-other\n+b\ndiff --git a/x b/z\ncopy from x\ncopy to z\n",
		"rename onto":            "diff --git a/x b/dir/y\nrename from x\nrename to dir/y\n",
	} {
		if changes, err := parse(t, diff).Apply(t.Context(), base); !errors.Is(err, patch.ErrMismatch) {
			t.Errorf("%s: %+v, %v", name, changes, err)
		}
	}
}
