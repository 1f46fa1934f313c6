package eval_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
)

// TestMain lets the test binary be a suite's program.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "scorer" {
		os.Exit(scorerProgram(os.Args[2]))
	}
	m.Run()
}

// scorerProgram gives full marks if the rules hold the case's word. Its mode makes it misbehave.
func scorerProgram(mode string) int {
	rules, _ := os.ReadFile(filepath.Join(os.Getenv("SATURDAY_CANDIDATE"), "rules.md"))
	for in := json.NewDecoder(os.Stdin); ; {
		var asked struct {
			Case   string
			Repeat int
			Input  struct{ Word string }
		}
		if in.Decode(&asked) != nil {
			return 0
		}
		figures := fmt.Sprintf(`"quality": %d, "cost": %d`, strings.Count(string(rules), asked.Input.Word), len(rules))
		switch mode {
		case "crash":
			fmt.Fprintln(os.Stderr, "no such module")
			return 3
		case "hang":
			time.Sleep(time.Minute)
		case "mute":
			continue
		case "percent":
			figures = `"quality": 85, "cost": 1`
		case "costless":
			figures = `"quality": 1`
		case "chat":
			figures += `, "trace": [{"role": "user", "content": "hello"}]`
		case "role":
			figures += `, "trace": [{"role": "user", "text": "hello"}]`
		case "blank":
			figures += `, "trace": [{}]`
		case "list":
			figures += fmt.Sprintf(`, "trace": [{"text": %q}]`, listCandidate())
		case "paid":
			figures += fmt.Sprintf(`, "spent": 0.1, "trace": [{"text": %q}]`, asked.Input.Word)
		}
		fmt.Printf(`{"case": %q, "repeat": %d, %s}`+"\r\n", asked.Case, asked.Repeat, figures)
	}
}

// listCandidate names the files under skills, with a star for each that can be run.
func listCandidate() (list string) {
	_ = fs.WalkDir(os.DirFS(os.Getenv("SATURDAY_CANDIDATE")), "skills", func(name string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			list += name + strings.Repeat("*", int(info.Mode()>>6&1)) + " "
		}
		return nil
	})
	return list
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := edit.WriteFiles(dir, []harness.File{{Path: name, Text: text}}); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wordSuite(mode, more string) map[string]string {
	program, _ := os.Executable()
	return map[string]string{
		"suite.yaml":            fmt.Sprintf("kind: command\ncommand: [%q, scorer, %s]\nfiles: [rules.md]\n%s", program, mode, more),
		"rules.md":              "\ufeffcafé\r\n",
		"cases/tune/a.jsonl":    "\ufeff" + `{"id": 1, "word": "café"}` + "\r\n\r\n" + `{"id": "two", "word": "tea"}`,
		"cases/heldout/b.jsonl": `{"id": "three", "word": "milk"}`,
		"cases/test/.DS_Store":  "\x00",
	}
}

func open(t *testing.T, dir string, o eval.Options) *eval.Suite {
	t.Helper()
	suite, err := eval.Open(t.Context(), dir, o)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func scoreWith(t *testing.T, suite *eval.Suite, candidate ...harness.File) []score.Run {
	t.Helper()
	runs, err := suite.Score(t.Context(), candidate, suite.Cases(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestACommandScoresTheCandidate(t *testing.T) {
	suite := open(t, folderOf(t, wordSuite("fair", "floor: 0.5")), eval.Options{})
	figures := func(runs []score.Run) (text string) {
		for _, r := range runs {
			text += fmt.Sprintf("%s=%v/%v ", r.Case, r.Quality, r.Cost)
		}
		return text
	}
	if got := figures(scoreWith(t, suite)); got != "three=0/6 1=1/6 two=0/6 " || *suite.Floor != 0.5 {
		t.Errorf("the incumbent scored %s", got)
	}
	if got := figures(scoreWith(t, suite, harness.File{Path: "rules.md", Text: "tea milk"})); got != "three=1/8 1=0/8 two=1/8 " {
		t.Errorf("the candidate scored %s", got)
	}
	_, err := suite.Score(t.Context(), []harness.File{{Path: "../rule.md"}}, suite.Cases(), 1)
	if err == nil || !strings.Contains(err.Error(), "not a file that this suite varies") {
		t.Errorf("a stray file gave %v", err)
	}
}

func TestAProgramThatMisbehavesIsAnErrorAndNeverAZero(t *testing.T) {
	for mode, want := range map[string]string{
		"crash": "no such module", "hang": "raise timeout", "mute": "3 of 3 runs unanswered",
		"percent": "from 0 to 1", "costless": `"cost" must be`, "paid": "run_cap",
	} {
		more := map[string]string{"hang": "timeout: 50ms"}[mode]
		suite := open(t, folderOf(t, wordSuite(mode, more)), eval.Options{})
		if _, err := suite.Score(t.Context(), nil, suite.Cases(), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", mode, err, want)
		}
	}
}

func TestParallelRunsKeepToTheCap(t *testing.T) {
	purse := budget.NewShared(55 * money.Cent)
	suite := open(t, folderOf(t, wordSuite("paid", "run_cap: 0.10")), eval.Options{Budget: purse})
	if _, err := suite.Score(t.Context(), nil, suite.Cases(), 3); !errors.Is(err, budget.ErrExceeded) || purse.Spent() != 50*money.Cent {
		t.Errorf("got %v, having spent %s", err, purse.Spent())
	}
}

func TestTheBaselineIsCachedByContent(t *testing.T) {
	cache := blob.Memory()
	fresh := func(change map[string]string, candidate ...harness.File) int32 {
		files := wordSuite("fair", "")
		for name, text := range change {
			files[name] = text
		}
		var made atomic.Int32
		scoreWith(t, open(t, folderOf(t, files), eval.Options{Cache: cache, Log: func(e eval.Entry) error {
			if !e.Cached {
				made.Add(1)
			}
			return nil
		}}), candidate...)
		return made.Load()
	}
	other := harness.File{Path: "rules.md", Text: "milk"}
	got := []int32{
		fresh(nil), fresh(nil), fresh(map[string]string{"rules.md": "café\n"}),
		fresh(map[string]string{"cases/heldout/b.jsonl": `{"id": "three", "word": "cream"}`}),
		fresh(map[string]string{"rules.md": "tea"}), fresh(map[string]string{"score.py": "new"}), fresh(nil, other), fresh(nil, other),
	}
	if fmt.Sprint(got) != "[3 0 0 1 3 3 3 3]" {
		t.Errorf("runs made afresh: %v", got)
	}
}

func TestAScriptOutsideTheFolderIsPartOfTheScorer(t *testing.T) {
	dir := folderOf(t, map[string]string{"suite/suite.yaml": "kind: command\ncommand: [sh, ../score.sh]\nfiles: [a]", "suite/a": "", "suite/cases/tune/a": ""})
	version := func(script string) string {
		if err := edit.WriteFiles(dir, []harness.File{{Path: "score.sh", Text: script}}); err != nil {
			t.Fatal(err)
		}
		return open(t, filepath.Join(dir, "suite"), eval.Options{}).Version()
	}
	if old, mended := version("old"), version("mended"); old == mended {
		t.Error("the old script's runs would be taken for the new one's")
	}
}

func TestTheCacheKeepsWhatARunCostAndNoHeldOutTrace(t *testing.T) {
	dir, cache := folderOf(t, wordSuite("paid", "run_cap: 0.10")), blob.Memory()
	heldout, rotated := score.Case{ID: "three", Split: score.Heldout}, score.Case{ID: "three", Split: score.Tune}
	for i, step := range []struct {
		as                  score.Case
		fresh, paid, traced bool
	}{
		{as: heldout, paid: true, traced: true}, {as: heldout},
		{as: rotated, paid: true, traced: true}, {as: rotated, traced: true}, {as: rotated, fresh: true, paid: true, traced: true},
	} {
		purse := budget.NewShared(money.Dollar)
		run := must(open(t, dir, eval.Options{Budget: purse, Cache: cache, Fresh: step.fresh}).Score(t.Context(), nil, []score.Case{step.as}, 1))[0]
		if (purse.Spent() > 0) != step.paid || (run.Trace != nil) != step.traced || run.Spent != 10*money.Cent {
			t.Errorf("step %d paid %s for %+v", i, purse.Spent(), run)
		}
	}
}

func TestMistakesInASuiteNameTheRemedy(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"suite.yaml", "", "needs a kind"},
		{"cases/test/c.jsonl", "```json", "code fences"},
		{"cases/test/c.jsonl", `{"id": NaN}`, "no NaN"},
		{"suite.yaml", "kind: comand", `"command"`},
		{"suite.yaml", "kind: command\nrepeat: 2", "repeats"},
		{"suite.yaml", "kind: command\nrepeats: 0", "suite.yaml:2"},
		{"suite.yaml", "kind: command", "needs its program"},
		{"suite.yaml", "kind: command\ncommand: [x]\nfiles: [../secret]", "inside the suite's folder"},
		{"suite.yaml", "kind: command\ncommand: [x]\nfiles: [gone.md]", "gone.md"},
		{"suite.yaml", "kind: research\ncommand: [x]", "belongs to a command suite"},
		{"cases/held-out/c.txt", "x", `"heldout"`},
		{"cases/tune/deep/c.txt", "x", "not a folder"},
		{"cases/test/two.txt", "x", `two cases have the id "two"`},
		{"cases/test/c.jsonl", "\n{}", "c.jsonl:2"},
		{"cases/test/c.txt", "\xff\xfeh\x00", "save the file as UTF-8"},
	} {
		files := wordSuite("fair", "")
		files[c.file] = c.text
		_, err := eval.Open(t.Context(), folderOf(t, files), eval.Options{})
		if _, named := errors.AsType[*config.Error](err); !named || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s holding %q: got %v, want %q", c.file, c.text, err, c.want)
		}
	}
}

func TestATraceOfAnotherShapeIsRefusedWithTheRightOne(t *testing.T) {
	for _, mode := range []string{"chat", "role", "blank"} {
		suite := open(t, folderOf(t, wordSuite(mode, "")), eval.Options{})
		if _, err := suite.Score(t.Context(), nil, suite.Cases(), 1); err == nil || !strings.Contains(err.Error(), `{"actor": "judge", "text":`) {
			t.Errorf("%s: got %v", mode, err)
		}
	}
}

func TestAFolderOfSkillsReachesTheScorerWholeButForWhatIsDeleted(t *testing.T) {
	files := wordSuite("list", "")
	files["suite.yaml"] = strings.Replace(files["suite.yaml"], "[rules.md]", "[rules.md, skills]", 1)
	files["skills/a.md"], files["skills/empty.py"], files["skills/logo.png"], files["skills/run.sh"] = "Brew.", "", "\x89PNG\x00", "true"
	dir := folderOf(t, files)
	if err := os.Chmod(filepath.Join(dir, "skills/run.sh"), 0o700); err != nil {
		t.Fatal(err)
	}
	suite := open(t, dir, eval.Options{})
	const rest = "skills/empty.py skills/logo.png skills/run.sh* "
	before, after := scoreWith(t, suite)[0].Trace[0].Text, scoreWith(t, suite, harness.File{Path: "skills/a.md"})[0].Trace[0].Text
	if before != "skills/a.md "+rest || after != rest {
		t.Errorf("the scorer saw %q, and then %q", before, after)
	}
}

func TestASuiteStatesItsTaskAFolderAndADegenerateCandidate(t *testing.T) {
	files := wordSuite("fair", "task: Name drinks.\ndegenerate: bad/")
	files["suite.yaml"] = strings.Replace(files["suite.yaml"], "[rules.md]", "[rules.md, skills]", 1)
	files["skills/brew/SKILL.md"], files["skills/.DS_Store"], files["bad/rules.md"] = "Brew.", "\x00", "water"
	suite := open(t, folderOf(t, files), eval.Options{})
	if suite.Task != "Name drinks." || len(suite.Incumbent()) != 2 || fmt.Sprint(suite.Degenerate) != "[{rules.md water}]" {
		t.Errorf("task %q, incumbent %v, degenerate %v", suite.Task, suite.Incumbent(), suite.Degenerate)
	}
	for name, allowed := range map[string]bool{"skills/pour/SKILL.md": true, "skills.md": false, "skills/../score.py": false} {
		added := harness.File{Path: name, Text: "Pour."}
		_, err := suite.Score(t.Context(), []harness.File{added}, suite.Cases(), 1)
		refusal := edit.Screen{Incumbent: suite.Incumbent(), Folders: suite.Folders}.Check(append(suite.Incumbent(), added))
		if (err == nil) != allowed || (refusal == nil) != allowed {
			t.Errorf("adding %s: %v, %v", name, err, refusal)
		}
	}
}
