package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/build"
)

const buildCap = 5 * money.Dollar

// BuildCase is a task on one commit, with tests that the agent never sees.
type BuildCase struct {
	// Case.Text is the task and the hidden tests, unless it is set.
	score.Case
	Code *snapshot.Snapshot
	Task finding.Finding
	// Hidden is laid over the agent's work, and then Test must pass.
	Hidden []snapshot.Change
	Test   []string
	// Reference is a change that is known to pass, if there is one.
	Reference []snapshot.Change
}

// NewBuild makes a suite of cases in memory. The incumbent is as for NewResearch.
func NewBuild(ctx context.Context, cases []BuildCase, incumbent []harness.File, o Options) (*Suite, error) {
	s := newSuite(Build, o)
	s.incumbent, s.mayAddFiles = incumbent, true
	fixed := harness.New(build.Prompts()...).With(o.Adopted...)
	chosen, err := s.chooseModels(ctx, settings.Build, settings.Audit, buildCap, fixed)
	if err != nil {
		return nil, err
	}
	b := buildScorer{Options: o, models: chosen, cases: map[string]BuildCase{}}
	for _, c := range cases {
		said := c.Task.Text()
		for _, file := range c.Hidden {
			said += "\n" + string(file.Data)
		}
		c.Text = cmp.Or(c.Text, said)
		if err := s.add(c.Case, c.Code.Commit(), fmt.Sprintf("%#v %#v %q", c.Task, c.Hidden, c.Test)); err != nil {
			return nil, err
		}
		b.cases[c.ID] = c
	}
	s.score = oneAtATime(b.run)
	return s, nil
}

func (o Options) sandbox() sandbox.Runner { return sandbox.Runner{Mask: o.Mask, Approves: o.Approved} }

// test runs the hidden tests on a change. Tests that cannot be run are an error, not a failure.
func (c BuildCase) test(ctx context.Context, o Options, change []snapshot.Change) (sandbox.Result, error) {
	tests := sandbox.Command{Name: "The test command", Source: "the case's test command", Args: c.Test}
	result, err := o.sandbox().Run(ctx, tests, c.Code.With(change...).With(c.Hidden...))
	if err == nil && !result.Ran {
		err = fmt.Errorf("the hidden tests of %s could not be run. %s", c.ID, result.Output)
	}
	return result, err
}

// Check makes sure that the case can tell a fix from none: its tests fail as the code stands, and pass after the reference.
func (c BuildCase) Check(ctx context.Context, o Options) error {
	before, err := c.test(ctx, o, nil)
	switch {
	case err != nil:
		return err
	case before.Passed:
		return fmt.Errorf("the hidden tests of %s pass before any change, so they measure nothing", c.ID)
	case len(c.Reference) == 0:
		return nil
	}
	after, err := c.test(ctx, o, c.Reference)
	if err == nil && !after.Passed {
		err = errors.New("the hidden tests of " + c.ID + " fail even after the reference fix:\n" + after.Output)
	}
	return err
}

type buildScorer struct {
	Options
	models
	cases map[string]BuildCase
}

func (b buildScorer) run(ctx context.Context, h harness.Harness, id string) (score.Run, error) {
	c, m, budget := b.cases[id], &meter{}, &agent.Budget{}
	if err := c.Check(ctx, b.Options); err != nil { // before a cent is spent
		return score.Run{}, err
	}
	builder, err := b.builder(ctx, c.Code, h)
	if err != nil {
		return score.Run{}, err
	}
	builder.Writer = agent.New(agent.Config{Model: m.watch(b.worker), Budget: budget, Cap: b.most})
	builder.Auditor = agent.New(agent.Config{Model: m.watch(b.judge), Budget: budget, Cap: b.most})
	state := build.Begin(c.Task, "")
	err = builder.Run(ctx, state)
	run := score.Run{Spent: budget.Spent, Cost: b.cost(m, budget.Spent), Trace: buildTrace(state)}
	if err := cmp.Or(err, m.outage()); err != nil {
		return run, err
	}
	if len(state.Edits) > 0 {
		habits := state.Habits()
		run.Habits = score.Habits{checkedWork: habits.CheckedWork, leftTests: habits.LeftTests}
	}
	if state.Outcome != build.Built {
		if state.Outcome != build.Objected { // an audit's refusal is the harness at work
			run.Error = state.Why
		}
		run.Trace = append(run.Trace, score.Step{Actor: "scorer", Text: fmt.Sprintf("Nothing was built (%s): %s", state.Outcome, state.Why), Failed: true})
		return run, nil
	}
	result, err := c.test(ctx, b.Options, state.Edits)
	run.Quality = boolScore(result.Passed)
	run.Trace = append(run.Trace, score.Step{Actor: "hidden tests", Text: result.Output, Failed: !result.Passed})
	return run, err
}

func (b buildScorer) builder(ctx context.Context, code *snapshot.Snapshot, h harness.Harness) (build.Builder, error) {
	conf, err := repoconfig.Load(ctx, code)
	if err != nil {
		return build.Builder{}, err
	}
	own, err := harness.FromRepo(ctx, code)
	caps := repoconfig.DefaultCaps().Lower(conf.Caps)
	lint := func(ctx context.Context, edited *snapshot.Snapshot) (sandbox.Result, error) {
		return b.sandbox().Run(ctx, build.Linter(conf.Lint), edited)
	}
	return build.Builder{
		Base: code, Mask: b.Mask, Lint: lint, Turns: caps.BuildTurns,
		Harness: harness.New(slices.Concat(build.Prompts(), own, b.Adopted, h.Files())...),
		Rules:   writepolicy.Rules{Profile: writepolicy.Build(), Files: caps.Files, Lines: caps.Lines, Protected: conf.Protected, Mask: b.Mask},
	}, err
}

func buildTrace(state *build.State) []score.Step {
	var trace []score.Step
	for _, past := range state.Past {
		trace = append(trace, steps(string(past.Phase), past.Conversation)...)
	}
	return append(trace, steps(string(state.Phase), state.Conversation)...)
}
