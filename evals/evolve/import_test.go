package evolve_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/wire"
)

// importing is a laptop with no model, and a checkout of acme/shop.
type importing struct {
	t   *testing.T
	dir string
	env map[string]string
}

func newImporting(t *testing.T) importing {
	t.Helper()
	checkout := gittest.New(t, shop())
	checkout.Git("remote", "add", "origin", "https://github.com/acme/shop")
	return importing{t, strings.TrimSpace(checkout.Git("rev-parse", "--show-toplevel")), map[string]string{"SATURDAY_HOME": t.TempDir(), "HOME": t.TempDir()}}
}

func (m importing) system() wire.System {
	return wire.System{Getenv: func(name string) string { return m.env[name] }, Now: time.Now, HTTP: &http.Client{}}
}

func (m importing) patterns(exit int, args ...string) string {
	m.t.Helper()
	var out bytes.Buffer
	process := cli.Process{System: m.system(), Out: &out, Err: &out}
	if slices.Contains(args, "--json") {
		process.Err = io.Discard
	}
	if got := cli.Run(m.t.Context(), append([]string{"patterns", "--repo", m.dir}, args...), process); got != exit {
		m.t.Fatalf("saturday patterns %v exits with %d:\n%s", args, got, &out)
	}
	m.t.Logf("saturday patterns %v\n%s", args, &out)
	return out.String()
}

// stored returns the path and text of each correction, sorted.
func (m importing) stored() (all []string) {
	m.t.Helper()
	home, err := wire.Local(m.t.Context(), m.system())
	check(m.t, err)
	defer home.Close()
	corrections, err := home.Env.DB.Corrections(m.t.Context(), "github.com/acme/shop")
	check(m.t, err)
	for _, c := range corrections {
		all = append(all, c.Path+": "+c.Text)
	}
	slices.Sort(all)
	return all
}

func (m importing) write(name string, lines ...string) string {
	m.t.Helper()
	name = filepath.Join(m.env["HOME"], name)
	check(m.t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(m.t, os.WriteFile(name, []byte(strings.ReplaceAll(strings.Join(lines, "\n"), "NOW", time.Now().Format(time.RFC3339))), 0o600))
	return name
}

func (m importing) claudeCode(id, dir, edited, said string) string {
	return m.write(".claude/projects/shop/"+id+".jsonl",
		fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":%q}}]}}`, dir+"/"+edited),
		fmt.Sprintf(`{"type":"user","uuid":%q,"timestamp":"NOW","cwd":%q,"message":{"content":%q}}`, id, dir, said),
		fmt.Sprintf(`{"type":"user","uuid":"next","timestamp":"NOW","cwd":%q,"message":{"content":"Thanks, now add a page"}}`, dir))
}

func TestAHabitInTranscriptsBecomesOnePattern(t *testing.T) {
	t.Parallel()
	m, token := newImporting(t), "ghp_"+"x7Kq2Lm9Zt4Rv8Wn3Bc6Yd1Fh5Js0Pa2Ue7G"
	m.claudeCode("a", m.dir, "api/a.go", "You didn't run the tests")
	m.claudeCode("b", m.dir, "web/b.go", "No, run the tests with "+token)
	other := m.claudeCode("other", gittest.New(t, shop()).Dir, "api/a.go", "No, that is another project")
	moved := m.claudeCode("moved", filepath.Join(t.TempDir(), "gone"), "cmd/d.go", "Run the tests first")
	contains(t, m.patterns(2, "import", "--from", "claude-code,codex"), "codex has no transcripts", "Nothing was imported")
	contains(t, m.patterns(0, "import", "--from", "claude-code"), "Imported 2 corrections", "Left out 4 turns", "0 patterns", "One correction short")
	var listed []struct {
		State string
		Areas []string
	}
	check(t, json.Unmarshal([]byte(m.patterns(0, "--json", "--almost")), &listed))
	if plain := m.patterns(0, "--json"); fmt.Sprint(listed) != "[{almost [api web]}]" || plain != "[]\n" {
		t.Errorf("with --almost %v, and without it %s", listed, plain)
	}

	m.write(".codex/sessions/2026/06/01/rollout-c.jsonl",
		fmt.Sprintf(`{"type":"session_meta","payload":{"id":"c","cwd":%q}}`, m.dir),
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","changes":{"jobs/c.go":{}}}}}`,
		`{"timestamp":"NOW","type":"event_msg","payload":{"type":"user_message","message":"The tests are failing"}}`)
	said := m.patterns(0, "import", "--from", "claude-code,codex", other, moved, moved)
	contains(t, said, "Imported 2 corrections; 2 known", "1 pattern in 4 corrections", "Unverified done across folders")
	if stored := strings.Join(m.stored(), "\n"); strings.Contains(stored, token) || strings.Contains(stored, "another project") || strings.Contains(said, "In `") {
		t.Errorf("stored:\n%s\nsaid:\n%s", stored, said)
	}
	contains(t, m.patterns(0, "import", m.env["HOME"], moved), "Imported 0 corrections; 4 known")
}

func TestRunTheTestsInFourFoldersIsOnePattern(t *testing.T) {
	t.Parallel()
	m := newImporting(t)
	var lines []string
	for _, folder := range []string{"api", "web", "jobs", "cmd"} {
		lines = append(lines, fmt.Sprintf(`{"type":"note","id":%q,"at":"NOW","person":"ann","text":"run the tests","path":"%[1]s/a.go"}`, folder))
	}
	contains(t, m.patterns(0, "import", m.write("given.jsonl", lines...)), "1 pattern in 4 corrections")
}

func TestReviewCommentsAreImportedFromGitHub(t *testing.T) {
	t.Parallel()
	m, hub := newImporting(t), codehosttest.Serve(t)
	m.env["SATURDAY_GITHUB_API_URL"] = hub.URL
	contains(t, m.patterns(1, "import", "--from", "github"), "SATURDAY_GITHUB_TOKEN")
	contains(t, m.patterns(2, "import", "--from", "github", "--repo", gittest.New(t, shop()).Dir), "no origin on GitHub")
	m.env["SATURDAY_GITHUB_TOKEN"] = hub.Token
	repo, client := hub.Add("acme/shop", map[string]string{"a": "a"}), github.New(github.Options{APIURL: hub.URL, Token: hub.Tokens})
	for i, person := range []string{"old", "ann", "bob", "cat", "dan"} { // more than a page
		hub.Configure(func(c *codehosttest.Config) {
			if c.Now = time.Now; person == "old" {
				c.Now = func() time.Time { return time.Now().Add(-61 * day) }
			}
		})
		repo.Push(person, codehosttest.Change{Write: map[string]string{"a": person}})
		_, err := client.OpenPullRequest(t.Context(), repo.ID, codehost.NewPullRequest{Branch: person, Title: "Change"})
		check(t, err)
		repo.Comment(i+1, person, person+"/a.go", "Please run the linter, @eve")
	}
	repo.Reply(5, "eve", "Will do in the morning")
	repo.Comment(5, "ann", "a", "Nice!")
	repo.Comment(5, "ann", "", "> This is wrong\n\nMerging after lunch")
	repo.Comment(5, codehosttest.Stranger, "a", "This is wrong")
	repo.Comment(5, "lint[bot]", "a", "This is wrong")
	repo.Review(5, "bob", codehost.Approved, "A useful change")
	repo.Review(5, "cat", codehost.ChangesRequested, "Split this in two")

	hub.Fail(codehosttest.Fault{Method: "GET", Path: "/pulls/3/comments", Status: http.StatusForbidden})
	contains(t, m.patterns(1, "import", "--from", "github"), "Nothing was imported")
	contains(t, m.patterns(0, "import", "--from", "github"), "4 pull requests", "Imported 5 corrections", "4 corrections from 4 people")
	contains(t, m.patterns(0, "import", "--from", "github"), "Imported 0 corrections; 5 known")
	if stored := m.stored(); !slices.Equal(stored[:2], []string{": Split this in two", "ann/a.go: Please run the linter, @someone"}) {
		t.Errorf("stored: %q", stored)
	}
}

func given(id, person, text, path string) string {
	return fmt.Sprintf(`{"id":%q,"at":"NOW","person":%q,"text":%q,"path":%q}`, id, person, text, path)
}

func TestTwoExportsThatShareIdsLoseNothing(t *testing.T) {
	t.Parallel()
	m := newImporting(t)
	first := m.write("first.jsonl", given("1", "ann", "Wrap errors", "a"), given("1", "bob", "Name it", "b"))
	second := m.write("second.jsonl", strings.Replace(given("1", "ann", "Use the logger", "c"), "NOW", "2026-01-01", 1))
	edited := m.write("edited.jsonl", strings.Replace(given("1", "ann", "Wrap errors", "a"), "NOW", "2026-01-02", 1))
	contains(t, m.patterns(0, "import", first), "Imported 2 corrections; 0 known")
	contains(t, m.patterns(0, "import", second), "Imported 1 correction; 0 known")
	contains(t, m.patterns(0, "import", second, edited, first), "Imported 0 corrections; 3 known")
}

func TestPathsFromOtherClonesAndDeletedWorktreesKeepTheirFolder(t *testing.T) {
	t.Parallel()
	m := newImporting(t)
	check(t, os.MkdirAll(filepath.Join(m.dir, "orders"), 0o700))
	worktree := m.claudeCode("a", m.dir+"/.claude/worktrees/refunds", "orders/a.go", "You forgot a")
	text, err := os.ReadFile(worktree)
	check(t, err)
	m.patterns(0, "import", m.write("blank-first.jsonl", "", string(text)),
		m.write("given.jsonl", given("1", "ann", "b", "/home/ann/shop/orders/b.go"), given("2", "ann", "c", `C:\Users\ann\shop\orders\c.go`)))
	if stored := m.stored(); !slices.Equal(stored, []string{"orders/a.go: You forgot a", "orders/b.go: b", "orders/c.go: c"}) {
		t.Errorf("stored: %q", stored)
	}
}

func TestADismissalFollowsAPatternThatSpreadsAcrossFolders(t *testing.T) {
	t.Parallel()
	m := newImporting(t)
	add := func(text string, folders ...string) (listed []struct{ ID, Title, State, Reason string }) {
		var lines []string
		for i, folder := range folders {
			lines = append(lines, given(fmt.Sprint(text, folder, i), "ann", text, folder+"/a.go"))
		}
		m.patterns(0, "import", m.write("given.jsonl", lines...))
		check(t, json.Unmarshal([]byte(m.patterns(0, "--json", "--all")), &listed))
		return listed
	}
	narrow := add("run the tests", "api", "api", "api")[0]
	m.patterns(0, "dismiss", narrow.ID, "--reason", "CI runs them")
	add("run the tests", "web", "jobs", "cmd", "docs")
	got := add("keep it simple", "api", "web", "jobs")
	if len(got) != 2 || got[0].ID == narrow.ID || got[0].State != "dismissed" || got[0].Reason != "CI runs them" || got[1].State != "new" {
		t.Fatalf("after %+v: %+v", narrow, got)
	}
	contains(t, m.patterns(0, "acknowledge", got[0].ID), "is acknowledged")
}
