package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	// overfit cures only the first few tasks that it is tried on, which are the dev ones.
	overfit = "Mind the numbers."
	// costly makes each run dearer, and no better.
	costly = "Tell the story of each number."
)

// withCommand makes a shell script the agent. It gets a task right if AGENTS.md has the cure, or names the task's number.
func (o *owner) withCommand(more string) {
	script := o.write(filepath.Join(o.TempDir(), "agent"), `#!/bin/sh
		n=$(grep -o '[0-9]*\.$' | head -1 | tr -d .); mkdir -p src; echo "with the key $AGENT_KEY"
		if grep -q -e '`+cure+`' -e "<$n>" AGENTS.md; then echo "echo $n"; else echo "echo 0"; fi > src/n$n.sh
		if grep -q '`+costly+`' AGENTS.md; then echo '{"spent": 0.05}'; else echo '{"spent": 0.02}'; fi`)
	o.env["AGENT_KEY"] = "plain words for a key"
	o.settings("evolve: {budget: 1, " + more + "agent: {command: [" + script + "], env: [AGENT_KEY]}}\n")
	o.saturday(0, "trust --yes")
	o.saturday(0, "resume evolve")
}

// devNumbers lists the tasks that a search may tune on, as the agent's script looks for them.
func (o *owner) devNumbers() (marks string) {
	log := filepath.Join(o.TempDir(), "log")
	o.saturday(0, "eval agent --split tune --tasks 90 --log "+log)
	runs, err := os.ReadFile(log)
	if o.expect(string(runs), "with the key $AGENT_KEY"); err != nil {
		o.Fatal(err)
	}
	for _, task := range numbered.FindAllStringSubmatch(string(runs), -1) {
		marks += "<" + task[1] + ">"
	}
	return marks
}

func TestAUselessEditIsRefused(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 22, map[string]string{"AGENTS.md": "## Rules\n\n- Keep scripts short.\n"})
	o.withCommand("")
	o.correct()
	o.propose("Think hard.", "Be careful.", "Do your best.")
	o.saturday(0, "evolve --yes", "None of 3 edits gained")
	worded := len(o.shown["ticket"])

	// This one wins on the dev tasks, so it takes the gate to refuse it.
	o.correct()
	o.propose(overfit + o.devNumbers())
	o.saturday(0, "evolve --yes", "The gate refused the best edit")
	if o.branch() != "" || len(o.shown["ticket"]) > 2*22 || worded == 0 {
		t.Errorf("branch %q, and %d questions about tickets", o.branch(), len(o.shown["ticket"]))
	}
}

func TestPruningRemovesWhatCostsTheAgentAndKeepsWhatItNeeds(t *testing.T) {
	t.Parallel()
	section := func(title, rule string) string {
		return "## " + title + "\n\n" + rule + strings.Repeat(" It is so.", 50) + "\n\n"
	}
	o := newOwner(t, 22, map[string]string{"AGENTS.md": section("Tests", cure) + section("Stories", costly)})
	o.withCommand("margin: 30, ")
	o.saturday(0, "evolve --yes", "passed the gate", "-## Stories")
	o.expect(o.Git("show", o.branch()+":AGENTS.md"), cure)
}

func TestAFolderCanChooseAndWordItsTasks(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 2, map[string]string{"AGENTS.md": cure + "\n"})
	o.withCommand("")
	suite := t.TempDir()
	o.write(filepath.Join(suite, "suite.yaml"), "kind: agent\n")
	file := o.write(filepath.Join(suite, "cases", "tune", "two.yaml"), "commit: HEAD\ntask: Print 2.\n")
	if o.saturday(0, "eval "+suite, "quality 100.0", "Spent $0.02"); len(o.shown) > 0 {
		t.Error("a model worded a task that has its words")
	}
	o.write(file, "commit: HEAD~2\n")
	o.saturday(2, "eval "+suite, "two.yaml:1", "first commit")
	o.write(file, "commit: "+o.Commit(map[string]string{"src/n1.sh": "echo 1\n", "tests/n1_test.sh": "true\n"})+"\n")
	o.saturday(1, "eval "+suite, "case two", "pass without its change")

	o.settings("evolve: {agent: {command: [sh, /nowhere/agent]}}\n")
	o.saturday(1, "eval agent", "exited with status", "evolve.agent.reads")
	o.saturday(2, "eval agent --agent gemini/pro", "codex/MODEL")
}

func TestACommandIsChargedAndScoredByHowItEnds(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 1, map[string]string{})
	o.withCommand("")
	script := filepath.Join(t.TempDir(), "agent")
	o.settings("evolve: {agent: {command: [" + script + "]}}\n")
	// Each step would replay the one before, if a changed program did not clear the cache.
	o.write(script, "#!/bin/sh\n:\n")
	o.saturday(0, "eval agent", "quality 0.0", "Spent $2.00")
	o.write(script, "#!/bin/sh\nmkdir src; echo 'echo 1' > src/n1.sh; printf '{\"spent\": 0.12}'\n")
	o.saturday(0, "eval agent", "quality 100.0", "Spent $0.12")
	o.write(script, "#!/bin/sh\necho '{\"spent\": 0}'; echo overloaded >&2; exit 1\n")
	o.saturday(1, "eval agent", "exited with status 1: overloaded")
}

func TestATaskWithNoFairWordingIsDropped(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 3, map[string]string{})
	o.withCommand("")
	o.saturday(0, "evolve --plan", "has 3 tasks")
	o.remark = " Write " + fmt.Sprintf(solution, 2)
	o.saturday(0, "eval agent")
	o.saturday(0, "evolve --plan", "has 2 tasks")
}

func TestAnAdoptedLineGoesInTheFileThatTheAgentReads(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 1, map[string]string{"AGENTS.md": "For others.\n", "CLAUDE.md": "For Claude.\n"})
	o.env["SATURDAY_AGENT"] = sonnet
	o.correct()
	listed := o.saturday(0, "patterns --json")
	o.saturday(0, "patterns adopt "+gjson.Get(listed[strings.Index(listed, "["):], "0.id").Str)
	o.expect(o.Git("show", "--stat", o.branch()), "CLAUDE.md |")
}

func TestASearchThatResumesWithAnUpdatedAgentMeasuresItsBaselineAgain(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 22, map[string]string{"AGENTS.md": "## Rules\n\n- Keep scripts short.\n"})
	o.withCommand("")
	script := filepath.Join(t.TempDir(), "agent")
	o.settings("evolve: {budget: 1, agent: {command: [" + script + "]}}\n")
	o.correct()
	o.propose("Think hard.")
	// The old version fails every task, and its provider is down by the time that the edit is tried.
	o.write(script, "#!/bin/sh\necho '{\"spent\": 0.01}'; ! grep -q Think AGENTS.md\n")
	o.saturday(1, "evolve --yes", "exited with status 1")
	o.write(script, "#!/bin/sh\nn=$(grep -o '[0-9]*\\.$' | head -1 | tr -d .); mkdir -p src; echo \"echo $n\" > src/n$n.sh; echo '{\"spent\": 0.01}'\n")
	o.saturday(0, "evolve", "goes on from where it stopped", "gained on the dev cases")
}

func TestTasksOutlastACommitWhoseTestsCannotRun(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 2, map[string]string{})
	o.withCommand("")
	o.saturday(0, "evolve --plan", "has 2 tasks")
	o.Commit(map[string]string{".saturday/config.yaml": "test: sh -c false {file}\n"})
	o.saturday(0, "trust --yes")
	o.saturday(2, "eval agent", "no cases")
	o.saturday(0, "evolve --plan", "has 2 tasks")
}

func TestASearchSpendsNothingOnInstructionsThatItMayNotEdit(t *testing.T) {
	t.Parallel()
	o := newOwner(t, 32, map[string]string{"docs/ai.md": "Be brief.\n"})
	o.Link("AGENTS.md", "docs/ai.md")
	o.withCommand("")
	o.correct()
	if o.saturday(1, "evolve --yes", "a link to docs/ai.md"); len(o.shown["ticket"]) > 0 {
		t.Error("tasks were worded")
	}
}
