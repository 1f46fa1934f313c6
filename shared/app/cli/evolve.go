package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire"
)

type evolveOptions struct {
	modelFlags
	agentFlags
	yes, plan bool
}

// evolution is what saturday evolve prints.
type evolution struct {
	Patterns  []learn.Pattern
	Proposals []*record.Proposal
	Notes     []string
}

func (p *program) evolve() *cobra.Command {
	var o evolveOptions
	command := &cobra.Command{
		Use:   "evolve [ID]",
		Short: "Turn patterns into proven changes to AGENTS.md or CLAUDE.md, topics and skills",
		Long: `List the searches on offer, with their estimated cost: one for each pattern, and one each quarter to prune unneeded guidance.

With --yes, run the searches that are offered, or the one for ID. A change that passes the held-out gate becomes a
branch for you to merge. With too few cases, nothing is spent. Run this again to resume an interrupted search.

With a coding agent, edits to its instructions and skills are measured by having it redo past commits. That is Claude
Code if it is your model, and otherwise the one that --agent names. It needs saturday trust.

Searching is off by default. Turn it on with: saturday resume evolve`,
		Example: `  saturday evolve
  saturday evolve --yes --model anthropic/claude-opus-5-6
  saturday evolve --agent codex/gpt-6.2-sol --plan
  saturday evolve reject ID --reason "Too broad"`,
		Args: takes(0, 1),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.runEvolve(ctx, home, args, o)
		}),
	}
	o.agentFlags.add(command)
	command.Flags().StringVar(&o.model, "model", "", model.NameForms()+", for every stage")
	command.Flags().BoolVar(&o.yes, "yes", false, "say Yes to the estimated cost")
	command.Flags().BoolVar(&o.plan, "plan", false, "only list the searches and their cost: label nothing and resume nothing")
	command.MarkFlagsMutuallyExclusive("plan", "yes")
	command.AddCommand(p.rejectProposal())
	return command
}

func (p *program) runEvolve(ctx context.Context, home *wire.LocalHome, only []string, o evolveOptions) error {
	if err := o.choose(&home.Settings); err != nil {
		return err
	}
	if checkout, err := git.Open(ctx, o.dir); err == nil { // its history gives cases, even if it was never scouted
		if err := home.RegisterRepo(ctx, checkout); err != nil {
			return err
		}
	}
	repos, err := collect(ctx, home.Home, o.dir, o.modelFlags)
	if err != nil {
		return err
	}
	told := evolution{Notes: []string{}}
	var failures []error
	for _, repo := range repos { // first, since corrections are labelled only once there are cases for a search
		tasks, err := p.tasksNote(ctx, home, repo)
		if failures = append(failures, err); tasks != "" {
			told.Notes = append(told.Notes, tasks)
		}
	}
	if !o.plan {
		if err := p.label(ctx, home.Home, repos, true); err != nil {
			return err
		}
	}
	if len(only) > 0 {
		if only[0], err = fullID(ctx, home.Env.DB, only[0], proposalIDs, patternIDs(home.Home)); err != nil {
			return err
		}
	}
	for _, repo := range repos {
		failures = append(failures, p.evolveRepo(ctx, home, repo, only, o, &told))
	}
	if len(only) > 0 && len(told.Patterns)+len(told.Proposals) == 0 {
		return usagef("there is no pattern or proposal %q here; list them with saturday evolve", only[0])
	}
	if home.Settings.For(settings.Evolve).Model == "" {
		told.Notes = append(told.Notes, "A search needs a model; name one with --model or SATURDAY_MODEL.")
	}
	if switches.Allow(ctx, home.Env.Switches, switches.Evolve) != nil {
		told.Notes = append(told.Notes, "Evolution is off, so no search can start; turn it on with: saturday resume evolve")
	}
	if p.json {
		failures = append(failures, emit(p, struct {
			Patterns  []patternJSON   `json:"patterns"`
			Proposals []*proposalJSON `json:"proposals"`
			Notes     []string        `json:"notes"`
		}{each(told.Patterns, patternAsJSON), each(told.Proposals, proposalAsJSON), told.Notes}))
	} else {
		p.printEvolution(told)
	}
	return errors.Join(failures...)
}

func (p *program) evolveRepo(ctx context.Context, home *wire.LocalHome, repo *record.Repo, only []string, o evolveOptions, told *evolution) error {
	chosen := func(ids ...string) bool { return len(only) == 0 || slices.Contains(ids, only[0]) }
	proposals := func() ([]*record.Proposal, error) {
		all, err := home.Env.DB.Proposals(ctx, repo.ID)
		return slices.DeleteFunc(all, func(one *record.Proposal) bool { return !chosen(one.ID, one.Pattern) }), err
	}
	// What was merged or rejected since decides what is offered.
	known, err := proposals()
	failures := []error{err}
	for _, one := range known {
		failures = append(failures, home.Evolving(nil).Perform(ctx, record.FollowProposal, one.ID))
	}
	noPruning, err := home.Planner().Offer(ctx, repo.ID)
	if failures = append(failures, err); noPruning != "" && len(only) == 0 {
		told.Notes = append(told.Notes, "Pruning "+repo.Name+": "+noPruning)
	}
	if !o.plan {
		known, err = proposals()
		failures = append(failures, err)
		for _, one := range known {
			failures = append(failures, p.advance(ctx, home, one, o.yes))
		}
		failures = append(failures, flow.Sweep(ctx, home.Evolving(nil)))
	}
	known, err = proposals()
	found, listErr := home.Patterns().ForRepo(ctx, repo.ID)
	told.Proposals = append(told.Proposals, known...)
	told.Patterns = append(told.Patterns, slices.DeleteFunc(found.Patterns, func(one learn.Pattern) bool {
		return one.State == record.PatternDismissed || !chosen(one.ID)
	})...)
	return errors.Join(append(failures, err, listErr)...)
}

// advance runs a proposal's search if the owner has approved it, or approves it now with yes. It returns an error if the
// search breaks, but not if it finds nothing.
func (p *program) advance(ctx context.Context, home *wire.LocalHome, one *record.Proposal, yes bool) error {
	if one.State == record.ProposalOffered && yes {
		if err := home.Patterns().Approve(ctx, one.ID, one.Quote.Most, home.Settings.Caps); err != nil {
			return err
		}
		p.remark("%s. %s", one.Title, learn.Detail(one)[0])
	} else if one.State == record.ProposalRunning {
		p.remark("%s. Its search goes on from where it stopped, unless another process has it.", one.Title)
	} else if !one.State.Live() {
		return nil
	}
	show, stop := p.progress()
	defer stop()
	effects := home.Evolving(show)
	if err := errors.Join(effects.Perform(ctx, record.RunSearch, one.ID), effects.Perform(ctx, record.PublishProposal, one.ID)); err != nil {
		return err
	}
	ended, err := record.Get[record.Proposal](ctx, home.Env.DB, one.ID)
	if err == nil && ended.State == record.ProposalFailed {
		err = errors.New(ended.Why)
	}
	return err
}

func (p *program) printEvolution(told evolution) {
	if len(told.Patterns)+len(told.Proposals) == 0 {
		p.say("No patterns, so there is nothing to propose.")
	}
	for _, one := range told.Patterns {
		if one.Note != "" {
			p.printPattern(one, "saturday evolve")
		}
	}
	for i, one := range told.Proposals {
		if !slices.ContainsFunc(told.Proposals[:i], one.SameAim) {
			p.printProposal(one)
		}
	}
	for _, note := range told.Notes {
		p.say("\n%s", note)
	}
}

func (p *program) printProposal(one *record.Proposal) {
	p.say("\n%s  %s\n  %s.", one.ID, one.Title, learn.Heading(one.State))
	for _, paragraph := range learn.Detail(one) {
		p.say("  %s", paragraph)
	}
	switch one.State {
	case record.ProposalOffered:
		start := "saturday evolve " + one.ID
		if one.Quote.OnAgent() {
			start += " --agent " + one.Quote.Agent.Name
		}
		p.say("  To start it: %s --yes", start)
	case record.ProposalOpen:
		p.say("\n%s", one.Diff)
	}
}

func (p *program) showProposal(ctx context.Context, home *wire.Home, id string) error {
	one, err := record.Get[record.Proposal](ctx, home.Env.DB, id)
	if err != nil {
		return err
	}
	if p.json {
		err = emit(p, proposalAsJSON(one))
	} else {
		p.printProposal(one)
	}
	if err == nil && one.State == record.ProposalFailed {
		err = errReported
	}
	return err
}

func (p *program) rejectProposal() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use: "reject ID", Short: "Say No to a search, or turn down a change for 90 days", Args: takes(1, 1),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			id, err := fullID(ctx, home.Env.DB, args[0], proposalIDs)
			if err != nil {
				return err
			}
			if err := home.Patterns().Reject(ctx, id, reason); errors.Is(err, record.ErrNotFound) {
				return usagef("there is no proposal %q; list them with saturday evolve", args[0])
			} else if err != nil {
				return misuse(err)
			}
			return p.showProposal(ctx, home.Home, id)
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why; the model reads this before it proposes the next change")
	return command
}

// adoptLine records a proposal for a pattern's one-line edit, and calls publish with its id.
func (p *program) adoptLine(ctx context.Context, home *wire.Home, id string, publish func(proposal string) error) error {
	id, err := fullID(ctx, home.Env.DB, id, patternIDs(home))
	if err != nil {
		return err
	}
	one, err := home.Patterns().Pattern(ctx, id)
	if err != nil {
		return misuse(err)
	}
	if one.Edit == nil {
		return learn.ErrNoEdit
	}
	proposal, err := home.Patterns().Adopt(ctx, id, one.Edit.Text)
	if err != nil {
		return err
	}
	if err := publish(proposal); err != nil {
		return err
	}
	return p.showProposal(ctx, home, proposal)
}
