package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/wire"
)

const (
	// historySuite is the name of the suite that is made from the checkout's own commits.
	historySuite = "agent"
	// usualTasks is how many held-out tasks it has. With a third as many to tune on, a comparison fits the usual cap.
	usualTasks = 30
)

// agentFlags choose the owner's coding agent, and the checkout that it is measured on.
type agentFlags struct {
	agent, dir string
}

func (f *agentFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.dir, "repo", ".", "the checkout's `folder`")
	command.Flags().StringVar(&f.agent, "agent", "", "your coding agent: "+settings.AgentForms)
}

// choose overrides the settings' agent. Claude Code also serves as the model where no other is named.
func (f agentFlags) choose(s *settings.Settings) error {
	agent := &s.Evolution.Agent
	if agent.Name = cmp.Or(f.agent, agent.Name); agent.Check() != nil {
		return usagef("--agent %s: %v", f.agent, agent.Check())
	}
	if s.Model == "" && strings.HasPrefix(agent.Name, settings.ClaudeCodeAgent+"/") {
		s.Model = agent.Name
	}
	return nil
}

// checkout opens the checkout of an agent suite, for eval.Options. Only a suite that is to be run needs its tests.
func (p *program) checkout(home *wire.LocalHome, dir string, tests bool) func(context.Context) (*git.Repo, eval.AgentSetup, error) {
	return func(ctx context.Context) (*git.Repo, eval.AgentSetup, error) {
		checkout, err := git.Open(ctx, dir)
		if err != nil {
			return nil, eval.AgentSetup{}, err
		}
		show, stop := p.progress()
		defer stop()
		setup, err := home.AgentSetup(ctx, checkout, tests, show)
		return checkout, setup, err
	}
}

// findTasks brings a checkout's tasks up to date, and returns them all.
func (p *program) findTasks(ctx context.Context, home *wire.LocalHome, checkout *git.Repo, setup eval.AgentSetup) ([]record.Case, error) {
	if known, err := learn.StoredTasks(ctx, home.Env.DB, checkout.ID()); err == nil && len(known) == 0 {
		p.remark("Looking for tasks in the history of %s. This runs past commits' tests in the sandbox, calls no model, and can take minutes.", checkout.Name())
	}
	show, stop := p.progress()
	defer stop()
	return home.FindTasks(ctx, checkout, setup, show)
}

// tasksNote finds a repository's tasks for evolve, and says how many there are, or why there can be none.
func (p *program) tasksNote(ctx context.Context, home *wire.LocalHome, repo *record.Repo) (string, error) {
	agent := home.Settings.Evolving().Agent.Name
	if agent == "" {
		return "", nil
	}
	var found []record.Case
	checkout, setup, err := p.checkout(home, repo.Dir, true)(ctx)
	if err == nil {
		found, err = p.findTasks(ctx, home, checkout, setup)
	}
	if _, unavailable := errors.AsType[*testrun.Unavailable](err); unavailable || errors.Is(err, history.ErrUnavailable) || errors.Is(err, git.ErrNotRepository) {
		return fmt.Sprintf("%s has no new tasks for your agent: %v.", repo.Name, err), nil
	} else if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s has %s from its history, on which %s is measured.", repo.Name, briefing.Count(len(found), "task", "tasks"), agent), nil
}

// openHistorySuite makes the suite of a checkout's tasks. Their commits stay open until ctx ends.
func (p *program) openHistorySuite(ctx context.Context, home *wire.LocalHome, f evalFlags, o eval.Options) (*eval.Suite, error) {
	checkout, setup, err := p.checkout(home, f.dir, f.export == "")(ctx)
	if err != nil {
		return nil, err
	} else if f.export != "" {
		return eval.NewAgent(ctx, nil, setup, o)
	}
	found, err := p.findTasks(ctx, home, checkout, setup)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no tasks: none of its recent small commits has a test that fails before it and passes after", checkout.Name())
	}
	if f.plan { // a plan words no task
		setup.Tests = nil
	}
	setup.Most = map[score.Split]int{}
	for split, most := range map[score.Split]int{score.Tune: (f.tasks + 2) / 3, score.Heldout: f.tasks} {
		if slices.Contains(f.splits, string(split)) {
			setup.Most[split] = most
		}
	}
	code := map[string]*snapshot.Snapshot{}
	for _, c := range found {
		if parent, err := checkout.Snapshot(ctx, c.Commit); err == nil { // a commit can be rewritten away
			code[c.Commit] = parent
			context.AfterFunc(ctx, func() { _ = parent.Close() })
		}
	}
	return eval.Tasks(ctx, found, code, setup, o)
}
