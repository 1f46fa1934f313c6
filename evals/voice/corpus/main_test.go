package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/testenv"
)

func TestPairsComeFromThePinnedCommit(t *testing.T) {
	testenv.Clear(t)
	host, dir := t.TempDir(), t.TempDir()
	run := func(args ...string) string {
		out, err := git(t.Context(), append([]string{"-C", host, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	commit := func(files map[string]string) string {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(host, "texts", name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		run("-C", "texts", "add", ".")
		run("-C", "texts", "commit", "-qm", "texts")
		return run("-C", "texts", "rev-parse", "HEAD")
	}
	run("init", "-q", "texts")
	pinned := commit(map[string]string{"h": `[{"t": "h0"}, {"t": "h1"}]`, "a": `["a0", "a1"]`, "b": `{"k": ["b0", "b1"]}`})
	commit(map[string]string{"a": `["changed", "later"]`})

	if err := download(t.Context(), "texts "+pinned+"\ntune/set h:[]t a b:k\n", host, dir); err != nil {
		t.Fatal(err)
	}
	sets, err := pairs.Read(filepath.Join(dir, "tune"))
	want := []pairs.Pair{{Plain: "h0", Machine: "a0"}, {Plain: "h1", Machine: "a1"}, {Plain: "h0", Machine: "b0"}, {Plain: "h1", Machine: "b1"}}
	if err != nil || !slices.Equal(sets[0].Pairs, want) {
		t.Errorf("got %+v, %v", sets, err)
	}
}
