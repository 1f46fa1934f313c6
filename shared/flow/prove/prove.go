// Package prove has a stack's findings reproduced by a job in the repository's GitHub Actions, since no Lambda runs a
// repository's code.
//
//	Request, Collect   the run asks for a job, and waits a bounded time for its results    prove.go
//	Admit, Dispatch    the sweeper starts the job, and notices a dead one                  prove.go
//	NewGatekeeper      gives the job its claims, and checks what it sends back             gatekeeper.go
//	Job                runs the reproduce stage                                            job.go
package prove

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
)

// Workflow is the file in .github/workflows that runs the job.
const Workflow = "saturday-reproduce.yml"

const (
	// A briefing waits startWait for the job to begin, and wholeWait for it to end.
	startWait = 25 * time.Minute
	wholeWait = time.Hour
	poll      = 2 * time.Minute
	// keepFor is how long a record outlasts its run. The bucket deletes what is below job/ after as long.
	keepFor = 7 * 24 * time.Hour
)

// Route is how the job is known outside the stack.
func Route() job.Route {
	return job.Route{Workflow: Workflow, CallPrefix: "reproduce-", IDField: "reproduction"}
}

func kind(env flow.Env) job.Kind[record.Reproduction, *record.Reproduction, record.ReproductionState] {
	return job.Kind[record.Reproduction, *record.Reproduction, record.ReproductionState]{
		Env: env, Route: Route(), Layer: switches.Research, Lease: 30 * time.Minute, Life: wholeWait,
		Starting: record.ReproductionStarting, Running: record.ReproductionRunning, Failed: record.ReproductionFailed,
		Cap: func(r *record.Reproduction) money.Amount { return r.Cap },
	}
}

func folder(id string) string { return "job/reproductions/" + id }

// Request stores an assignment, and returns the record that asks for its job. The caller puts that.
func Request(ctx context.Context, env flow.Env, run string, a Assignment) (*record.Reproduction, error) {
	id := record.NewID(a.Repo, "reproduction", run)
	key, err := record.Add(ctx, env.Blobs, folder(id), a)
	return &record.Reproduction{
		Task: record.Task[record.ReproductionState]{ID: id, Repo: a.Repo, State: record.ReproductionRequested, Created: env.Now(), Since: env.Now()},
		Cap:  a.Cap, Assignment: key,
	}, err
}

// Collect returns an ended reproduction and its results. Until then the error is a *flow.RetryAt.
// It ends one that has taken too long, and its job is then refused before it can make another model call.
func Collect(ctx context.Context, env flow.Env, id string) (*record.Reproduction, *Report, error) {
	r, err := record.Get[record.Reproduction](ctx, env.DB, id)
	if err != nil {
		return nil, nil, err
	}
	switch waited := env.Now().Sub(r.Created); {
	case r.Over():
	case r.State != record.ReproductionRunning && waited >= startWait:
		err = kind(env).Conclude(ctx, r, record.ReproductionFailed, fmt.Sprintf("It did not start within %.0f minutes. Check that GitHub Actions can run %s.", startWait.Minutes(), Workflow))
	case waited >= wholeWait:
		err = kind(env).Conclude(ctx, r, record.ReproductionFailed, "It took longer than an hour.")
	default:
		return nil, nil, &flow.RetryAt{At: env.Now().Add(poll)}
	}
	if errors.Is(err, job.ErrMoved) {
		return Collect(ctx, env, id)
	}
	if err != nil || r.Checkpoint == "" {
		return r, &Report{}, err
	}
	report, err := record.Load[Report](ctx, env.Blobs, r.Checkpoint)
	return r, report, err
}

// Admit gives each new request the effect that starts its job, and deletes old records.
// The researcher cannot do so itself: it reads untrusted text, and so may store no effect.
func Admit(ctx context.Context, env flow.Env) error {
	all, err := record.List[record.Reproduction](ctx, env.DB, "")
	for _, seen := range all {
		if seen.State != record.ReproductionRequested && env.Now().Sub(seen.Since) < keepFor {
			continue
		}
		err = errors.Join(err, env.DB.Update(ctx, func(tx *record.Tx) error {
			r, err := record.Find[record.Reproduction](ctx, env.DB, seen.ID)
			switch {
			case r == nil:
			case r.State == record.ReproductionRequested:
				tx.Put(record.NewEffect(record.RunReproduction, r.Repo, r.ID, env.Now()))
				return kind(env).Move(ctx, tx, r, record.ReproductionStarting, "")
			case r.Over() && env.Now().Sub(r.Since) >= keepFor:
				tx.Delete(r)
			}
			return err
		}))
	}
	return err
}

// Dispatch handles record.RunReproduction.
func Dispatch(env flow.Env, workflows job.Workflows) flow.EffectHandler {
	return kind(env).Dispatch(workflows, nil)
}
