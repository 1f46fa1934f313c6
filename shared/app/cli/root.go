// Package cli is the saturday command. Each command has its own file, and returns its errors for exit.go to print.
package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/wire"
)

// Process is the environment and the streams that a command runs with.
type Process struct {
	wire.System
	// Environ is every variable, as NAME=VALUE. It is used only to find mistyped names.
	Environ  []string
	In       io.Reader
	Out, Err io.Writer
	// Version is set by a release build, and is otherwise empty.
	Version string
}

// program is a Process with the flags that every command has.
type program struct {
	Process
	json   bool
	choice homeChoice
	// home is the home that the command opened.
	home wire.Target
}

// Run runs the command line and returns its exit code.
func Run(ctx context.Context, args []string, process Process) int {
	p := &program{Process: process}
	root := p.root()
	root.SetArgs(args)
	root.SetIn(p.In)
	root.SetOut(p.Out)
	root.SetErr(p.Err)
	rejectUnknownWords(root)
	// Cobra reports bad arguments and flags before it calls this hook.
	parsed := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := checkFlags(command)
		parsed = err == nil
		p.warnOfStrays(command)
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !parsed {
		err = usagef("%v\nRun '%s --help' for usage.", err, command.CommandPath())
	}
	return p.exit(err)
}

// warnOfStrays warns of unknown SATURDAY_ variables. They are not errors, since they may be meant for another release.
func (p *program) warnOfStrays(command *cobra.Command) {
	if name := command.Name(); name == "doctor" || name == cobra.ShellCompRequestCmd { // doctor has a check for them
		return
	}
	for _, stray := range settings.Strays(p.Environ, p.Getenv) {
		p.remark("Warning: %s; %s", stray.Problem(), stray.Remedy())
	}
}

func (p *program) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "saturday",
		Short: "Audit a repository while you are away",
		Long: `Saturday audits a repository, checks each finding in a second pass, and emails you only when something needs your attention.

It keeps its records in $SATURDAY_HOME, and uses a model only if you name one.
It exits with 0 on success, 1 if the work was incomplete, refused or failed, and 2 for wrong usage or configuration.`,
		Example: `  saturday scout                 audit this checkout; needs no set-up
  saturday findings              list the findings that wait for your answer
  saturday decide ID yes         answer a finding`,
		Version:       version(p.Version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&p.json, "json", false, "print JSON on standard output")
	group(root, "Every day:",
		withJob(p.scout(), p.runReproduceJob),
		p.findings(),
		p.decide(),
		withJob(p.build(), p.runJob),
		p.show(),
		p.status(),
		p.serve(),
		p.link(),
		p.pause(),
		p.resume(),
	)
	group(root, "Setting up:",
		p.init(),
		p.trust(),
		p.schedule(),
		p.setup(),
		p.doctor(),
		p.passphrase(),
	)
	group(root, "Improving prompts, topics and agent instructions:",
		p.backtest(),
		p.eval(),
		p.optimize(),
		p.adopt(),
		p.patterns(),
		withJob(p.evolve(), p.runSearchJob),
	)
	group(root, "Standalone checks:",
		p.validate(),
		p.check(),
		p.gate(),
		p.voice(),
	)
	p.addHomeFlags(root)
	completeFolders(root)
	root.AddCommand(p.version())
	return root
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
