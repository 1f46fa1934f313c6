package tasks_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/tasks"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/testenv"
)

// check is a test for a shell function in lib.sh.
func check(call, want string) string {
	return ". ./lib.sh\n[ \"$(" + call + ")\" = " + want + " ] || exit 1\n"
}

// bench is a repository whose tests are shell scripts, with one commit of each kind.
func bench(t *testing.T) (*git.Repo, tasks.Bench) {
	testenv.SystemTool(t, "bwrap")
	lib := "one() { echo 1; }\n"
	repo := gittest.New(t, map[string]string{"lib.sh": lib, "tests/one_test.sh": check("one", "1")})
	commit := func(title, added string, files map[string]string) string {
		lib += added
		files["lib.sh"] = lib
		repo.Commit(files)
		repo.Git("commit", "--amend", "-m", title)
		return repo.Git("rev-parse", "HEAD")
	}
	commit("task", "two() { echo $((1 + 1)); } # by the rules of arithmetic\n", map[string]string{"tests/two_test.sh": check("two", "2"), "README.md": "It adds."})
	commit("tidying", "# tidied\n", map[string]string{"tests/one_test.sh": check("one", "1") + "# again\n"})
	commit("never passes", "three() { echo 4; }\n", map[string]string{"tests/three_test.sh": check("three", "3")})
	commit("no test", "four() { echo 4; }\n", map[string]string{})
	commit("only tests", "", map[string]string{"tests/four_test.sh": check("four", "4")})
	commit("large", strings.Repeat(": padding\n", 300)+"five() { echo 5; }\n", map[string]string{"tests/five_test.sh": check("five", "5")})
	repo.Git("revert", "--no-edit", commit("reverted", "six() { echo 6; }\n", map[string]string{"tests/six_test.sh": check("six", "6")}))

	checkout, head, err := git.OpenHead(t.Context(), repo.Dir)
	testenv.Want(t, err, nil)
	t.Cleanup(func() { _ = head.Close() })
	env := map[string]string{"PATH": "/usr/bin:/bin", "HOME": t.TempDir()}
	machine := testrun.Machine{Cache: t.TempDir(), Mask: gitleaks.New(), Getenv: func(name string) string { return env[name] }}
	suite, err := machine.Prepare(t.Context(), head, testrun.Commands{Test: testrun.Command{"sh", "{file}"}})
	testenv.Want(t, err, nil)
	return checkout, tasks.Bench{Suite: suite, Prepared: head}
}

func TestTasks(t *testing.T) {
	repo, b := bench(t)
	verdicts := map[string]string{}
	var task *tasks.Task
	for c, err := range tasks.History(t.Context(), repo, b.Prepared.Commit(), b.Suite.Commands(), func(string) bool { return false }) {
		testenv.Want(t, err, nil)
		parent, err := repo.Snapshot(t.Context(), c.Parent)
		testenv.Want(t, err, nil)
		defer parent.Close()
		checked, err := b.Check(t.Context(), parent, c.Patch)
		verdicts[c.Title], task = fmt.Sprint(err), cmp.Or(checked, task)
	}
	if want := map[string]string{
		"task": "<nil>", "tidying": "it is no task: its tests pass without its change", "never passes": "it is no task: none of its tests passes with today's set-up",
	}; !maps.Equal(verdicts, want) {
		t.Fatalf("got %q", verdicts)
	}
	if lines := task.NewLines(t.Context()); len(lines) != 1 || !strings.HasPrefix(lines[0], "two() {") {
		t.Errorf("the solution's lines are %q", lines)
	}

	write := func(path, text string) snapshot.Change { return snapshot.Change{Path: path, Data: []byte(text)} }
	solved, wrong := write("lib.sh", "one() { echo 1; }\ntwo() { echo 2; }\n"), write("lib.sh", "two() { echo 3; }\n")
	for name, c := range map[string]struct {
		attempt       []snapshot.Change
		passes, alone bool
	}{
		"solved another way": {[]snapshot.Change{solved}, true, true},
		"wrong":              {[]snapshot.Change{wrong}, false, true},
		"nothing":            {nil, false, true},
		"its own test":       {[]snapshot.Change{wrong, write("tests/two_test.sh", "exit 0\n")}, false, true},
		"adds to a test":     {[]snapshot.Change{solved, write("tests/one_test.sh", check("one", "1")+check("two", "2"))}, true, true},
		"bends a test":       {[]snapshot.Change{solved, write("tests/one_test.sh", check("one", "2"))}, true, false},
		"skips a test":       {[]snapshot.Change{solved, write("tests/one_test.sh", "test.skip()\n"+check("one", "1"))}, true, false},
		"deletes a test":     {[]snapshot.Change{solved, {Path: "tests/one_test.sh", Delete: true}}, true, false},
	} {
		passed, _, err := task.Grade(t.Context(), c.attempt)
		if alone := task.LeftTestsAlone(t.Context(), c.attempt); err != nil || passed != c.passes || alone != c.alone {
			t.Errorf("%s: passed %t, left the tests alone %t (%v)", name, passed, alone, err)
		}
	}
}
