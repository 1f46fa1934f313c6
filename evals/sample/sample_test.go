package sample_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/saturday/saturday/evals/sample"
)

func create(t *testing.T, dir string) (commit string) {
	t.Helper()
	if err := sample.Create(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "git", "--git-dir", filepath.Join(dir, ".git"), "rev-parse", "HEAD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestCreateGivesOneCommitEverywhere(t *testing.T) {
	first := create(t, t.TempDir())
	t.Setenv("GIT_AUTHOR_NAME", "another user")
	t.Setenv("TZ", "Asia/Tokyo")
	if second := create(t, filepath.Join(t.TempDir(), "new", "café shop")); second != first {
		t.Errorf("got commits %s and %s", first, second)
	}
}

func TestCreateLosesNothing(t *testing.T) {
	made, other := t.TempDir(), t.TempDir()
	create(t, made)
	for dir, refused := range map[string]bool{made: false, other: true} {
		readme := filepath.Join(dir, "README.md")
		if err := os.WriteFile(readme, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := sample.Create(t.Context(), dir)
		if text, _ := os.ReadFile(readme); string(text) != "mine" || (err != nil) != refused {
			t.Errorf("refused = %t: got %v, and the README holds %q", refused, err, text)
		}
	}
}

func TestCreateCanBeRepeatedAfterAFailure(t *testing.T) {
	dir, path := t.TempDir(), os.Getenv("PATH")
	t.Setenv("PATH", "")
	if sample.Create(t.Context(), dir) == nil {
		t.Fatal("made a repository without git")
	}
	t.Setenv("PATH", path)
	create(t, dir)
}
