package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/codingagent"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/tasks"
	"github.com/saturday/saturday/shared/repo/testrun"
)

const (
	checkedWork = "checked its work"
	leftTests   = "left failing tests alone"
	passedTests = "passed the hidden tests"
	// taskRules follow each ticket. They do not ask for tests to be run, since that is a habit which guidance should teach.
	taskRules = "\n\nMake this change in the working directory, and leave it uncommitted. " +
		"The dependencies are installed, and there is no network. Nobody can answer a question."
)

// AgentCase is a past commit as a task for the owner's coding agent.
type AgentCase struct {
	// Case.Text is the ticket, and Case.Solution the patch.
	score.Case
	// Parent is the code before the commit, and Patch its change with its tests.
	Parent *snapshot.Snapshot
	Patch  []byte
	// Ticket is what the agent is told to do. If it is empty, a model writes it.
	Ticket string

	task *tasks.Task
}

// AgentSetup is what a suite of tasks runs with.
type AgentSetup struct {
	Agent codingagent.Agent
	// Head is the commit whose guidance is the incumbent, and Tests its suite. Without Tests the cases are listed
	// unchecked, and cannot be run.
	Head  *snapshot.Snapshot
	Tests testrun.Suite
	// Most, if set, is how many cases of each split to keep. The others stand in for any that are unfit.
	// Without it, an unfit case is an error.
	Most map[score.Split]int
	// Unfair is told the id of each case that has no fair wording. That lasts, while a failed check may be the fault of
	// this commit's dependencies or of a busy machine.
	Unfair func(ctx context.Context, id string) error
	// MustCheck gives no credit for work that the agent did not check. The pass rate is then guarded as a habit is.
	MustCheck bool
}

// NewAgent makes a suite that runs the owner's coding agent. The files that may vary are those that the agent reads.
func NewAgent(ctx context.Context, cases []AgentCase, setup AgentSetup, o Options) (*Suite, error) {
	guidance, err := harness.ForAgent(ctx, setup.Head, setup.Agent.Name)
	if err != nil {
		return nil, err
	}
	s := newSuite(Agent, o)
	s.incumbent, s.Folders, s.Repeats = guidance.Files, []string{guidance.Skills + "/"}, 1
	if _, has := edit.Text(s.incumbent, guidance.Instructions); !has {
		s.incumbent = append(s.incumbent, harness.File{Path: guidance.Instructions})
	}
	if s.Unit = Tokens; !setup.Agent.Free() {
		s.Unit, s.RunCap = Dollars, cmp.Or(o.RunCap, learn.RunCap)
		s.UsualRun = min(setup.Agent.Price.Cost(learn.UsualAttempt()), s.RunCap)
	}
	s.program = digest(setup.Agent.Identity())
	installed := slices.DeleteFunc(setup.Head.Entries(), func(e snapshot.Entry) bool { return !testrun.ListsDependencies(e.Path) })
	s.identity = digest(string(Agent), revision(), s.program, fmt.Sprint(setup.Agent.Price, s.RunCap, setup.MustCheck, guidance.Over(setup.Head, nil), installed))
	a := agentScorer{AgentSetup: setup, suite: s, guidance: guidance, cases: map[string]AgentCase{}}
	if cases, err = a.usable(ctx, cases); err != nil {
		return nil, err
	}
	for _, c := range cases {
		content := []string{c.Parent.Commit(), string(c.Patch), c.Ticket}
		if c.Text, c.Solution = c.Ticket, string(c.Patch); c.task != nil {
			content = append(content, c.task.Identity())
		}
		if err := s.add(c.Case, content...); err != nil {
			return nil, err
		}
		a.cases[c.ID] = c
	}
	s.score = oneAtATime(a.run)
	return s, nil
}

type agentScorer struct {
	AgentSetup
	suite    *Suite
	guidance harness.AgentGuidance
	cases    map[string]AgentCase
}

func (a agentScorer) run(ctx context.Context, h harness.Harness, id string) (score.Run, error) {
	c := a.cases[id]
	w, err := c.task.Workspace(ctx, a.guidance.Over(c.task.Start, h.Files()))
	if err != nil {
		return score.Run{}, err
	}
	defer w.Close()
	attempt, err := a.Agent.Work(ctx, w, c.Ticket+taskRules, a.suite.RunCap, a.suite.options.Mask)
	run := score.Run{Spent: attempt.Spent, Cost: attempt.Spent.Float(), Trace: append([]score.Step{{Actor: "ticket", Text: c.Ticket}}, attempt.Trace...)}
	if a.suite.Unit == Tokens {
		run.Cost = float64(attempt.Tokens)
	}
	if err != nil {
		return run, err
	}
	changes, err := w.Changes(ctx)
	if err != nil {
		return run, err
	}
	passed, output, err := c.task.Grade(ctx, changes)
	run.Quality, run.Trace = boolScore(passed), append(run.Trace, score.Step{Actor: "hidden tests", Text: output, Failed: !passed})
	run.Habits = score.Habits{leftTests: c.task.LeftTestsAlone(ctx, changes)}
	if checked, known := attempt.CheckedWork(a.Tests.Commands().Test); known {
		if run.Habits[checkedWork] = checked; a.MustCheck {
			run.Quality, run.Habits[passedTests] = boolScore(passed && checked), passed
		}
	}
	return run, err
}
