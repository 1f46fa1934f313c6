package repotools_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"

	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestHistoryTools(t *testing.T) {
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "\n" + keyLine + "\n-----END RSA " + "PRIVATE KEY-----\n"
	repo := gittest.Init(t)
	base := repo.Commit(map[string]string{"app.py": "import guard\nLIMIT = 100\nrun()\n", "guard.py": "check()\n", ".env": "NEEDLE=1\n", "key.go": key})
	repo.Remove("guard.py", ".env", "key.go")
	repo.Commit(map[string]string{"app.py": "import guard\nLIMIT = 1\nrun()\n", "big/a": strings.Repeat("line\n", 9000), "big/b": "b\n"})
	repo.Git("commit", "--amend", "--message=Lower the limit\n\nOn purpose.\n"+key)
	head := repo.Git("rev-parse", "HEAD")
	later := repo.Commit(map[string]string{"app.py": "NEEDLE\n"})
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	code, err := checkout.Snapshot(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	defer code.Close()
	x := repotools.Of(code, gitleaks.New())
	if without := len(x.Tools()); without != 3 {
		t.Errorf("%d tools are offered with no history", without)
	}
	x.History, x.Base = checkout.History(head), base

	for _, c := range []struct{ tool, arguments, want string }{
		{"diff", `{"path": "app.py"}`, base[:12] + "\n 1\timport guard\n-2\tLIMIT = 100\n+2\tLIMIT = 1\n 3\trun()\n"},
		{"diff", `{"path": "*.py"}`, "guard.py, deleted; its lines are those of commit " + base[:12] + "\n-1\tcheck()\n"},
		{"diff", `{}`, ".env may hold secrets"},
		{"diff", `{"path": "key.go"}`, "masked"},
		{"diff", `{"path": "big"}`, "for the rest.]\n\n[Cut here: 1 more files changed. Ask for them by path.]\nbig/b\n"},
		{"diff", `{"commit": "HEAD_ID", "path": "app.py"}`, "On purpose."},
		{"diff", `{"commit": "BASE_ID"}`, "guard.py, added\n+1\tcheck()"},
		{"diff", `{"commit": "LATER_ID"}`, "no such commit"},
		{"log", `{"path": "app.py"}`, "Lower the limit\n  \n  On purpose."},
		{"log", `{"since": "HEAD_ID"}`, "No commit matches"},
		{"blame", `{"path": "app.py", "from": 2, "to": 2}`, "2-2\t" + head[:12]},
		{"blame", `{"path": ".env"}`, "may hold secrets"},
		{"read_old", `{"path": "app.py", "commit": "BASE_ID"}`, "2\tLIMIT = 100\n"},
		{"read_old", `{"path": "app.py", "commit": "LATER_ID"}`, "no such commit"},
		{"read_old", `{"path": ".env", "commit": "BASE_ID"}`, "may hold secrets"},
		{"read_old", `{"path": "key.go", "commit": "BASE_ID"}`, "masked"},
		{"search", `{"pattern": "LIMIT|run", "context": 5}`, "app.py\n1\timport guard\n2\tLIMIT = 1\n3\trun()\n"},
	} {
		arguments := strings.NewReplacer("HEAD_ID", head[:7], "BASE_ID", base[:7], "LATER_ID", later).Replace(c.arguments)
		conversation := agent.Open("system", "go", x.Tools(), 1)
		script := modeltest.Sequence(modeltest.Turn{Calls: []model.Call{{Name: c.tool, Arguments: arguments}}})
		if err := agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}}).Run(t.Context(), conversation, x.Tools()); err != nil {
			t.Fatal(err)
		}
		got := conversation.Messages[2].Results[0].Text
		if !strings.Contains(got, c.want) || strings.Contains(got, "NEEDLE") || strings.Contains(got, keyLine) || len(got) > 40_000 {
			t.Errorf("%s %s: got %.600q, want %q", c.tool, c.arguments, got, c.want)
		}
		if len(conversation.Shown)+len(conversation.Sending) > 0 {
			t.Errorf("%s %s counted as coverage", c.tool, c.arguments)
		}
	}
}

func TestEveryLineOfADiffHasItsOwnNumber(t *testing.T) {
	random, mask := rand.New(rand.NewPCG(1, 2)), gitleaks.New()
	for range 100 {
		var old, edited []string
		for i := range 1 + random.IntN(150) {
			line := fmt.Sprintln("line", i%40)
			if old = append(old, line); random.IntN(25) > 0 {
				edited = append(edited, line)
			}
			if random.IntN(25) == 0 {
				edited = append(edited, fmt.Sprintln("new", i))
			}
		}
		of := func(lines []string) *snapshot.Snapshot {
			return snapshot.FromFiles(map[string]string{"a": strings.Join(lines, "")})
		}
		diff, err := repotools.Diff(t.Context(), of(old), of(edited), mask, "a")
		if err != nil || strings.Count(diff, "\n+")-strings.Count(diff, "\n-") != len(edited)-len(old) {
			t.Fatalf("%v:\n%s", err, diff)
		}
		for _, line := range slices.Collect(strings.Lines(diff))[1:] {
			number, text, numbered := strings.Cut(line[1:], "\t")
			side := edited
			if line[0] == '-' {
				side = old
			}
			if n, _ := strconv.Atoi(number); numbered && (n < 1 || n > len(side) || side[n-1] != text) {
				t.Fatalf("%q has the wrong number in\n%s", line, diff)
			}
		}
	}
}
