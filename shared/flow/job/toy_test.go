package job_test

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
)

// This file is all that a new kind of job needs.

// toy borrows the proposals' partition, since only package record can name a new one.
type toy struct {
	record.Proposal
	Claim string `json:"claim"`
}

type toyAssignment struct {
	Claim string `json:"claim"`
}

func (toyAssignment) NeedsModel() bool { return true }

type toyResult struct {
	Reproduced bool `json:"reproduced"`
}

func toys(env flow.Env) job.Kind[toy, *toy, record.ProposalState] {
	return job.Kind[toy, *toy, record.ProposalState]{
		Env: env, Route: job.Route{Workflow: "toy.yml", CallPrefix: "toy-", IDField: "toy"},
		Layer: switches.Build, Lease: 10 * time.Minute, Life: time.Hour,
		Starting: "starting", Running: "running", Failed: "failed", Restart: "starting",
		Cap: func(*toy) money.Amount { return theCap },
	}
}

func toyGatekeeper(env flow.Env) job.Gatekeeper[toyAssignment, struct{}, toyResult] {
	return job.NewGatekeeper(toys(env), job.Hooks[*toy, toyAssignment, struct{}, toyResult]{
		Assign: func(_ context.Context, t *toy) (toyAssignment, error) { return toyAssignment{t.Claim}, nil },
		Finish: func(ctx context.Context, tx *record.Tx, t *toy, result toyResult) error {
			if !result.Reproduced {
				return toys(env).Move(ctx, tx, t, "failed", "The test passed.")
			}
			return toys(env).Move(ctx, tx, t, "reproduced", "")
		},
	})
}
