package cli

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/app/ciworkflow"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
)

// runSearchJob prints counts alone. Its log may be public, and a held-out case that has been read is spent.
func (p *program) runSearchJob(ctx context.Context) error {
	runner, id, err := p.openJob(ctx, ciworkflow.ProposalVariable, "proposal")
	if err != nil {
		return err
	}
	job, gate := runner.Search(func(at flow.Progress) { p.remark("%s", at.Doing) })
	switch err := job.Run(ctx, id); {
	case errors.Is(err, fix.ErrNotYours) && !gate.Claimed:
		p.say("Nothing to do: another run has this search, or it is over.")
	case err != nil:
		return err
	default:
		p.say("The search ended. Its owner will hear the rest from Saturday.")
	}
	return nil
}
