// Package sweep is the sweeper's round: it gets runs going, advances effects, and reports what the alarms watch.
package sweep

import (
	"context"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// reportTime is kept back from the function's deadline, so that a long backlog cannot silence the report.
const reportTime = 25 * time.Second

// Round does what is due. A part that fails is logged and tried again in the next round, and the alarms
// go by how long that lasts; so only a failure to report is returned.
func Round(ctx context.Context, f *cloud.Function, runs schedule.Scheduler, effects flow.Effects) error {
	working := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var stop context.CancelFunc
		working, stop = context.WithDeadline(ctx, deadline.Add(-reportTime))
		defer stop()
	}
	if err := errors.Join(runs.CatchUp(working), flow.Sweep(working, effects)); err != nil {
		f.Failed(ctx, err)
	}
	late, repo, err := runs.Lateness(ctx)
	if err != nil {
		return err
	}
	stuck, effect, err := effects.Stuck(ctx)
	if err != nil {
		return err
	}
	if repo != "" {
		cloud.About(ctx, "overdue", repo)
	}
	if effect != nil {
		cloud.About(ctx, "stuck", string(effect.Kind)+" "+effect.Subject+": "+effect.Error)
	}
	f.Report(ctx, "swept", metric.Figure{Name: metric.Overdue, Value: late.Hours()}, metric.Figure{Name: metric.Stuck, Value: stuck.Hours()})
	return nil
}
