package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/app/setup"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/wire"
)

// usualStack is the name that make deploy suggests.
const usualStack = "saturday"

func (p *program) setup() *cobra.Command {
	var o setupOptions
	command := &cobra.Command{
		Use:   "setup",
		Short: "Give a deployed stack its settings, secrets and switches, or change them",
		Long: `Set up a stack after make deploy, and make commands such as scout and findings use it by default.

It asks for what the stack lacks, and ends with a test email. It is safe to repeat: it keeps what is set,
leaves paused parts paused, and replaces a secret only when asked.

In a script, use the flags. Secrets come from SATURDAY_RESEND_KEY, SATURDAY_MODEL_KEY and SATURDAY_PASSPHRASE.
An environment variable is used only for a value that the stack lacks, whereas a flag also changes an existing one.
It exits with 1 if anything is still missing.`,
		Example: `  saturday setup --stack saturday
  saturday setup --repo acme/shop --month-cap 300 --no-test-email
  saturday setup --replace resend-key --rotate link-keys
  saturday setup --show > stack.yaml; $EDITOR stack.yaml; saturday setup --settings stack.yaml`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			request, err := o.request(command, p)
			if err != nil {
				return err
			}
			home, err := p.stackToSetUp(command)
			if err != nil {
				return err
			}
			p.announceHome(home.Target)
			return p.runSetup(command.Context(), home, request, o.show)
		},
	}
	o.add(command)
	return command
}

func (p *program) stackToSetUp(command *cobra.Command) (*wire.RemoteHome, error) {
	if p.choice.local {
		return nil, usagef("setup is only for a stack; to check this machine, run saturday doctor --local")
	}
	where, err := p.chosenStack(command)
	if err != nil {
		return nil, err
	}
	if where.Name == "" {
		where.Name = usualStack
	}
	home, err := wire.OnStack(command.Context(), p.System, where)
	if err != nil {
		return nil, fmt.Errorf("%w\nName the stack with --stack and --region, as make deploy printed them", err)
	}
	return home, nil
}

func (p *program) runSetup(ctx context.Context, home *wire.RemoteHome, request setup.Request, show bool) error {
	root, err := settings.Home(p.Getenv)
	if err != nil {
		return err
	}
	s, release, err := home.Setup(ctx, root)
	if err != nil {
		return err
	}
	defer release()
	if show {
		return p.showSettings(ctx, s.Settings)
	}
	s.Say = func(line string) { p.remark("%s", line) }
	if file, ok := asTerminal(p.In); ok {
		s.Terminal = prompts{p, file}
	}
	report, err := s.Run(ctx, request)
	if _, mistake := errors.AsType[setup.UsageError](err); mistake {
		return usageError{err}
	} else if err != nil {
		return err
	}
	name := string(home.Name)
	if changed, err := setup.MakeDefault(root, settings.Stack{Name: name, Region: home.Region}); err != nil {
		return fmt.Errorf("the changes above are stored, but the stack could not be made the default: %w", err)
	} else if changed {
		p.remark("Commands now act on the stack %s by default. To act on this machine, add --local.", name)
	}
	return p.reportSetup(report)
}

func (p *program) reportSetup(report setup.Report) (err error) {
	ready := len(report.Missing) == 0
	switch {
	case p.json:
		err = emit(p, struct {
			Home  wire.Target `json:"home"`
			Ready bool        `json:"ready"`
			setup.Report
		}{p.home, ready, report})
	case ready:
		p.say("The stack is set up. For a first briefing, run saturday scout in a checkout; saturday doctor checks the rest.")
		p.say("To let a Yes end in a pull request, run saturday init --github in each checkout.")
		p.say("Those workflows let the stack run your tests. For scouts on this machine, saturday trust does that.")
	default:
		p.say("The stack is not ready. Run saturday setup again with what is missing; it keeps the rest.")
	}
	if err == nil && !ready {
		return errReported
	}
	return err
}

func (p *program) showSettings(ctx context.Context, stored setup.Settings) error {
	text, err := stored.Read(ctx)
	switch {
	case err != nil:
		return err
	case p.json:
		return emit(p, struct {
			Home     wire.Target `json:"home"`
			Settings string      `json:"settings"`
		}{p.home, text})
	}
	_, err = fmt.Fprint(p.Out, text)
	return err
}
