package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/llm/model"
)

// Search returns the job of a search, and its gate. As in a build, no command is approved to run outside a sandbox.
func (r *Runner) Search(progress func(flow.Progress)) (learn.Job, *jobapi.SearchGate) {
	gate, mask := &jobapi.SearchGate{Client: r.Gate.Client}, Mask()
	lent := func(ctx context.Context, named record.Model) (*model.Choice, error) {
		if gate.Stop != "" {
			return nil, errors.New(gate.Stop)
		}
		return r.modelWith(ctx, gate.Access, named)
	}
	return learn.Job{Gate: gate, Open: r.open, Model: lent, Scorer: eval.Options{Mask: mask}.FromHistory, Mask: mask, Progress: progress}, gate
}
