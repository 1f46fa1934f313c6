// Validator drops a run's non-findings, unproven claims, repeats and remembered Nos. It calls no model.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
)

func main() { cloud.Serve("validator", wire) }

func wire(f *cloud.Function) (cloud.Handler[stack.Event, scout.Outcome], error) {
	d, github, mask := storage.New(f), githubapp.New(f, codehost.Read), gitleaks.New()
	return storage.Step(f, "Validator", func(ctx context.Context, step record.Step, run string) (scout.Outcome, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return scout.Outcome{}, err
		}
		return scout.Scout{Env: d, Code: githubapp.Code{Client: github.Client(owner)}, Drift: docdrift.Engine{}, Mask: mask}.Do(ctx, step, run)
	}), nil
}
