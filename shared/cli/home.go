package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/git"
	"github.com/saturday/saturday/shared/snapshot"
	"github.com/saturday/saturday/shared/wire"
)

// atHome makes a command's RunE from a function that needs Saturday's records.
func (p *program) atHome(run func(ctx context.Context, home *wire.Home, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		home, err := wire.Local(command.Context(), p.World)
		if err != nil {
			return err
		}
		return errors.Join(run(command.Context(), home, args), home.Close())
	}
}

// dirArgument is a command's optional DIR.
func dirArgument(args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	return "."
}

// surrounding returns the checkout that a daily command is about. Outside one it returns nil, which means all.
// A folder that was named must be a checkout.
func surrounding(ctx context.Context, dir string) (*git.Repo, error) {
	checkout, err := git.Open(ctx, dir)
	if dir == "." && errors.Is(err, git.ErrNotRepository) {
		return nil, nil
	}
	return checkout, err
}

// head opens a checkout's HEAD commit. The caller closes it.
func head(ctx context.Context, checkout *git.Repo) (*snapshot.Snapshot, error) {
	commit, err := checkout.Head(ctx)
	if err != nil {
		return nil, err
	}
	return checkout.Snapshot(ctx, commit)
}

// surroundingID is the id of the surrounding checkout, or "" for all repositories.
func surroundingID(ctx context.Context, dir string) (string, error) {
	checkout, err := surrounding(ctx, dir)
	if checkout == nil {
		return "", err
	}
	return checkout.ID(), nil
}
