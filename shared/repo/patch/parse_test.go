package patch_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const (
	hunk  = "@@ -1 +1 @@\n-a\n+b\n"
	plain = "diff --git a/x b/x\n--- a/x\n+++ b/x\n" + hunk
)

func parse(t *testing.T, diff string) patch.Patch {
	t.Helper()
	p, err := patch.Parse([]byte(diff))
	if err != nil {
		t.Fatalf("%v\n%s", err, diff)
	}
	return p
}

func TestReadsAPatchHoweverItWasSaved(t *testing.T) {
	before := map[string]string{"café menu.md": "one\n-- two\n", "old name.txt": "stays\nthe same\n", "gone": "x\n", `q"uote`: "1\n"}
	repo := gittest.New(t, before)
	repo.Git("mv", "old name.txt", "né b.txt")
	repo.Git("rm", "-q", "gone")
	repo.Commit(map[string]string{"café menu.md": "one\n++ three", "empty": "", `q"uote`: "2\n"})
	repo.Git("commit", "--amend", "-qm", "Fix it\n\n- a list\n+ in the message\n--- and a rule")
	diff := repo.Git("diff", "-M", "HEAD~", "HEAD") + "\n"
	mail := repo.Git("format-patch", "-1", "--stdout") + "\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(diff, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := []snapshot.Change{
		{Path: "café menu.md", Data: []byte("one\n++ three")}, {Path: "empty"}, {Path: "gone", Delete: true},
		{Path: "né b.txt", Data: []byte("stays\nthe same\n")}, {Path: "old name.txt", Delete: true}, {Path: `q"uote`, Data: []byte("2\n")},
	}
	for name, saved := range map[string]string{
		"diff": diff, "mail": mail, "show": repo.Git("show"), "BOM": "\ufeff" + diff, "UTF-16": wide,
		"CRLF": strings.ReplaceAll(diff, "\n", "\r\n"), "CRLF mail": strings.ReplaceAll(mail, "\n", "\r\n"),
		"no final newline": strings.TrimSuffix(diff, "\n"), "blank lines": "\n\n" + diff + "\n\n", "fenced": "```diff\n" + diff + "```\n",
		"unquoted": repo.Git("-c", "core.quotePath=false", "diff", "HEAD~", "HEAD"),
		"mnemonic": repo.Git("-c", "diff.mnemonicPrefix=true", "diff", "HEAD~"),
		"reversed": repo.Git("diff", "-R", "HEAD", "HEAD~"),
	} {
		t.Run(name, func(t *testing.T) {
			p := parse(t, saved)
			if files, lines := p.Stat(); files != 5 || lines != 5 {
				t.Errorf("%d files, %d lines", files, lines)
			}
			if got, err := p.Apply(t.Context(), snapshot.FromFiles(before)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestReadsASeries(t *testing.T) {
	repo := gittest.New(t, map[string]string{"x": "a\n"})
	repo.Commit(map[string]string{"x": "b\n", "passing": "by\n"})
	repo.Commit(map[string]string{"x": "c\n"})
	repo.Remove("passing")
	p := parse(t, repo.Git("format-patch", "-3", "--stdout"))
	got, err := p.Apply(t.Context(), snapshot.FromFiles(map[string]string{"x": "a\n"}))
	if err != nil || len(got) != 1 || string(got[0].Data) != "c\n" || !slices.Equal(p.Paths(), []string{"passing", "x"}) {
		t.Errorf("got %+v, %v, %q", got, err, p.Paths())
	}
}

func TestSeesEveryFileThatGitWouldWrite(t *testing.T) {
	hidden := "--- /dev/null\n+++ b/hidden\t2026-01-01 00:00:00\n@@ -0,0 +1 @@\n+x\n"
	for _, diff := range []string{plain + hidden, hidden + plain, plain + "-- \n2.39\n\n" + hidden} {
		if got := parse(t, diff).Paths(); !slices.Equal(got, []string{"hidden", "x"}) {
			t.Errorf("%q in\n%s", got, diff)
		}
	}
}

func TestMarksBinaryFiles(t *testing.T) {
	repo := gittest.New(t, map[string]string{"a": "\x00\x01", "z": "a\n"})
	repo.Commit(map[string]string{"a": "\x00\x02", "z": "b\n"})
	for _, how := range []string{"--binary", "--patch", "--text"} {
		if p := parse(t, repo.Git("diff", how, "HEAD~")); len(p.Files) != 2 || !p.Files[0].Binary || p.Files[1].Binary {
			t.Errorf("%s: %+v", how, p.Files)
		}
	}
}

func faulty() map[string]string {
	return map[string]string{
		"first line names another file": "diff --git a/x b/x\n--- a/y\n+++ b/y\n" + hunk,
		"sides differ":                  "diff --git a/x b/x\n--- a/x\n+++ b/y\n" + hunk,
		"rename that is not declared":   "diff --git a/x b/y\n--- a/x\n+++ b/y\n" + hunk,
		"plain sides differ":            "--- a/x\n+++ b/x2\n" + hunk,
		"rename of other files":         "diff --git a/x b/y\nrename from p\nrename to q\n",
		"rename twice":                  "diff --git a/x b/y\nrename from x\nrename to z\nrename to y\n",
		"rename and copy":               "diff --git a/x b/y\nrename from x\ncopy to y\n",
		"new and renamed":               "diff --git a/x b/y\nnew file mode 100644\nrename from x\nrename to y\n",
		"two modes":                     "diff --git a/x b/x\nnew file mode 120000\nnew mode 100644\n",
		"index hides a mode":            "diff --git a/x b/x\ndeleted file mode 120000\nindex 1..0 100644\n",
		"header after a stray line":     plain + "diff --git a/y b/y\nnew file mode 100644\nstray\nnew mode 120000\n",
		"no prefixes":                   "diff --git .github/x .github/x\n--- .github/x\n+++ .github/x\n" + hunk,
		"no prefixes, in folder a":      "diff --git a/x a/x\n--- a/x\n+++ a/x\n" + hunk,
		"absolute":                      "diff --git a//etc/x b//etc/x\n--- a//etc/x\n+++ b//etc/x\n" + hunk,
		"hunk with no file":             hunk,
		"hunk after prose":              plain + "prose\n" + hunk,
		"lines past the count":          plain + "+more\n",
		"lines past a blank":            plain + "\n+more\n",
		"lines past some context":       plain + " context\n+more\n",
		"cut in a hunk":                 strings.TrimSuffix(plain, "+b\n"),
		"cut after the header":          strings.TrimSuffix(plain, hunk),
		"header alone":                  "diff --git a/x b/x\n",
		"huge count":                    "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,99999999999999999999 +1 @@\n-a\n+b\n",
		"merge diff":                    plain + "diff --cc y\n",
		"submodule summary":             plain + "Submodule lib 1234567..89abcde:\n",
		"encoded mail":                  plain + "Content-Transfer-Encoding: base64\n\nZGlmZg==\n",
	}
}

func TestRefusesWhatGitMightReadDifferently(t *testing.T) {
	for name, diff := range faulty() {
		if p, err := patch.Parse([]byte(diff)); err == nil || errors.Is(err, patch.ErrEmpty) {
			t.Errorf("%s: %q, %v", name, p.Paths(), err)
		}
	}
	for _, diff := range []string{"", "\ufeff\r\n", "only words\n"} {
		if _, err := patch.Parse([]byte(diff)); !errors.Is(err, patch.ErrEmpty) {
			t.Errorf("%q: %v", diff, err)
		}
	}
}

func TestNamesTheDamageThatSavingDid(t *testing.T) {
	for end, cause := range map[string]string{"\r": "bare CR", "  \n": "ends in spaces"} {
		if _, err := patch.Parse([]byte(strings.ReplaceAll(plain, "\n", end))); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("lines that end in %q: %v", end, err)
		}
	}
}

// FuzzParse holds that nothing panics, and that applying a patch writes only the paths that it lists.
func FuzzParse(f *testing.F) {
	f.Add([]byte(plain))
	f.Add([]byte("diff --git a/x \"b/\\303\\251\"\ncopy from x\ncopy to \"\\303\\251\"\n"))
	for _, diff := range faulty() {
		f.Add([]byte(diff))
	}
	base := snapshot.FromFiles(map[string]string{"x": "a\n"})
	f.Fuzz(func(t *testing.T, diff []byte) {
		p, err := patch.Parse(diff)
		if err != nil {
			return
		}
		if len(p.Files) == 0 || slices.Contains(p.Paths(), "") {
			t.Fatalf("accepted with the paths %q", p.Paths())
		}
		changes, _ := p.Apply(t.Context(), base)
		for _, c := range changes {
			if !slices.Contains(p.Paths(), c.Path) {
				t.Fatalf("wrote %q, which is not in %q", c.Path, p.Paths())
			}
		}
	})
}
