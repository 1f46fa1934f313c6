package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/wire"
)

const switchList = "The switches are all (the default), research, email, approval, build, autoship, merge and evolve.\nEach covers every repository."

func (p *program) pause() *cobra.Command {
	return p.switching(false, &cobra.Command{
		Use:     "pause [SWITCH...]",
		Short:   "Turn a kill switch off",
		Long:    "Turn kill switches off. Work under way stops before its next model call or side effect, and loses nothing.\n\n" + switchList,
		Example: "  saturday pause\n  saturday pause build merge",
	})
}

func (p *program) resume() *cobra.Command {
	return p.switching(true, &cobra.Command{
		Use:     "resume [SWITCH...]",
		Short:   "Turn a kill switch on",
		Long:    "Turn kill switches on. With no name it undoes a plain pause. A switch that was paused by name comes on only\nby name, as do autoship, merge and evolve, which start off.\n\n" + switchList,
		Example: "  saturday resume\n  saturday resume merge",
	})
}

// board is the switches of a home.
type board struct {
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
		now := readBoard(ctx, home)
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

// readBoard shows a switch that cannot be read as off, which is how it acts.
func readBoard(ctx context.Context, home *wire.Home) board {
	b := board{Home: home.Target, Switches: map[switches.Name]bool{}}
	for _, name := range switches.Names() {
		b.Switches[name], _ = home.Env.Switches.On(ctx, name)
	}
	return b
}

func (b board) String() string {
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
