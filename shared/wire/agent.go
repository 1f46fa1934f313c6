package wire

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/codingagent"
	"github.com/saturday/saturday/shared/llm/model/claudecode"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/tasks"
)

// codingAgent returns the owner's agent under this name and effort. It starts nothing.
func (h *LocalHome) codingAgent(named record.Model) (codingagent.Agent, error) {
	set, getenv := h.Settings.Evolution.Agent, h.system.Getenv
	price, priced := h.Settings.Price(named.Name)
	agent := codingagent.Agent{Name: named.Name, Price: price, Readable: set.Reads}
	switch kind, id, _ := strings.Cut(named.Name, "/"); {
	case runtime.GOOS != "linux":
		return agent, agentMistake("a coding agent can be confined only on Linux")
	case kind == settings.CommandAgent && len(set.Command) > 0:
		agent.Driver = codingagent.Command{Args: set.Command, Getenv: getenv}
	case kind != settings.ClaudeCodeAgent && kind != settings.CodexAgent:
		return agent, agentMistake("name your coding agent with --agent or SATURDAY_AGENT, as claude-code/MODEL or codex/MODEL")
	case !priced:
		return agent, agentMistake(`%s has no known price, so no dollar cap could hold: check the name, or give its input and output prices under "prices" in settings.yaml`, named.Name)
	case kind == settings.CodexAgent:
		agent.Driver = codingagent.Codex{Model: id, Effort: named.Effort, Price: price, Getenv: getenv}
	default:
		agent.Driver = claudecode.Agent{Model: id, Effort: named.Effort, Price: price, Getenv: getenv}
	}
	for _, name := range set.Env {
		if value := getenv(name); value != "" {
			agent.Env = append(agent.Env, name+"="+value)
		}
	}
	return agent, nil
}

func agentMistake(format string, args ...any) error {
	return &config.Error{File: "--agent", Message: fmt.Sprintf(format, args...)}
}

// AgentSetup returns the agent that the settings name, with a checkout's HEAD, which stays open until ctx ends.
// With tests it also runs set-up, if the owner has approved that. If they cannot run, the error is a *testrun.Unavailable.
func (h *LocalHome) AgentSetup(ctx context.Context, checkout *git.Repo, tests bool, progress func(flow.Progress)) (setup eval.AgentSetup, err error) {
	named := h.Settings.Evolving().Agent
	if setup.Agent, err = h.codingAgent(record.Model{Name: named.Name, Effort: named.Effort}); err != nil {
		return setup, err
	}
	if _, setup.Head, err = git.OpenHead(ctx, checkout.Root()); err != nil {
		return setup, err
	}
	head := setup.Head
	setup.Unfair = h.dropTask(checkout.ID())
	context.AfterFunc(ctx, func() { _ = head.Close() })
	if tests {
		setup.Tests, err = h.Trust(checkout.ID(), checkout.Root()).prepare(ctx, head, progress)
	}
	return setup, err
}

// FindTasks looks through a checkout's history for tasks that it has not tried yet, and returns all that are known.
func (h *LocalHome) FindTasks(ctx context.Context, checkout *git.Repo, setup eval.AgentSetup, progress func(flow.Progress)) ([]record.Case, error) {
	finder := learn.TaskFinder{Env: h.Env, Mask: h.Mask, Checkout: checkout, Bench: tasks.Bench{Suite: setup.Tests, Prepared: setup.Head}, Progress: progress}
	if err := finder.Find(ctx); err != nil {
		return nil, err
	}
	return learn.StoredTasks(ctx, h.Env.DB, checkout.ID())
}

func (h *LocalHome) dropTask(repo string) func(context.Context, string) error {
	return func(ctx context.Context, id string) error { return learn.DropTask(ctx, h.Env.DB, repo, id) }
}

// scorer makes the scorer of a search on this machine.
func (h *LocalHome) scorer(progress func(flow.Progress)) func(context.Context, learn.ScorerInput) (score.Scorer, error) {
	options := eval.Options{Mask: h.Mask, Approved: h.Settings.Approves, Cache: h.Env.Blobs, Progress: progress}
	return func(ctx context.Context, in learn.ScorerInput) (_ score.Scorer, err error) {
		if in.Agent.Name == "" {
			return options.FromHistory(ctx, in)
		}
		setup := eval.AgentSetup{Head: in.Code[in.Base], Most: in.Most, MustCheck: in.MustCheck, Unfair: h.dropTask(in.Repo)}
		if setup.Agent, err = h.codingAgent(in.Agent); err != nil {
			return nil, err
		}
		if setup.Tests, err = h.testsWithProgress(progress)(ctx, in.Repo, setup.Head); err != nil {
			return nil, err
		}
		return eval.Tasks(ctx, in.Cases, in.Code, setup, options.For(in))
	}
}
