package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire"
)

func (p *program) link() *cobra.Command {
	var life string
	command := &cobra.Command{
		Use:   "link [DIR]",
		Short: "Print a signed link to the dashboard, to bookmark",
		Long: `Print a signed link to the dashboard. If you run this in a checkout, the link is for that repository, and from another
machine the others need your passphrase. If you run it elsewhere, the link opens every repository.

Anyone who has the link can read those findings, answer No or Other, and pause.`,
		Example: "  saturday link\n  saturday link --for 90d",
		Args:    takes(0, 1),
	}
	command.Flags().StringVar(&life, "for", "", "how long it works, such as 12h, 90d or 2w (default: the link_life setting)")
	command.RunE = p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
		linker, err := home.Linker(ctx)
		if err != nil {
			return err
		}
		if command.Flags().Changed("for") {
			if err := (*strictyaml.Duration)(&linker.Life).UnmarshalText([]byte(life)); err != nil {
				return usagef("--for: %v", err)
			}
		}
		repo, err := surroundingID(ctx, dirArgument(args))
		if err != nil {
			return err
		}
		now, subject := p.Now(), ""
		if repo == "" {
			subject = signing.AllRepos
		}
		address, expires := linker.URL(now, repo, subject, signing.Dashboard), now.Add(linker.Life).Truncate(time.Second)
		if p.json {
			return emit(p, struct {
				URL     string      `json:"url"`
				Expires time.Time   `json:"expires"`
				Home    wire.Target `json:"home"`
			}{address, expires.UTC(), home.Target})
		}
		p.say("%s", address)
		p.remark("It works until %s. Keep it private: it opens the dashboard for anyone.", expires.Format("2 Jan 2006, 15:04"))
		if loopbackAddr(linker.Base) != "" {
			p.remark("The page needs saturday serve to be running.")
		}
		return nil
	})
	return command
}
