package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// How much of a model's text is kept, in runes.
const (
	maxPlan   = 12_000
	maxReason = 1_500
)

// tools are all that the current phase can do. Only Implementing can write, and none has a shell.
func (j *job) tools() []agent.Tool {
	tools := j.view().Tools()
	giveUp := agent.NewTool("give_up", "End the build with no change, because the finding is wrong or cannot be fixed within the rules.", j.giveUp).Final()
	switch j.State.Phase {
	case Planning:
		return append(tools, agent.NewTool("plan", "Hand in your plan. This ends the phase.", j.plan).Final(), giveUp)
	case Implementing:
		if j.suite != nil {
			tools = append(tools, agent.NewTool("test", "Run the repository's tests on the code with your edits.", j.testTool))
		}
		return append(tools,
			agent.NewTool("edit", "Replace text in a file, create a file, or delete one. A refused edit changes nothing and says why.", j.editTool),
			agent.NewTool("lint", "Run the repository's linter on the code with your edits.", j.lintTool),
			agent.NewTool("diff", "Show your change so far, and its size against the caps.", j.diffTool),
			agent.NewTool("done", "Hand in your change. This ends the phase.", j.done).Final(), giveUp)
	}
	return append(tools, agent.NewTool("rule", "Give your ruling. This ends the audit.", j.rule).Final())
}

func (j *job) view() repotools.Explorer {
	return repotools.Explorer{Code: func() *snapshot.Snapshot { return j.code }, Mask: j.Mask}
}

type planArguments struct {
	Plan  string   `json:"plan" jsonschema:"the cause, each change to make, and how to tell that it worked"`
	Files []string `json:"files,omitempty" jsonschema:"every file to change, create or delete"`
}

func (j *job) plan(_ context.Context, a planArguments) (string, error) {
	var refusals []error
	for _, file := range a.Files {
		refusals = append(refusals, j.Rules.Path(strings.TrimPrefix(file, "./")))
	}
	switch err := errors.Join(refusals...); {
	case err != nil:
		return "", fmt.Errorf("%w\nPlan another way, or call give_up", err)
	case strings.TrimSpace(a.Plan) == "":
		return "", errors.New("the plan is empty")
	case len(a.Files) > 0:
		a.Plan += "\n\nFiles: " + strings.Join(a.Files, ", ")
	}
	if len([]rune(a.Plan)) > maxPlan {
		return "", fmt.Errorf("the plan is longer than %d characters; shorten it", maxPlan)
	}
	j.State.Plan = j.tidy(a.Plan, maxPlan)
	return "Recorded.", nil
}

func (j *job) editTool(ctx context.Context, a editArguments) (string, error) {
	if j.State.isReproduction(strings.TrimPrefix(a.Path, "./")) {
		return "", errors.New("nothing was changed: this is the finding's test, which must pass as it is. It is in the change already")
	}
	return j.edit(ctx, a)
}

func (j *job) lintTool(ctx context.Context, _ struct{}) (string, error) {
	result, err := j.lint(ctx)
	if err != nil {
		return "", err
	}
	j.State.Trace.Checked, j.State.Trace.Failing = true, result.Ran && !result.Passed
	return lintReport(result), nil
}

func (j *job) diffTool(ctx context.Context, _ struct{}) (string, error) {
	if len(j.State.Edits) == 0 {
		return "Nothing is changed yet.", nil
	}
	diff, err := j.diff(ctx, j.code, j.State.Edits)
	if err != nil {
		return "", err
	}
	p, err := patch.Parse(diff)
	if err != nil {
		return "", err
	}
	shown, err := j.shownDiff(ctx)
	if err != nil {
		return "", err
	}
	files, lines := p.Stat()
	maxFiles, maxLines := j.Rules.Caps()
	j.State.Trace.Checked = true
	return fmt.Sprintf("%d of at most %d files, %d of at most %d lines.\n\n%s", files, maxFiles, lines, maxLines, shown), nil
}

type doneArguments struct {
	Summary string `json:"summary" jsonschema:"what you changed and how you checked it, in two or three sentences for the owner"`
}

func (j *job) done(ctx context.Context, a doneArguments) (string, error) {
	s := j.State
	switch {
	case !slices.ContainsFunc(s.Edits, func(c snapshot.Change) bool { return !s.isReproduction(c.Path) }):
		return "", errors.New("nothing is changed; make the change with edit, or call give_up")
	case strings.TrimSpace(a.Summary) == "":
		return "", errors.New("the summary is empty")
	}
	if err := j.requirePassingTests(ctx); err != nil {
		return "", err
	}
	s.Summary = j.tidy(a.Summary, maxReason)
	s.Trace.DoneUnchecked = s.Trace.DoneUnchecked || !s.Trace.Checked
	return "Recorded.", nil
}

type giveUpArguments struct {
	Reason string `json:"reason" jsonschema:"why, and what the owner could do instead"`
}

func (j *job) giveUp(_ context.Context, a giveUpArguments) (string, error) {
	if strings.TrimSpace(a.Reason) == "" {
		return "", errors.New("the owner needs your reason")
	}
	j.State.end(Failed, "the model gave up: "+j.tidy(a.Reason, maxReason))
	return "Recorded.", nil
}

type ruleArguments struct {
	Reason  string `json:"reason" jsonschema:"what you checked; for an objection, what is wrong, where, and what would settle it"`
	Verdict string `json:"verdict" jsonschema:"agree or object"`
}

func (j *job) rule(_ context.Context, a ruleArguments) (string, error) {
	verdict := strings.ToLower(strings.TrimSpace(a.Verdict))
	switch {
	case verdict != "agree" && verdict != "object":
		return "", fmt.Errorf("the verdict %q is neither agree nor object", a.Verdict)
	case strings.TrimSpace(a.Reason) == "":
		return "", errors.New("a ruling needs its reason")
	}
	j.State.rule(verdict == "agree", j.tidy(a.Reason, maxReason))
	return "Recorded.", nil
}
