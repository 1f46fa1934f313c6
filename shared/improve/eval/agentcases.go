package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/tasks"
	"github.com/saturday/saturday/shared/stage/evolve"
)

var errUnfair = errors.New("it has no fair wording")

// usable checks and words the cases of each split, in order, until it has enough of them.
func (a agentScorer) usable(ctx context.Context, cases []AgentCase) (all []AgentCase, err error) {
	for _, split := range []score.Split{score.Tune, score.Heldout, score.Test} {
		left := slices.DeleteFunc(slices.Clone(cases), func(c AgentCase) bool { return c.Split != split })
		wanted := len(left)
		if a.Most != nil {
			wanted = a.Most[split]
		}
		for wanted > 0 && len(left) > 0 {
			next := left[:min(wanted, len(left))]
			left = left[len(next):]
			if next, err = a.prepareAll(ctx, next); err != nil {
				return nil, err
			}
			all, wanted = append(all, next...), wanted-len(next)
		}
	}
	return all, nil
}

// prepareAll returns those of the cases that are fit to run.
func (a agentScorer) prepareAll(ctx context.Context, cases []AgentCase) ([]AgentCase, error) {
	if a.Tests == nil {
		return cases, nil
	}
	err := a.suite.each(ctx, len(cases), func(i int) error {
		switch err := a.prepare(ctx, &cases[i]); {
		case err == nil:
			return nil
		case errors.Is(err, errUnfair) && a.Most != nil:
			return a.Unfair(ctx, cases[i].ID)
		case errors.Is(err, tasks.ErrUnfit) && a.Most != nil:
			return nil
		default:
			return fmt.Errorf("case %s: %w", cases[i].ID, err)
		}
	})
	return slices.DeleteFunc(cases, func(c AgentCase) bool { return c.task == nil }), err
}

// prepare checks a case anew, since the dependencies may have changed since it was found.
func (a agentScorer) prepare(ctx context.Context, c *AgentCase) error {
	if progress := a.suite.options.Progress; progress != nil {
		progress(flow.Progress{Doing: "preparing the task " + c.ID})
	}
	task, err := tasks.Bench{Suite: a.Tests, Prepared: a.Head}.Check(ctx, c.Parent, c.Patch)
	if err != nil {
		return err
	}
	if c.Ticket == "" {
		ticket, err := a.ticket(ctx, *c, task)
		if err != nil {
			return err
		}
		if c.Ticket = ticket.Text; c.Ticket == "" {
			return fmt.Errorf("%w: %s", errUnfair, ticket.Unfair)
		}
	}
	c.task = task
	return nil
}

// ticket is written once for each task, so that every harness is given the same words and no search pays twice.
func (a agentScorer) ticket(ctx context.Context, c AgentCase, task *tasks.Task) (ticket evolve.Ticket, err error) {
	o, key := a.suite.options, "evals/tickets/"+digest(c.Parent.Commit(), string(c.Patch))+".json"
	if o.Cache != nil {
		if data, err := o.Cache.Get(ctx, key); err == nil && json.Unmarshal(data, &ticket) == nil {
			return ticket, nil
		}
	}
	choice, err := o.Models(ctx, settings.Evolve)
	if choice == nil {
		return ticket, cmp.Or(err, error(&config.Error{File: "--model", Message: "a model must word the tasks; name one with --model or SATURDAY_MODEL"}))
	}
	if ticket, err = evolve.WriteTicket(ctx, budget.Model{Choice: *choice, Budget: o.Budget}, o.Mask, task); err != nil || o.Cache == nil {
		return ticket, err
	}
	data, err := json.Marshal(ticket)
	return ticket, cmp.Or(err, o.Cache.Put(ctx, key, data))
}

// Tasks makes a suite from stored cases. It leaves out those whose commit is gone.
func Tasks(ctx context.Context, stored []record.Case, code map[string]*snapshot.Snapshot, setup AgentSetup, o Options) (*Suite, error) {
	var cases []AgentCase
	for _, c := range stored {
		if parent := code[c.Commit]; parent != nil {
			cases = append(cases, AgentCase{Case: score.Case{ID: c.ID, Split: c.Split}, Parent: parent, Patch: c.Patch})
		}
	}
	return NewAgent(ctx, cases, setup, o)
}

// taskFile is a case in the folder of an agent suite.
type taskFile struct {
	Commit string `yaml:"commit"`
	Task   string `yaml:"task"`
}

// agent opens a suite whose cases name commits of the checkout that it is run in. Their files stay open until ctx ends.
func (f *folder) agent(ctx context.Context, o Options) (*Suite, error) {
	if f.source.Sets("files") {
		return nil, f.source.Errorf("files", "an agent suite varies the files that the agent reads; remove files")
	}
	checkout, setup, err := o.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	var cases []AgentCase
	err = f.eachCase(func(file caseFile) error {
		var written taskFile
		source, err := strictyaml.Read(f.path(file.name), []byte(file.text), &written, nil)
		if err != nil {
			return err
		}
		commit, err := tasks.Read(ctx, checkout, written.Commit)
		if err != nil {
			return source.Errorf("commit", "%q must be a commit of %s that changed code and its tests: %v", written.Commit, checkout.Name(), err)
		}
		parent, err := checkout.Snapshot(ctx, commit.Parent)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = parent.Close() })
			cases = append(cases, AgentCase{Case: score.Case{ID: file.id(), Split: file.split}, Parent: parent, Patch: commit.Patch, Ticket: strings.TrimSpace(written.Task)})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return NewAgent(ctx, cases, setup, o)
}
