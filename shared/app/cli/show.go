package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/wire"
)

func (p *program) show() *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:   "show [RUN]",
		Short: "Print a past briefing; by default the latest",
		Example: `  saturday show
  saturday show --markdown     with the dropped claims, and why each was dropped`,
		Args: takes(0, 1),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			id, err := whichRun(ctx, home, args)
			if err != nil {
				return err
			}
			told, err := home.Env.Briefing(ctx, id)
			switch {
			case errors.Is(err, record.ErrNotFound):
				if f, _ := record.Find[record.Finding](ctx, home.Env.DB, id); f != nil {
					return usagef("%s is a finding; read it in saturday findings --full, or in its briefing: saturday show %s", id, f.Run)
				}
				return usagef("there is no run %s on %s; saturday status lists the latest", id, home.Target)
			case err != nil:
				return err
			case markdown && !p.json:
				_, err = fmt.Fprint(p.Out, told.Markdown())
				return err
			}
			return p.print(told)
		}),
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the whole briefing as Markdown")
	return command
}

func whichRun(ctx context.Context, home *wire.Home, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	repo, err := surroundingID(ctx, ".")
	if err != nil {
		return "", err
	}
	runs, err := home.Env.DB.Runs(ctx, repo)
	if err != nil {
		return "", err
	}
	if len(runs) == 0 {
		return "", errors.New("there has been no run yet; start one with saturday scout")
	}
	return runs[0].ID, nil
}
