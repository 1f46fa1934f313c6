package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/wire"
)

func states() []finding.State {
	return []finding.State{finding.Waiting, finding.Accepted, finding.Noted, finding.Declined, finding.Shipped, finding.Outdated}
}

func (p *program) findings() *cobra.Command {
	var state string
	var full, sarif bool
	command := &cobra.Command{
		Use:   "findings [DIR]",
		Short: "List findings and what became of them",
		Long:  "List the findings of this checkout, or of every repository when run outside one.",
		Example: `  saturday findings --state waiting --full
  saturday findings --state rejected      the Nos that Saturday remembers`,
		Args: takes(0, 1),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			wanted := states()
			if sarif {
				wanted = []finding.State{finding.Waiting, finding.Accepted, finding.Noted}
			}
			if state != "" {
				if wanted = []finding.State{finding.State(strings.ToLower(state))}; !slices.Contains(states(), wanted[0]) {
					return usagef("there is no state %q; %s", state, config.Suggest(state, each(states(), func(s finding.State) string { return string(s) })))
				}
			}
			repo, err := surroundingID(ctx, dirArgument(args))
			if err != nil {
				return err
			}
			found, err := home.Env.DB.Findings(ctx, repo, wanted...)
			if err != nil {
				return err
			}
			if sarif {
				return emit(p, briefing.NewSARIF(version(p.Version), each(found, func(f *record.Finding) finding.Finding { return f.Finding })))
			}
			if p.json {
				return emit(p, each(found, findingAsJSON))
			}
			p.listFindings(found, full, repo == "")
			return nil
		}),
	}
	command.Flags().StringVar(&state, "state", "", "only those that are waiting, accepted, noted, rejected, shipped or outdated")
	command.Flags().BoolVar(&full, "full", false, "show each one's text, evidence and fix")
	command.Flags().BoolVar(&sarif, "sarif", false, "print the open findings as SARIF 2.1.0, for code scanning and editors")
	completeFlag(command, "state", words(states()...))
	return command
}

func (p *program) listFindings(found []*record.Finding, full, withRepo bool) {
	if len(found) == 0 {
		p.say("No findings.")
	}
	for _, state := range states() {
		these := slices.DeleteFunc(slices.Clone(found), func(f *record.Finding) bool { return f.State != state })
		if len(these) == 0 {
			continue
		}
		p.say("%s (%d)", state, len(these))
		var rows [][]string
		for _, f := range these {
			row := []string{f.ID, string(f.Severity), briefing.Headline(f.Finding)}
			if f.Recheck != "" {
				row[2] += " (needs another look)"
			}
			if withRepo {
				row = slices.Insert(row, 1, f.Repo)
			}
			if full {
				p.table([][]string{row})
				p.details(f)
			} else {
				rows = append(rows, row)
			}
		}
		p.table(rows)
	}
}

func (p *program) details(f *record.Finding) {
	view := briefing.FullView(f.Finding)
	lines := []string{strings.Join(view.Tags, " · "), strings.TrimSpace(view.Text())}
	if f.Decision != nil && f.Decision.Note != "" {
		lines = append(lines, "You said: "+f.Decision.Note)
	}
	if f.Recheck != "" {
		lines = append(lines, f.Recheck)
	}
	if f.Outcome != "" {
		lines = append(lines, strings.TrimSpace(f.Outcome+" "+f.URL))
	}
	p.say("    %s\n", strings.ReplaceAll(strings.TrimSpace(strings.Join(lines, "\n")), "\n", "\n    "))
}
