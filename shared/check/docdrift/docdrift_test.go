package docdrift_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

func only(t *testing.T, code *snapshot.Snapshot, ignore ...string) finding.Finding {
	t.Helper()
	found := check(t, code, ignore...).Findings
	if len(found) != 1 {
		t.Fatalf("want one finding, got %q", outline(found))
	}
	return found[0]
}

func TestAnEditIsOfferedOnlyIfItCanBeWritten(t *testing.T) {
	const link = "[a](Setup.md)\n"
	wide := "\xff\xfe" + strings.Join(strings.Split(link, ""), "\x00") + "\x00"
	for page, want := range map[string]int{link: 1, "caf\xe9 " + link: 1, wide: 0} {
		if f := only(t, snapshot.FromFiles(map[string]string{"README.md": page, "setup.md": "Fine."})); len(f.Edits) != want {
			t.Errorf("%q: %d edits, want %d", page, len(f.Edits), want)
		}
	}
}

func TestWording(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{"README.md": "[a](Setup.md) and [b](Setup.md)\n", "setup.md": "Fine."})
	f := only(t, code)
	got := strings.Join([]string{f.Topic, f.Title, f.Body, f.Fix}, "\n")
	const want = `drift
README.md links to Setup.md, which does not exist
The link to Setup.md in README.md is broken: nothing is at that path, so a reader who follows it gets a missing page. ` +
		`The name differs only in letter case, which works on macOS and Windows but not on Linux or GitHub. It is cited in 2 places.
Change it to setup.md.`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if r := check(t, code); r.Documents != 2 {
		t.Errorf("counted %d documents", r.Documents)
	}
}

func TestRecheckFollowsARenamedDocument(t *testing.T) {
	for _, text := range []string{"# Guide\n[a](gone.md)\n", "# Guide\n[a](#gone)\n", "# Guide\n`make all A-ll`\n"} {
		f := only(t, snapshot.FromFiles(map[string]string{"docs/a.md": text, "Makefile": "all:\n"}))
		later := snapshot.FromFiles(map[string]string{"docs/b.md": "\n\n" + text, "Makefile": "all:\n"})
		fresh, holds, err := recheck(t, later, f)
		if err != nil || !holds || fresh.Key != f.Key || fresh.Evidence[0].Where() != "docs/b.md:4" {
			t.Errorf("%q: Recheck = %+v, %v, %v", text, fresh, holds, err)
		}
		if _, holds, err := recheck(t, later, f, "docs"); holds || err != nil {
			t.Errorf("%q, once ignored: Recheck = %v, %v", text, holds, err)
		}
	}
}

func TestIgnoreCoversDocumentsAndTargets(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{"README.md": "[a](api/x.html) [b](gone.md)", "notes/a.md": "[c](lost.md)"})
	if f := only(t, code, "notes", "api/**"); f.Key != "file:gone.md" {
		t.Errorf("found %s", f.Key)
	}
}

func TestEvidenceIsBoundedButTheRepairIsWhole(t *testing.T) {
	files := map[string]string{"docs/start/setup.md": ""}
	for i := range 30 {
		files[fmt.Sprintf("docs/page%d.md", i)] = strings.Repeat("é", 300) + " [a](setup.md)" + strings.Repeat("é", 300)
	}
	code := snapshot.FromFiles(files)
	f := only(t, code)
	if len(f.Evidence) != 11 || len(f.Edits) != 30 || len(f.Evidence[0].Quote) > 200 {
		t.Errorf("%d pieces of evidence, %d edits, quote %q", len(f.Evidence), len(f.Edits), f.Evidence[0].Quote)
	}
	checkPromises(t, code, f)
}

func TestSymlinksAndSubmodules(t *testing.T) {
	repo := gittest.New(t, map[string]string{
		"pkg/README.md": "[from the top](pkg/a.go) [gone](gone.md)",
		"pkg/a.go":      "",
		"GUIDE.md":      "[a](alias/a.go) [b](library/src/b.c) [c](README.md#any) `library/src/b.c`",
	})
	for link, target := range map[string]string{"README.md": "pkg/README.md", "alias": "pkg"} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
			testenv.LeaveOut(t, "needs symbolic links: "+err.Error())
		}
	}
	repo.Git("add", ".")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",library")
	repo.Git("commit", "-m", "Add links")
	if f := only(t, open(t, repo.Dir)); f.Key != "file:pkg/gone.md" {
		t.Errorf("found %s", f.Key)
	}
}

func open(t testing.TB, dir string) *snapshot.Snapshot {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	head, err := repo.Head(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	code, err := repo.Snapshot(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = code.Close() })
	return code
}

// brokenDisk serves README.md and fails on every other file.
type brokenDisk struct{ err error }

func (b brokenDisk) Close() error { return nil }

func (b brokenDisk) Read(_ context.Context, entries []snapshot.Entry) ([][]byte, error) {
	if len(entries) == 1 && entries[0].Path == "README.md" {
		return [][]byte{[]byte("`make all`")}, nil
	}
	return nil, b.err
}

func TestAFaultIsNeverACleanResult(t *testing.T) {
	disk := brokenDisk{errors.New("disk fault")}
	tree := snapshot.Tree{Entries: []snapshot.Entry{{Path: "Makefile", ID: "1", Size: 5}, {Path: "README.md", ID: "2", Size: 10}}}
	if _, err := (docdrift.Engine{}).Check(t.Context(), drift.Query{Code: snapshot.New(tree, disk)}); !errors.Is(err, disk.err) {
		t.Errorf("with an unreadable Makefile: %v", err)
	}
	tree.Truncated = true
	if _, err := (docdrift.Engine{}).Check(t.Context(), drift.Query{Code: snapshot.New(tree, disk)}); !errors.Is(err, snapshot.ErrTooLarge) {
		t.Errorf("with a partial list of files: %v", err)
	}
}

// FuzzCheck holds that any README gives findings whose evidence and edits are sound.
func FuzzCheck(f *testing.F) {
	files := map[string]string{}
	for _, name := range []string{"links", "anchors", "make", "scripts", "paths", "moved"} {
		seed, _ := load(f, "testdata/"+name+".txtar")
		f.Add(seed["README.md"])
		maps.Copy(files, seed)
	}
	base := snapshot.FromFiles(files)
	f.Fuzz(func(t *testing.T, text string) {
		code := base.With(snapshot.Change{Path: "README.md", Data: []byte(text)})
		for _, found := range check(t, code).Findings {
			checkPromises(t, code, found)
		}
	})
}

func TestALongRunOfLinksIsOneFinding(t *testing.T) {
	var pages, anchors strings.Builder
	for i := range 20 {
		fmt.Fprintf(&pages, "[a](page%d.md) ![b](image%d.png)\n", i, i)
		fmt.Fprintf(&anchors, "[c](#part%d) [d](src/file%d.go)\n", i, i)
	}
	code := snapshot.FromFiles(map[string]string{"docs/guide.md": pages.String(), "README.md": anchors.String()})
	var counts []int
	for _, f := range check(t, code).Findings {
		counts = append(counts, len(f.Subjects))
	}
	if want := []int{20, 20, 40}; !slices.Equal(counts, want) { // the README's anchors, the folder src, and the guide
		t.Errorf("the findings cover %v subjects, want %v", counts, want)
	}
}
