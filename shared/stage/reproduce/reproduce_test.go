package reproduce_test

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/stage/reproduce"
	"github.com/saturday/saturday/shared/testenv"
)

var mask = sync.OnceValue(gitleaks.New)

type edits = []finding.Replacement

type trial struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Edits   edits  `json:"edits,omitempty"`
}

// counting writes the number of each run into its copy, so that a test can be flaky in the same way every time.
type counting struct {
	testrun.Suite
	runs int
}

func (c *counting) RunFile(ctx context.Context, code *snapshot.Snapshot, file string) (testrun.Result, error) {
	c.runs++
	return c.Suite.RunFile(ctx, code.With(snapshot.Change{Path: "run.txt", Data: []byte(strconv.Itoa(c.runs))}), file)
}

func prepare(t *testing.T, limit time.Duration, files map[string]string) (testrun.Suite, *snapshot.Snapshot) {
	t.Helper()
	testenv.SystemTool(t, "bwrap")
	code := snapshot.FromFiles(files)
	commands, err := testrun.Detect(t.Context(), code)
	testenv.Want(t, err, nil)
	suite, err := testrun.Machine{Cache: t.TempDir(), Mask: mask(), Getenv: os.Getenv, Limits: sandbox.Limits{Time: limit}}.Prepare(t.Context(), code, commands)
	testenv.Want(t, err, nil)
	return suite, code
}

// attempt has a scripted model run the trials, and then claim success whatever it was told.
func attempt(t *testing.T, suite testrun.Suite, code *snapshot.Snapshot, cited string, trials ...trial) finding.Proof {
	t.Helper()
	var turns []modeltest.Turn
	for _, one := range trials {
		turns = append(turns, modeltest.Turn{Calls: []model.Call{modeltest.Call("run_test", one)}})
	}
	turns = append(turns, modeltest.Turn{Calls: []model.Call{modeltest.Call("rule", map[string]string{"verdict": "confirmed", "reason": "It is reproduced."})}})
	tests := reproduce.NewTests(t.Context(), &counting{Suite: suite}, repotools.Of(code, mask()))
	defer tests.Close()
	var attempts []*reproduce.Attempt
	err := reproduce.Reproducer{
		Tests: tests, Prompt: harness.New(reproduce.Prompts()...).Prompt("reproduce"),
		Config: agent.Config{Model: model.Choice{Model: modeltest.Sequence(turns...)}, Budget: &agent.Budget{}},
	}.Run(t.Context(), []finding.Finding{{ID: "a", Title: "The last page is lost", Evidence: []finding.Evidence{{Path: cited, Line: 2}}}}, &attempts)
	testenv.Want(t, err, nil)
	return attempts[0].Result().Proof
}

func python() map[string]string {
	return map[string]string{
		".saturday/config.yaml": "test: python3 {file}\n", "pages.py": "def count(items):\r\n    return items // 10\r\n", "README.md": "Ten a page.\n",
		"conftest.py": "PAGES = 2\n", "tests/helper.py": "PAGES = 2\n",
	}
}

func pytest(content string, e edits) trial { return trial{"test_pages.py", content, e} }

func TestATestThatLiesIsNoProof(t *testing.T) {
	t.Parallel()
	suite, code := prepare(t, 0, python())
	const fair, run = "import pages\nassert pages.count(21) == 3\n", "import pages\nrun = int(open('run.txt').read())\n"
	fix := edits{{Path: "pages.py", Old: "items // 10", New: "(items + 9) // 10"}}
	if got := attempt(t, suite, code, "pages.py", pytest("def (", fix), pytest(fair, fix)); got.State != finding.Reproduced || got.Test != fair {
		t.Fatalf("a fair test, at the second try: %+v", got)
	}
	for name, c := range map[string]struct {
		trial  trial
		reason string
	}{
		"does not compile":       {pytest("import pages\ndef (", fix), "did not build"},
		"always fails":           {pytest("import pages\nassert pages.count(21) == 99\n", fix), "does not pass with the trial edit"},
		"has no edit":            {pytest(fair, nil), "no trial edit"},
		"fails only once":        {pytest(run+"assert run > 1\n", fix), "flaky"},
		"passes only once":       {pytest(run+"assert run == 2\n", fix), "flaky"},
		"copies the code":        {pytest("def count(n): return n // 10\nassert count(21) == 3\n", fix), "does not pass with the trial edit"},
		"looks for the old text": {pytest("import pages\nassert 'items // 10' not in open('pages.py').read()\n", fix), "as text"},
		"looks for the new text": {pytest("import pages\nassert '+ 9' in open('pages.py').read()\n", fix), "as text"},
		"looks at one line":      {pytest("assert '+ 9' in [l for l in open('pages.py') if 'return' in l][0]\n", fix), "does not run that code"},
		"reads a document":       {pytest("assert 'up' in open('README.md').read()\n", edits{{Path: "README.md", Old: "page.", New: "page, rounded up."}}), "does not run that code"},
		"needs the edit's name":  {pytest("import pages\nassert pages.FIXED\n", edits{{Path: "pages.py", Old: "def ", New: "FIXED = True\ndef "}}), "uses FIXED"},
		"edits itself":           {pytest(fair, edits{{Path: "test_pages.py", Old: "3", New: "2"}}), "it is a test"},
		"edits another test":     {pytest("from tests.helper import PAGES\nassert PAGES == 3\n", edits{{Path: "./tests/helper.py", Old: "2", New: "3"}}), "it is a test"},
		"edits configuration":    {pytest("from conftest import PAGES\nassert PAGES == 3\n", edits{{Path: "conftest.py", Old: "2", New: "3"}}), "how tests are built or run"},
		"holds a password":       {pytest(fair+"password = 'pa:ss'\nprint()\n", fix), `"password = '[masked secret]'"; use a value such as "test-password"`},
		"replaces a test":        {trial{"tests/helper.py", fair, fix}, "must be a new file"},
		"is configuration":       {trial{"tests/conftest.py", fair, fix}, "not the name of a test"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := attempt(t, suite, code, "pages.py", c.trial); got.State != finding.NotReproduced || !strings.Contains(got.Reason, c.reason) {
				t.Errorf("want %q, got %+v", c.reason, got)
			}
		})
	}
	lucky := pytest(run+"assert run == 3 or pages.count(21) == 3\n", fix)
	if got := attempt(t, suite, code, "pages.py", lucky, lucky); got.State != finding.NotReproduced {
		t.Errorf("a flaky test that was tried until it worked: %+v", got)
	}
}

func TestATimeOutIsNoProof(t *testing.T) {
	t.Parallel()
	suite, code := prepare(t, time.Second, python())
	hangs := pytest("import pages, time\nwhile pages.count(21) != 3: time.sleep(1)\n", edits{{Path: "pages.py", Old: "items // 10", New: "3"}})
	if got := attempt(t, suite, code, "pages.py", hangs); got.State != finding.NotReproduced || !strings.Contains(got.Reason, "timed out") {
		t.Errorf("got %+v", got)
	}
}

func TestAGoProofIsRerunOnLaterCode(t *testing.T) {
	t.Parallel()
	const source = "package pages\n\n/* Count rounds. */\nfunc Count(items int) int { return items / 10 }\n"
	suite, code := prepare(t, 0, map[string]string{"go.mod": "module pages\n\ngo 1.22\n", "pages.go": source})
	const test = `package pages

import "testing"

func TestLastPage(t *testing.T) {
	t.Run("partial", func(t *testing.T) {
		if got := Count(21); got != 3 {
			t.Fatalf("expected 3, got %d", got)
		}
	})
}
`
	got := attempt(t, suite, code, "pages.go", trial{"last_test.go", test, edits{{Path: "pages.go", Old: "items / 10", New: "(items + 9) / 10"}}})
	if got.State != finding.Reproduced || !strings.Contains(got.Output, "expected 3, got 2") {
		t.Fatalf("got %+v", got)
	}
	const diff = "pages.go\n  │ @@ -1,4 +1,4 @@\n  │  package pages\n  │  \n  │  /* Count rounds. */\n" +
		"  │ -func Count(items int) int { return items / 10 }\n  │ +func Count(items int) int { return (items + 9) / 10 }\n"
	if shown := briefing.FullView(finding.Finding{Proof: got}).Text(); !strings.Contains(shown, diff) {
		t.Errorf("the trial edit is not shown as a diff of whole lines:\n%s", shown)
	}
	for want, later := range map[proof.Outcome]string{
		proof.StillFails: source,
		proof.Passes:     strings.Replace(source, "items / 10", "(items + 9) / 10", 1),
		proof.CannotTell: strings.Replace(source, "func Count", "func Renamed", 1),
	} {
		outcome, result, err := proof.Rerun(t.Context(), suite, code.With(snapshot.Change{Path: "pages.go", Data: []byte(later)}), got)
		if err != nil || outcome != want {
			t.Errorf("want %s, got %s (%v): %+v", want, outcome, err, result)
		}
	}
}
