package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire"
)

// homeChoice is the flags that choose between the laptop and a stack.
type homeChoice struct {
	local bool
	stack settings.Stack
}

// worksOnStack reports whether a command can act on a stack. The others run only on this machine.
func worksOnStack(command *cobra.Command) bool {
	for command.HasParent() && command.Parent().HasParent() {
		command = command.Parent()
	}
	return slices.Contains([]string{"scout", "findings", "patterns", "adopt", "decide", "show", "status", "link", "pause", "resume", "passphrase", "doctor", "setup", "init"}, command.Name())
}

// addHomeFlags adds --local, --stack and --region. A command that runs only here rejects --stack with an explanation.
func (p *program) addHomeFlags(root *cobra.Command) {
	// The root must know that --local takes no value, or "saturday --local scout" reads scout as that value.
	root.Flags().BoolVar(&p.choice.local, "local", false, "")
	root.Flags().Lookup("local").Hidden = true
	for _, command := range root.Commands() {
		flags := command.PersistentFlags()
		flags.BoolVar(&p.choice.local, "local", false, "act on this machine, even if a stack is the default")
		if !worksOnStack(command) {
			flags.Func("stack", "", func(string) error { return fmt.Errorf("%s runs only on this machine", command.CommandPath()) })
			flags.Lookup("stack").Hidden, flags.Lookup("local").Hidden = true, true
			continue
		}
		flags.StringVar(&p.choice.stack.Name, "stack", "", "act on the AWS stack of this `name` (default: the one last set up here)")
		flags.StringVar(&p.choice.stack.Region, "region", "", "the stack's AWS `region`")
	}
}

// chosenStack returns the stack that a command is to act on. It has no name if the command is for this machine.
func (p *program) chosenStack(command *cobra.Command) (settings.Stack, error) {
	named := p.choice.stack
	switch {
	case p.choice.local && named != settings.Stack{}:
		return named, usagef("--local cannot be combined with --stack or --region")
	case p.choice.local, named.Name != "" && named.Region != "":
		return named, nil
	}
	root, err := settings.Home(p.Getenv)
	if err != nil {
		return named, err
	}
	owner, err := settings.Load(root, p.Getenv)
	if err != nil {
		return named, err
	}
	if named.Name = cmp.Or(named.Name, owner.Stack.Name); named.Name == "" && named.Region != "" && command.Name() != "setup" {
		return named, usagef("--region goes with a stack; name one with --stack")
	}
	named.Region = cmp.Or(named.Region, owner.Stack.Region)
	return named, nil
}

// action is the body of a command that acts on a home of type H.
type action[H any] func(ctx context.Context, home H, args []string) error

type runE = func(*cobra.Command, []string) error

// atHome makes the RunE of a command that does the same on this machine and on a stack.
func (p *program) atHome(run action[*wire.Home]) runE {
	return p.byHome(
		func(ctx context.Context, home *wire.LocalHome, args []string) error { return run(ctx, home.Home, args) },
		func(ctx context.Context, home *wire.RemoteHome, args []string) error {
			return run(ctx, home.Home, args)
		},
	)
}

// byHome makes the RunE of a command that has one body for this machine and another for a stack.
// If the chosen home cannot be opened, it fails and does not try the other.
func (p *program) byHome(local action[*wire.LocalHome], remote action[*wire.RemoteHome]) runE {
	return func(command *cobra.Command, args []string) error {
		where, err := p.chosenStack(command)
		if _, unreadable := errors.AsType[*config.Error](err); unreadable && skipsSettings(command) {
			return fmt.Errorf("%w\nNothing was paused, because the settings are needed to choose between this machine and a stack. Add --local, or --stack and --region", err)
		} else if err != nil {
			return err
		}
		if where.Name == "" {
			return p.runLocal(command, args, local)
		}
		ctx := command.Context()
		home, err := wire.OnStack(ctx, p.System, where)
		if err != nil {
			return fmt.Errorf("%w\nNothing was done. To act on this machine instead, add --local", err)
		}
		p.announceHome(home.Target)
		if !skipsSettings(command) {
			if err := home.ReadSettings(ctx); err != nil {
				return err
			}
		}
		return remote(ctx, home, args)
	}
}

// atLocalHome makes the RunE of a command that runs only on this machine.
func (p *program) atLocalHome(run action[*wire.LocalHome]) runE {
	return func(command *cobra.Command, args []string) error {
		return p.runLocal(command, args, func(ctx context.Context, home *wire.LocalHome, args []string) error {
			if name := home.Settings.Stack.Name; name != "" && !p.choice.local {
				p.remark("%s runs only on this machine, and does not touch the stack %s.", command.CommandPath(), name)
			}
			return run(ctx, home, args)
		})
	}
}

func (p *program) runLocal(command *cobra.Command, args []string, run action[*wire.LocalHome]) error {
	open := wire.Local
	if skipsSettings(command) {
		open = wire.LocalRecords
	}
	home, err := open(command.Context(), p.System)
	if err != nil {
		return err
	}
	p.announceHome(home.Target)
	return errors.Join(run(command.Context(), home, args), home.Close())
}

// skipsSettings is true of pause, which must work even when the settings are broken.
func skipsSettings(command *cobra.Command) bool { return command.Name() == "pause" }

func (p *program) announceHome(place wire.Target) {
	p.home = place
	p.remark("Home: %s.", place)
}

// dirArgument is a command's optional DIR.
func dirArgument(args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	return "."
}

// surroundingID returns the id of the checkout around dir, or "" for all repositories.
func surroundingID(ctx context.Context, dir string) (string, error) {
	checkout, err := git.Open(ctx, dir)
	if meansAllRepos(dir, err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return checkout.ID(), nil
}

// meansAllRepos reports whether a command was run outside any checkout. A folder that was named must be a checkout.
func meansAllRepos(dir string, openErr error) bool {
	return dir == "." && errors.Is(openErr, git.ErrNotRepository)
}
