package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/app/ciworkflow"
	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/wire"
)

// withJob gives a command the flag with which a workflow calls it.
func withJob(command *cobra.Command, runJob func(context.Context) error) *cobra.Command {
	var asJob bool
	command.Flags().BoolVar(&asJob, "job", false, "run as a GitHub Actions job; the workflow from saturday init --github does this")
	args, run := command.Args, command.RunE
	command.Args = func(command *cobra.Command, given []string) error {
		if !asJob {
			return args(command, given)
		}
		if len(given) > 0 || command.Flags().NFlag() > 1 {
			return errors.New("--job takes no id and no other flag; a job gets all that from its stack")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, given []string) error {
		if asJob {
			return runJob(command.Context())
		}
		return run(command, given)
	}
	return command
}

// runJob prints to a log that may be public, and whose lines the runner reads as commands. So it prints only
// Saturday's own words: never its input, a finding, or what a model said.
func (p *program) runJob(ctx context.Context) error {
	runner, id, err := p.openJob(ctx, ciworkflow.IDVariable, "build")
	if err != nil {
		return err
	}
	if jobapi.IsDry(id) {
		return p.dryRun(ctx, runner, id)
	}
	outcome, err := runner.Build(ctx, id, func(at flow.Progress) { p.remark("%s · turn %d", at.Doing, at.Turn) })
	return p.endJob("build", "The job ended: "+string(outcome), err)
}

// runSearchJob prints only counts. Its log may be public, and a held-out case is useless once it has been read.
func (p *program) runSearchJob(ctx context.Context) error {
	runner, id, err := p.openJob(ctx, ciworkflow.ProposalVariable, "proposal")
	if err != nil {
		return err
	}
	return p.endJob("search", "The search ended", runner.Search(ctx, id, func(at flow.Progress) { p.remark("%s", at.Doing) }))
}

// runReproduceJob prints no progress: even the number of findings, or of those that were reproduced, is the owner's own.
func (p *program) runReproduceJob(ctx context.Context) error {
	runner, id, err := p.openJob(ctx, ciworkflow.ReproductionVariable, "reproduction")
	if err != nil {
		return err
	}
	return p.endJob("reproduction", "The job ended", runner.Reproduce(ctx, id))
}

func (p *program) endJob(task, ended string, err error) error {
	switch {
	case errors.Is(err, job.ErrNothingToDo):
		p.say("Nothing to do: another run has this %s, or it is over.", task)
		return nil
	case errors.Is(err, context.Canceled):
		return errors.New("the job was cancelled; the stack will notice, and tell its owner")
	case err != nil:
		return err
	}
	// Whatever the outcome, the job did its part. A red run would be a second notice, from GitHub.
	p.say("%s. Its owner will hear the rest from Saturday.", ended)
	return nil
}

func (p *program) dryRun(ctx context.Context, runner *wire.Runner, id string) error {
	if _, err := jobapi.Arrive.Make(ctx, runner.Client, jobapi.Arrival{ID: id, Sandbox: runner.HasSandbox(ctx)}); err != nil {
		return err
	}
	p.say("The dry run reached its stack.")
	return nil
}

// openJob reads what the workflow gave its job. The variable holds the id of the job's subject.
func (p *program) openJob(ctx context.Context, variable, subject string) (runner *wire.Runner, id string, err error) {
	id, address := p.Getenv(variable), p.Getenv(ciworkflow.GatekeeperVariable)
	if !jobapi.ValidID(id) {
		return nil, "", usagef("%s does not hold a %s's id; Saturday starts this workflow itself", variable, subject)
	}
	if err := ciworkflow.CheckAddress(address); err != nil {
		return nil, "", usagef("%s: %v", ciworkflow.GatekeeperVariable, err)
	}
	if runner, err = wire.InJob(ctx, p.System, address, "."); err != nil {
		return nil, "", usageError{err}
	}
	return runner, id, nil
}
