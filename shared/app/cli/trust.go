package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/wire"
)

// trustResult is what trust did for a checkout.
type trustResult struct {
	Repo    string            `json:"repo"`
	Trusted bool              `json:"trusted"`
	Setup   []testrun.Command `json:"setup,omitempty"`
	Test    testrun.Command   `json:"test,omitempty"`
	// Baseline is the trial run of the suite. If there was none, Reason says why, with any Output of the set-up.
	Baseline *testrun.Result `json:"baseline,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Output   string          `json:"output,omitempty"`
}

func (p *program) trust() *cobra.Command {
	var yes, revoke bool
	command := &cobra.Command{
		Use:   "trust [DIR]",
		Short: "Let Saturday run a checkout's tests, to prove findings and fixes",
		Long: `Show the set-up and test commands of a checkout's HEAD commit, ask for your approval, and try them in the sandbox.

Set-up has the network but none of your credentials. Tests have neither, and cannot see your home or the checkout.
The approval is kept in $SATURDAY_HOME, holds for this checkout only, and lapses if the commands change.
To choose the commands yourself, set setup and test in .saturday/config.yaml.`,
		Example: "  saturday trust\n  saturday trust ~/src/shop --yes\n  saturday trust --revoke",
		Args:    takes(0, 1),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			if revoke {
				return p.revokeTrust(ctx, home, dirArgument(args))
			}
			return p.runTrust(ctx, home, dirArgument(args), yes)
		}),
	}
	command.Flags().BoolVar(&yes, "yes", false, "approve the commands without asking")
	command.Flags().BoolVar(&revoke, "revoke", false, "take the approval back, and delete what set-up installed")
	command.MarkFlagsMutuallyExclusive("yes", "revoke")
	return command
}

func (p *program) revokeTrust(ctx context.Context, home *wire.LocalHome, dir string) error {
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := home.Trust(checkout.ID(), checkout.Root()).Refuse(ctx); err != nil {
		return err
	}
	return printResult(p, trustResult{Repo: checkout.ID()}, "Saturday will not run the tests of %s.", checkout.Name())
}

func (p *program) runTrust(ctx context.Context, home *wire.LocalHome, dir string, yes bool) error {
	checkout, code, err := git.OpenHead(ctx, dir)
	if err != nil {
		return err
	}
	defer code.Close()
	commands, err := testrun.Detect(ctx, code)
	if err != nil {
		return err
	}
	p.showCommands(checkout.Name(), commands)
	trust := home.Trust(checkout.ID(), checkout.Root())
	approved, _, err := trust.Answer(ctx)
	if err != nil {
		return err
	}
	if !yes && !approved.Equal(commands) {
		if yes, err = p.askToTrust(ctx); err != nil {
			return err
		}
		if !yes {
			return errors.Join(trust.Refuse(ctx), errors.New("the commands were not approved, and nothing was run"))
		}
	}
	result, err := p.approveAndTry(ctx, trust, code, commands)
	if err != nil {
		return err
	}
	result.Repo = checkout.ID()
	if err := printResult(p, result, "%s", result); err != nil || result.works() {
		return err
	}
	return errReported
}

func (p *program) showCommands(name string, commands testrun.Commands) {
	p.remark("To run the tests of %s, Saturday would use these commands in its sandbox:", name)
	for _, command := range commands.Setup {
		p.remark("  set-up, with the network:  %s", command)
	}
	p.remark("  test, without the network: %s", commands.Test)
}

func (p *program) askToTrust(ctx context.Context) (bool, error) {
	file, ok := asTerminal(p.In)
	if !ok {
		return false, usagef("there is no terminal to ask at; to approve these commands, add --yes")
	}
	answer, err := prompts{p, file}.Ask(ctx, "They run this repository's code. Allow them? [y/N]")
	if err != nil { // the end of input is a no
		return false, ctx.Err()
	}
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), nil
}

// approveAndTry keeps the approval even if the trial fails, because the cause may be a passing one, such as the network.
func (p *program) approveAndTry(ctx context.Context, trust wire.Trust, code *snapshot.Snapshot, commands testrun.Commands) (trustResult, error) {
	result := trustResult{Trusted: true, Setup: commands.Setup, Test: commands.Test}
	if err := trust.Approve(ctx, commands); err != nil {
		return result, err
	}
	machine := trust.Machine()
	machine.Started = func(step string) { p.remark("Setting up: %s", step) }
	suite, err := machine.Prepare(ctx, code, commands)
	if why, ok := errors.AsType[*testrun.Unavailable](err); ok {
		result.Reason, result.Output = why.Reason, why.Output
		return result, nil
	} else if err != nil {
		return result, err
	}
	p.remark("Running the tests once, to see which pass today.")
	baseline, err := suite.Baseline(ctx)
	result.Baseline = &baseline
	return result, err
}

// works reports whether the trial shows that tests can run. Failing tests, or none yet, are no obstacle.
func (r trustResult) works() bool {
	return r.Baseline != nil && (r.Baseline.Status == testrun.NoTests || len(r.Baseline.Passing)+len(r.Baseline.Failing) > 0)
}

func (r trustResult) String() string {
	const remedy = "If the commands are wrong, set setup and test in .saturday/config.yaml and commit it."
	b := r.Baseline
	switch {
	case b == nil:
		return strings.TrimSpace(fmt.Sprintf("%s\nApproved, but tests cannot run yet: %s.", r.Output, r.Reason))
	case !r.works():
		return strings.TrimSpace(fmt.Sprintf("%s\nApproved, but the tests did not work (%s). %s", b.Output, b.Status, remedy))
	case b.Status == testrun.NoTests:
		return "Approved. The command works, but ran no test. " + remedy
	}
	text := fmt.Sprintf("Approved. Tests passing: %d. Failing: %d.", len(b.Passing), len(b.Failing))
	if b.Status == testrun.TimedOut || b.Status == testrun.Killed {
		text += fmt.Sprintf(" The suite did not finish (%s).", b.Status)
	}
	return text + someNames("Failing already, and so not blamed on any fix", b.Failing) + someNames("Not built or not started", b.Broken)
}

func someNames(heading string, names []string) string {
	const most = 10
	if len(names) == 0 {
		return ""
	}
	text := "\n" + heading + ":\n  " + strings.Join(names[:min(len(names), most)], "\n  ")
	if len(names) > most {
		text += fmt.Sprintf("\n  and %d more", len(names)-most)
	}
	return text
}
