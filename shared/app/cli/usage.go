package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const anyNumber = math.MaxInt

// takes checks the number of a command's arguments. It refuses an empty one, which is usually an unset shell
// variable, except in free text at the end of the command.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		var fault string
		switch {
		case len(args) < least:
			fault = "an argument is missing"
		case len(args) > most:
			fault = fmt.Sprintf("%q is one argument too many", args[most])
		case slices.Contains(args[:min(len(args), max(least, 1))], ""):
			fault = "an argument is empty"
		default:
			return nil
		}
		return fmt.Errorf("%s; write it like: %s", fault, strings.TrimSuffix(command.UseLine(), " [flags]"))
	}
}

// checkFlags refuses flags that do not go together, and empty ones: --repo "" would check less, and --cap "" spend more,
// than was meant.
func checkFlags(command *cobra.Command) (err error) {
	command.Flags().Visit(func(f *pflag.Flag) {
		if f.Value.Type() == "string" && f.Value.String() == "" && f.Name != "note" && f.Name != "reason" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", f.Name)
		}
	})
	if err != nil {
		return err
	}
	return command.ValidateFlagGroups()
}

// rejectUnknownWords makes help and completion fail on a word that they do not know. Cobra would print help and exit
// with 0, so the help text could end up saved as a completion script.
func rejectUnknownWords(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			command.Args = cobra.ArbitraryArgs
			command.RunE = func(*cobra.Command, []string) error {
				return usagef("name a shell: saturday completion bash, zsh, fish or powershell")
			}
		}
	}
}
