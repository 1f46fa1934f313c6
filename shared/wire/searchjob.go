package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/eval"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/evolving"
	"github.com/saturday/saturday/shared/gatekeeper"
	"github.com/saturday/saturday/shared/model"
	"github.com/saturday/saturday/shared/record"
)

// Search returns the job of a search, and its gate. As in a build, no command is approved to run outside a sandbox.
func (r *Runner) Search(progress func(flow.Progress)) (evolving.Job, *gatekeeper.SearchGate) {
	gate, mask := &gatekeeper.SearchGate{Client: r.Gate.Client}, Mask()
	lent := func(ctx context.Context, named record.Model) (*model.Choice, error) {
		if gate.Stop != "" {
			return nil, errors.New(gate.Stop)
		}
		return r.modelWith(ctx, gate.Access, named)
	}
	return evolving.Job{Gate: gate, Open: r.open, Model: lent, Scorer: eval.Options{Mask: mask}.Lived, Mask: mask, Progress: progress}, gate
}
