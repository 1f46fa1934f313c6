package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/wire"
)

func (p *program) doctor() *cobra.Command {
	var dispatch string
	command := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Check the set-up, and say how to fix what is wrong",
		Long: `Check the set-up of this machine or of a stack. In a checkout, also check its configuration, topics and agent
instructions. Each check reports ok, warning or failed.

It changes nothing and sends no email. It calls no model, except for one token on Bedrock. It exits with 1 if a check failed.`,
		Example: "  saturday doctor\n  saturday doctor --json | jq '.checks[] | select(.status != \"ok\")'",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, dir := command.Context(), dirArgument(args)
			if len(args) > 0 {
				if _, err := surroundingID(ctx, dir); err != nil {
					return err
				}
			}
			where, err := p.chosenStack(command)
			if _, unreadable := errors.AsType[*config.Error](err); unreadable && where.Name == "" {
				err = nil // the settings check will report it
			}
			switch {
			case err != nil:
				return err
			case where.Name != "":
				return p.checkStack(ctx, where, dir, dispatch)
			case dispatch != "":
				return usagef("--dispatch is for a stack; name one with --stack")
			}
			root, err := settings.Home(p.Getenv)
			if err != nil {
				return err
			}
			checks, release := wire.LaptopChecks(ctx, p.System, root, dir)
			defer release()
			return p.runChecks(ctx, wire.LocalTarget(root), checks)
		},
	}
	command.Flags().StringVar(&dispatch, "dispatch", "", "also start a dry run of the build workflow in `OWNER/NAME`, and wait for its job")
	return command
}

func (p *program) checkStack(ctx context.Context, where settings.Stack, dir, dispatch string) error {
	home, err := wire.OnStack(ctx, p.System, where)
	if err != nil {
		return p.runChecks(ctx, wire.StackTarget(where), []doctor.Check{doctor.Broken("outputs", err, "check --stack, --region and your AWS credentials")})
	}
	checks := home.StackChecks(ctx, dir)
	if dispatch != "" {
		checks = append(checks, home.DryDispatch(dispatch))
	}
	return p.runChecks(ctx, home.Target, checks)
}

func (p *program) runChecks(ctx context.Context, home wire.Target, checks []doctor.Check) error {
	p.announceHome(home)
	checks = append(checks, doctor.Variables(settings.Strays(p.Environ, p.Getenv)))
	var results []doctor.Result
	count := map[doctor.Status]int{}
	err := doctor.Run(ctx, checks, func(r doctor.Result) {
		results = append(results, r)
		if count[r.Status]++; p.json {
			return
		}
		if p.say("%-8s %-14s %s", r.Status, r.Check, escape.Line(r.Detail)); r.Remedy != "" {
			p.say("%23s → %s", "", escape.Line(r.Remedy))
		}
	})
	switch {
	case err != nil:
	case p.json:
		err = emit(p, struct {
			Home   wire.Target     `json:"home"`
			OK     bool            `json:"ok"`
			Checks []doctor.Result `json:"checks"`
		}{home, count[doctor.Failed] == 0, results})
	default:
		p.say("\n%d ok, %s, %d failed.", count[doctor.OK], briefing.Count(count[doctor.Warning], "warning", "warnings"), count[doctor.Failed])
	}
	if err == nil && count[doctor.Failed] > 0 {
		return errReported
	}
	return err
}
