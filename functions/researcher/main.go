// Researcher starts the runs that are due, and does their research and second pass in resumable slices.
package main

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/scheduler"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/models"
	"github.com/saturday/saturday/shared/wire/sources"
)

func main() { cloud.Serve("researcher", wire) }

// answer has the fields of whichever task was asked for.
type answer struct {
	*scout.Outcome
	*stack.Started
}

func wire(f *cloud.Function) (cloud.Handler[stack.Event, answer], error) {
	d, github, mask := storage.New(f), githubapp.New(f, codehost.Read), gitleaks.New()
	runs, err := scheduler.New(f, d)
	step := storage.Step(f, "Researcher", func(ctx context.Context, step record.Step, run string) (scout.Outcome, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return scout.Outcome{}, err
		}
		return scout.Scout{
			MaxBusyRetries: 5, TestsInJob: true,
			Env: d, Code: githubapp.Code{Client: github.Client(owner)}, Drift: docdrift.Engine{}, Mask: mask, Caps: owner.Caps,
			Sources: sources.Named{Settings: owner, Vault: f.Vault, GitHub: github.Client(owner)},
			Models:  models.Named{Settings: owner, Vault: f.Vault, HTTP: f.HTTP}.For,
		}.Do(ctx, step, run)
	})
	return func(ctx context.Context, event stack.Event) (answer, error) {
		switch event.Task {
		case stack.Tick:
			return answer{}, f.UnlessBeforeSetup(ctx, runs.Tick(ctx, event))
		case stack.Scout:
			started, err := runs.Scout(ctx, event)
			return answer{Started: &started}, err
		case stack.Step:
			outcome, err := step(ctx, event)
			return answer{Outcome: &outcome}, err
		case stack.HandOn:
			cloud.About(ctx, "run", event.Run)
			return answer{}, runs.Release(ctx, event.Execution)
		}
		return answer{}, cloud.Refusal(fmt.Errorf("there is no task %.40q; upgrade the stack and the command line together", event.Task))
	}, err
}
