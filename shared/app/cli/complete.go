package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/wire"
)

// A completion that fails offers nothing: an error message would appear in the middle of the command line.

func words[T ~string](all ...T) cobra.CompletionFunc {
	return cobra.FixedCompletions(each(all, func(word T) string { return string(word) }), cobra.ShellCompDirectiveNoFileComp)
}

// byPosition completes each argument with the function at the same position.
func byPosition(places ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(places) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return places[len(args)](command, args, typed)
	}
}

func completeFlag(command *cobra.Command, flag string, with cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, with)) // fails only on a flag that is not defined
}

// completeFolders gives each command whose argument is DIR the completion for one.
func completeFolders(root *cobra.Command) {
	for _, command := range root.Commands() {
		if strings.HasSuffix(command.Use, " [DIR]") {
			command.ValidArgsFunction = byPosition(cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		}
	}
}

// findingIDs offers this machine's findings in those states. It neither creates a home nor asks a stack.
func (p *program) findingIDs(states ...finding.State) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
		const only = cobra.ShellCompDirectiveNoFileComp
		ctx := command.Context()
		root, _ := settings.Home(p.Getenv)
		if _, err := os.Stat(root); err != nil {
			return nil, only
		}
		if where, err := p.chosenStack(command); err != nil || (where.Name != "" && worksOnStack(command)) {
			return nil, only
		}
		home, err := wire.LocalRecords(ctx, p.System)
		if err != nil {
			return nil, only
		}
		defer home.Close()
		repo, _ := surroundingID(ctx, ".")
		found, _ := home.Env.DB.Findings(ctx, repo, states...)
		for _, f := range found {
			ids = append(ids, cobra.CompletionWithDesc(f.ID, escape.Line(briefing.Headline(f.Finding))))
		}
		return ids, only
	}
}

// topicNames offers the topics of the checkout that is to be scouted.
func topicNames(command *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	const only = cobra.ShellCompDirectiveNoFileComp
	ctx := command.Context()
	_, code, err := git.OpenHead(ctx, dirArgument(args))
	if err != nil {
		return nil, only
	}
	defer code.Close()
	repo, _ := flow.ReadRepoContext(ctx, code, nil)
	for _, t := range repo.Topics {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return names, only
}
