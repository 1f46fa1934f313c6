package docdrift_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/history"
)

type files = map[string]string

// gone, as a file's text, deletes the file.
const gone = "\x00"

func commit(repo *gittest.Repo, changes files) string {
	written := maps.Clone(changes)
	for name, text := range changes {
		if text == gone {
			repo.Git("rm", "--quiet", "--", name)
			delete(written, name)
		}
	}
	return repo.Commit(written)
}

func queryOf(t testing.TB, dir string) drift.Query {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	code := open(t, dir)
	return drift.Query{Code: code, History: repo.History(code.Commit())}
}

func run(t testing.TB, q drift.Query) drift.Result {
	t.Helper()
	result, err := docdrift.Engine{}.Check(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// stories are repositories told commit by commit. Each finding is outlined, and followed by the number of the commit that it names.
var stories = []struct {
	name    string
	commits []files
	want    []string
}{
	{"paths that are yet to be made", []files{{
		"CLAUDE.md": "Nothing is installed yet. Put hooks in `.tools/hooks/` or `.github/hooks/`.\n", ".github/workflows/ci.yml": "on: push\n",
	}}, nil},
	{"text that a prompt gives to write", []files{{
		"CLAUDE.md":                 "Say \"See the [rules](RULES.md)\" if that file is present.\n",
		".claude/commands/greet.md": "Say \"See the [rules](RULES.md)\" if that file is present.\n",
		"prompts/greet.md":          "End with: See the [rules](RULES.md).\n",
		"greeter.md":                "Say \"See the [rules](RULES.md)\" if that file is present.\n",
	}}, nil},
	{"a review of another project", []files{{
		"docs/other.md": "Its `docs/GOALS.md` lists three aims.\n", "README.md": "Its `docs/GOALS.md` lists three aims.\n", "GOALS.md": "Ours.\n",
	}}, nil},
	{"a deleted page, whose namesake is no successor", []files{
		{"README.md": "[a](docs/setup.md)\n", "docs/setup.md": "Set up.\n", "docs/ci/setup.md": "Another.\n"}, {"docs/setup.md": gone}, {"x": "x"},
	}, []string{"low file:docs/setup.md README.md:1", "commit 1"}},
	{"a page renamed twice", []files{
		{"README.md": "[a](setup.md#use)\n", "setup.md": "# Use\n"}, {"setup.md": gone, "start.md": "# Use\n"}, {"start.md": gone, "docs/first.md": "# Use\n"},
	}, []string{"low file:setup.md README.md:1", "\tsetup.md#use => docs/first.md#use", "commit 1"}},
	{"a heading that a folder's README lacks", []files{
		{"README.md": "[a](lib#setup) [b](lib/#use)\n", "lib/README.md": "# Lib\n## Use\n"},
	}, []string{"low anchor:lib#setup README.md:1"}},
	{"links to the author's own disk", []files{
		{"GUIDE.md": "[a](/Users/me/a.md)\n[b](/Users/me/lib) [c](/Users/me/src)\n"},
	}, []string{"low file:Users/me/a.md GUIDE.md:1"}},
	{"a moved folder", []files{
		{"AGENTS.md": "See `lib/a.go`.\nAll is in `lib/`.\n", "README.md": "[b](lib/b.go)\n", "lib/a.go": "package a\n", "lib/b.go": "package b\n"},
		{"lib/a.go": gone, "lib/b.go": gone, "core/a.go": "package a\n", "core/b.go": "package b\n"},
	}, []string{
		"medium file:lib/a.go file:lib file:lib/b.go AGENTS.md:1 AGENTS.md:2 README.md:1",
		"\tlib/a.go => core/a.go", "\tlib/ => core/", "\tlib/b.go => core/b.go", "commit 1",
	}},
	{"a moved page", []files{
		{"AGENTS.md": "x\n", "guide.md": "[a](src/main.go)\n", "src/main.go": "package main\n"}, {"guide.md": gone, "docs/guide.md": "[a](src/main.go)\n"},
	}, []string{"low file:docs/src/main.go docs/guide.md:1", "\tsrc/main.go => ../src/main.go", "commit 1"}},
	{"a renamed heading on a site", []files{
		{"mkdocs.yml": "x\n", "docs/a.md": "[a](b.md#install) [b](b.md#made-by-a-plugin)\n", "docs/b.md": "# B\n## Install\nRun it.\n"},
		{"docs/b.md": "# B\n## Getting going\nRun it.\n"}, {"docs/b.md": "# B\n## Getting going\nRun it now.\n"}, {"docs/b.md": "# B\n## Getting going\nGo.\n"},
	}, []string{"low anchor:b#install docs/a.md:1", "\tb.md#install => b.md#getting-going", "commit 1"}},
	{"a removed target and a renamed script", []files{
		{"README.md": "`make check`\n`npm run lint`\n`make never`\n", "Makefile": "all:\ncheck:\n\tgo vet\n", "package.json": `{"scripts": {"lint": "eslint"}}`},
		{"Makefile": "all:\n"}, {"package.json": `{"scripts": {"style": "eslint"}}`},
	}, []string{"medium make:Makefile#check README.md:1", "commit 1", "medium script:package.json#lint README.md:2", "\tlint => style", "commit 2"}},
	{"a page that tells of the removal", []files{
		{"AGENTS.md": "See `src/old.go`.\n", "src/old.go": "old\n", "src/a.go": "a\n"}, {"src/old.go": gone, "AGENTS.md": "We removed `src/old.go`.\n"},
	}, nil},
	{"a file that git now ignores, and records of past work", []files{
		{"README.md": "See `conf/local.yml`.\n", "docs/cache.md": "I changed `src/a.go`.\n", "docs/plans/one.md": "[a](../../src/a.go)\n", "conf/local.yml": "x\n", "src/a.go": "a\n"},
		{"conf/local.yml": gone, "src/a.go": gone, ".gitignore": "local.yml\n"},
	}, nil},
}

func TestHistoryDecides(t *testing.T) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.Init(t)
			var ids, got []string
			for _, changes := range story.commits {
				ids = append(ids, commit(repo, changes))
			}
			q := queryOf(t, repo.Dir)
			for _, f := range run(t, q).Findings {
				got = append(got, outline([]finding.Finding{f})...)
				if i := slices.Index(ids, f.Introduced.ID); i >= 0 && strings.Contains(f.Body, ids[i][:7]) {
					got = append(got, fmt.Sprint("commit ", i))
				}
				checkPromises(t, q.Code, f)
			}
			if diff := cmp.Diff(story.want, got); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
		})
	}
}

func TestAShallowCloneKeepsToWhatIsCertain(t *testing.T) {
	repo := gittest.New(t, files{"README.md": "[a](a.md)\n`src/b.go`\n", "a.md": "a\n", "src/b.go": "b\n", "src/c.go": "c\n"})
	repo.Remove("a.md", "src/b.go")
	dir := t.TempDir()
	repo.Git("clone", "--quiet", "--depth=1", "file://"+filepath.ToSlash(repo.Dir), dir)
	result := run(t, queryOf(t, dir))
	if got, want := outline(slices.Concat(result.Findings, result.Doubts)), []string{"low file:a.md README.md:1", "doubt file:src/b.go README.md:2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFindingKeepsItsKeyUntilAllOfItIsFixed(t *testing.T) {
	repo := gittest.New(t, files{"README.md": "[a](a.md)\n[b](b.md)\n[c](c.md)\n", "a.md": "a\n", "b.md": "b\n", "c.md": "c\n"})
	repo.Remove("a.md", "b.md")
	known := run(t, queryOf(t, repo.Dir)).Findings
	commit(repo, files{"a.md": "a\n", "c.md": gone})
	q := queryOf(t, repo.Dir)
	q.Known = known
	found := run(t, q).Findings
	if got, want := outline(found), []string{"low file:b.md README.md:2", "low file:c.md README.md:3"}; !slices.Equal(got, want) || len(known) != 1 || found[0].Key != known[0].Key {
		t.Errorf("after %q: got %q, want %q", outline(known), got, want)
	}
}

// counted counts the look-ups of a source, and can fail them.
type counted struct {
	history.Source
	files *int
	err   error
}

func (c counted) File(context.Context, string, string) ([]byte, error) {
	*c.files++
	return []byte("Text.\n"), c.err
}

func TestLookUpsAreBoundedAndAFaultIsNoAnswer(t *testing.T) {
	pages := files{"target.md": "Text.\n"}
	for i := range 450 {
		pages[fmt.Sprintf("page%d.md", i)] = "[a](target.md)\n"
	}
	repo := gittest.New(t, pages)
	repo.Remove("target.md")
	q := queryOf(t, repo.Dir)
	source := counted{Source: q.History, files: new(int)}
	q.History = source
	if found := run(t, q).Findings; len(found) != 1 || *source.files == 0 || *source.files > 400 {
		t.Errorf("%d findings, from %d files of history", len(found), *source.files)
	}
	source.err = errors.New("the host is down")
	q.History = source
	if _, err := (docdrift.Engine{}).Check(t.Context(), q); !errors.Is(err, source.err) {
		t.Errorf("got %v", err)
	}
}

// unasked fails the test if the history of a removed file is looked up.
type unasked struct {
	history.Source
	t    *testing.T
	file string
}

func (u unasked) Removals(ctx context.Context, paths []string) (map[string]history.Commit, error) {
	if slices.Contains(paths, u.file) {
		u.t.Errorf("history was asked about %s", u.file)
	}
	return u.Source.Removals(ctx, paths)
}

func TestANarrowedCheckLeavesOtherPagesAndTheirHistoryAlone(t *testing.T) {
	repo := gittest.New(t, files{"a.md": "[x](x.md)\n", "b.md": "[x](x.md)\n[y](y.md)\n", "x.md": "Ex.\n", "y.md": "Why.\n"})
	commit(repo, files{"x.md": gone, "y.md": gone})
	q := queryOf(t, repo.Dir)
	whole := run(t, q).Findings
	if len(whole) != 1 || len(whole[0].Subjects) != 2 {
		t.Fatalf("one commit broke both links, but: %v", outline(whole))
	}
	q.History, q.Within = unasked{q.History, t, "y.md"}, func(page string) bool { return page == "a.md" }
	if got := run(t, q).Findings; len(got) != 1 || len(got[0].Subjects) != 1 || len(got[0].Paths()) != 2 || got[0].Introduced.ID == "" {
		t.Errorf("want x.md alone, with both its pages and its commit: %+v", got)
	}
	q.Known = whole
	if got := run(t, q).Findings; !reflect.DeepEqual(got, whole) {
		t.Errorf("the known finding has changed from\n%+v\nto\n%+v", whole, got)
	}
}
