package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/wire"
)

type patternOptions struct {
	modelFlags
	dir         string
	all, almost bool
}

func (p *program) patterns() *cobra.Command {
	var o patternOptions
	command := &cobra.Command{
		Use:   "patterns",
		Short: "List the corrections that keep coming back",
		Long: `List the patterns in this checkout's corrections, or in every repository's when run outside one.

A correction is a No with a reason, an Other, a review of Saturday's pull request, or one that you import.
Three alike within 60 days make a pattern; in a team they must come from three people.
If you name a model, it labels new corrections and splits groups by cause.`,
		Example: `  saturday patterns
  saturday patterns import --from claude-code,github
  saturday patterns dismiss ID --reason "We are replacing that service"`,
		Args: cobra.NoArgs,
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, _ []string) error { return p.listPatterns(ctx, home, o) }),
	}
	flags := command.PersistentFlags()
	flags.StringVar(&o.dir, "repo", ".", "the checkout's `folder`")
	flags.StringVar(&o.model, "model", "", "the model that labels corrections")
	flags.BoolVar(&o.almost, "almost", false, "with --json, also list what is one correction short of a pattern")
	command.Flags().BoolVar(&o.all, "all", false, "list dismissed patterns too")
	command.AddCommand(
		p.patternsImport(&o),
		&cobra.Command{
			Use: "adopt ID", Short: "Put a pattern's untested one-line edit on a branch", Args: takes(1, 1),
			RunE: p.byHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
				return p.adoptLine(ctx, home.Home, args[0], func(proposal string) error {
					return home.Evolving(nil).Perform(ctx, record.PublishProposal, proposal)
				})
			}, func(ctx context.Context, home *wire.RemoteHome, args []string) error {
				return p.adoptLine(ctx, home.Home, args[0], func(string) error {
					p.remark("The stack opens its pull request within five minutes.")
					return nil
				})
			}),
		},
		p.markPattern("acknowledge", "Note that you have seen a pattern, or take back its dismissal", record.PatternAcknowledged),
		p.markPattern("dismiss", "Hide a pattern and stop offering searches for it", record.PatternDismissed),
	)
	return command
}

// learn collects and labels new corrections for the repositories that a command applies to, and returns those
// repositories. If the model fails, the next run labels the rest.
func (p *program) learn(ctx context.Context, home *wire.Home, dir string, flags modelFlags, onlyIfSearchable bool) ([]*record.Repo, error) {
	repos, err := collect(ctx, home, dir, flags)
	if err != nil {
		return nil, err
	}
	return repos, p.label(ctx, home, repos, onlyIfSearchable)
}

// collect gathers corrections and cases, and calls no model.
func collect(ctx context.Context, home *wire.Home, dir string, flags modelFlags) ([]*record.Repo, error) {
	id, err := surroundingID(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := flags.apply(ctx, home, nil, settings.Evolve); err != nil {
		return nil, err
	}
	repos, err := record.List[record.Repo](ctx, home.Env.DB, "")
	repos = slices.DeleteFunc(repos, func(r *record.Repo) bool { return id != "" && r.ID != id })
	for _, repo := range repos {
		if err := home.Collector().Collect(ctx, repo.ID); err != nil {
			return nil, err
		}
	}
	return repos, err
}

func (p *program) label(ctx context.Context, home *wire.Home, repos []*record.Repo, onlyIfSearchable bool) error {
	labeler := home.Labeler()
	labeler.OnlyIfSearchable = onlyIfSearchable
	for _, repo := range repos {
		if err := labeler.Label(ctx, repo.ID); err != nil {
			p.remark("The model has not read every correction of %s: %v", repo.Name, err)
		}
	}
	return ctx.Err()
}

func (p *program) listPatterns(ctx context.Context, home *wire.Home, o patternOptions) error {
	repos, err := p.learn(ctx, home, o.dir, o.modelFlags, false)
	if err != nil {
		return err
	}
	var listed []learn.Pattern
	for _, repo := range repos {
		found, err := home.Patterns().ForRepo(ctx, repo.ID)
		if err != nil {
			return err
		}
		shown := slices.DeleteFunc(slices.Clone(found.Patterns), func(one learn.Pattern) bool { return one.State == record.PatternDismissed && !o.all })
		if listed = append(listed, shown...); !p.json {
			p.printRepoPatterns(repo, found, shown, proposalsAt(home))
		} else if o.almost {
			listed = append(listed, found.Almost...)
		}
	}
	if p.json {
		return emit(p, each(listed, patternAsJSON))
	}
	if len(repos) == 0 {
		p.say("No corrections yet. Say No to a finding with a reason, or run: saturday patterns import --help")
	}
	return nil
}

func (p *program) printRepoPatterns(repo *record.Repo, found learn.RepoPatterns, shown []learn.Pattern, proposals string) {
	p.say("%s: %s in %s of the last 60 days.", repo.Name,
		briefing.Count(len(found.Patterns), "pattern", "patterns"), briefing.Count(found.Corrections, "correction", "corrections"))
	if len(found.Patterns) == 0 {
		p.say("A pattern takes %d that are alike, from %s.", recurring.Fewest, briefing.Count(found.People, "person", "people"))
	}
	if found.Unlabelled > 0 {
		p.say("%d unlabelled, and so in no pattern. A model (--model) labels those that it is sure of.", found.Unlabelled)
	}
	if hidden := len(found.Patterns) - len(shown); hidden > 0 {
		p.say("%d dismissed; see them with --all.", hidden)
	}
	for _, one := range shown {
		p.printPattern(one, proposals)
	}
	if len(found.Almost) > 0 {
		p.say("\nOne correction short of a pattern:")
	}
	for _, one := range found.Almost {
		p.say("\n%s\n  %d corrections from %s. %s", one.Title, one.Count, briefing.Count(one.People, "person", "people"), one.Note)
		for _, quote := range one.Quotes {
			p.say("  │ %s", quote)
		}
	}
}

// proposalsAt says where the owner answers offers.
func proposalsAt(home *wire.Home) string {
	if home.Target.Remote() {
		return "the dashboard (saturday link)"
	}
	return "saturday evolve"
}

func (p *program) printPattern(one learn.Pattern, proposals string) {
	p.say("\n%s  %s", one.ID, one.Title)
	p.say("  %d corrections from %s · prevented by: %s · %s", one.Count, briefing.Count(one.People, "person", "people"), one.Prevention, one.State)
	for _, quote := range one.Quotes {
		p.say("  │ %s", quote)
	}
	if one.Reason != "" {
		p.say("  You said: %s", one.Reason)
	}
	if one.Note != "" {
		p.say("  %s", strings.ReplaceAll(one.Note, "\n", "\n  "))
	}
	switch {
	case one.Edit != nil:
		p.say("  To put it on a branch: saturday patterns adopt %s", one.ID)
	case one.Proposal != nil:
		p.say("  %s; see %s.", learn.Heading(one.Proposal.State), proposals)
	case one.Note == "" && one.State != record.PatternDismissed:
		p.say("  There are enough cases to measure an edit; see %s.", proposals)
	}
}

func (p *program) markPattern(verb, short string, state record.PatternState) *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use: verb + " ID", Short: short, Args: takes(1, 1),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			id, err := fullID(ctx, home.Env.DB, args[0], patternIDs(home))
			if err != nil {
				return err
			}
			if err := home.Patterns().Mark(ctx, id, state, reason); err != nil {
				return misuse(err)
			}
			marked, err := home.Patterns().Pattern(ctx, id)
			if err != nil {
				return err
			}
			if p.json {
				return emit(p, patternAsJSON(marked))
			}
			p.say("%s is %s.", marked.ID, marked.State)
			return nil
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why")
	return command
}

// misuse marks the refusals that are mistakes on the command line.
func misuse(err error) error {
	switch {
	case errors.Is(err, learn.ErrReasonNeeded):
		return usagef("%v; give it with --reason", err)
	case errors.Is(err, learn.ErrNoPattern), errors.Is(err, decision.ErrNoteTooLong):
		return usageError{err}
	}
	return err
}
