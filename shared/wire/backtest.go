package wire

import (
	"context"
	"path/filepath"

	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/backtesting"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// Backtest returns a backtest of a checkout, for the caller to give its commits. Tests run under the owner's approval,
// in caches apart from the usual one, which holds what was built from later code. Clean deletes those caches.
func (h *LocalHome) Backtest(checkout *git.Repo, progress func(flow.Progress)) (b backtesting.Backtest, clean func()) {
	trust := h.Trust(checkout.ID(), checkout.Root())
	caches := trust.Machine().Cache + "-backtest"
	tests := func(cache string) testrun.Opener {
		return func(ctx context.Context, _ string, code *snapshot.Snapshot) (testrun.Suite, error) {
			commands, err := trust.Approved(ctx, code)
			if err != nil {
				return nil, err
			}
			machine := trust.Machine()
			machine.Cache = filepath.Join(caches, cache)
			machine.Started = func(step string) { progress(flow.Progress{Doing: "set-up for tests: " + step}) }
			return machine.Prepare(ctx, code, commands)
		}
	}
	return backtesting.Backtest{
		Home: h.Env, Caps: h.Settings.Caps, Models: h.Models(), Mask: h.Mask, Drift: docdrift.Engine{},
		ScoutTests: tests("scout"), FixTests: tests("fixes"), Progress: progress, Checkout: checkout,
	}, func() { sandbox.Remove(caches) }
}
