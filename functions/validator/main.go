// Validator drops a run's non-findings, unproven claims, repeats and remembered Nos. It calls no model.
package main

import (
	"context"

	"github.com/saturday/saturday/shared/drift"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/secret/gitleaks"
	"github.com/saturday/saturday/shared/stack"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/desk"
	"github.com/saturday/saturday/shared/wire/cloud/hub"
)

func main() { cloud.Serve("validator", wire) }

func wire(f *cloud.Function) (cloud.Handler[stack.Event, flow.Outcome], error) {
	d, github, mask := desk.New(f), hub.New(f, forge.Read), gitleaks.New()
	return desk.Step(f, func(ctx context.Context, run string) (flow.Outcome, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return flow.Outcome{}, err
		}
		return flow.Validator{Desk: d, Code: hub.Code{Client: github.Client(owner)}, Drift: drift.Engine{}, Mask: mask}.Step(ctx, run)
	}), nil
}
