package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/wire"
)

const switchList = "SWITCH is one of: all (the default), research, email, approval, build, autoship, merge, evolve.\nEach applies to every repository."

func (p *program) pause() *cobra.Command {
	return p.switching(false, &cobra.Command{
		Use:     "pause [SWITCH...]",
		Short:   "Pause one part of Saturday, or all of it",
		Long:    "Pause parts of Saturday. Work in progress stops before its next model call, email or write, and nothing is lost.\n\n" + switchList,
		Example: "  saturday pause\n  saturday pause build merge",
	})
}

func (p *program) resume() *cobra.Command {
	return p.switching(true, &cobra.Command{
		Use:     "resume [SWITCH...]",
		Short:   "Resume what was paused, or turn on an optional part",
		Long:    "Without a name, this undoes saturday pause. A part that you paused by name must be resumed by name.\nAutoship, merge and evolve are off until you resume them by name.\n\n" + switchList,
		Example: "  saturday resume\n  saturday resume merge",
	})
}

// switchStates says which of a home's switches are on.
type switchStates struct {
	Home     wire.Target            `json:"home"`
	Switches map[switches.Name]bool `json:"switches"`
}

func (p *program) switching(on bool, command *cobra.Command) *cobra.Command {
	for _, name := range switches.Names() {
		command.ValidArgs = append(command.ValidArgs, string(name))
	}
	command.RunE = p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
		if len(args) == 0 {
			args = []string{string(switches.All)}
		}
		if err := setSwitches(ctx, home, args, on); err != nil {
			return err
		}
		now := readSwitches(ctx, home)
		verb := "Paused"
		if on {
			verb = "Resumed"
		}
		return printResult(p, now, "%s %s on %s, for every repository.\n%s", verb, strings.Join(args, ", "), home.Target, now)
	})
	return command
}

// setSwitches changes nothing unless every word names a switch.
func setSwitches(ctx context.Context, home *wire.Home, words []string, on bool) error {
	names := make([]switches.Name, len(words))
	for i, word := range words {
		var err error
		if names[i], err = switches.Parse(word); err != nil {
			return usageError{err}
		}
	}
	for _, name := range names {
		if err := home.Env.Switches.Set(ctx, name, on); err != nil {
			return err
		}
	}
	return nil
}

// readSwitches shows a switch that cannot be read as off, because Saturday treats it as off.
func readSwitches(ctx context.Context, home *wire.Home) switchStates {
	b := switchStates{Home: home.Target, Switches: map[switches.Name]bool{}}
	for _, name := range switches.Names() {
		b.Switches[name], _ = home.Env.Switches.On(ctx, name)
	}
	return b
}

func (b switchStates) String() string {
	if !b.Switches[switches.All] {
		return "Everything is paused. To go on: saturday resume"
	}
	var off []string
	for _, name := range switches.Names() {
		if !b.Switches[name] {
			off = append(off, string(name))
		}
	}
	if len(off) == 0 {
		return "Every switch is on."
	}
	return fmt.Sprintf("Switched off: %s.", strings.Join(off, ", "))
}
