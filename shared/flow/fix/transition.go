package fix

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
)

// builds describes builds to the job protocol.
func builds(env flow.Env) job.Kind[record.Build, *record.Build, record.BuildState] {
	return job.Kind[record.Build, *record.Build, record.BuildState]{
		Env: env, Route: Route(), Layer: switches.Build,
		Lease: 30 * time.Minute, Life: 6 * time.Hour, // the lease outlasts the slowest model call
		Starting: record.BuildStarting, Running: record.BuildRunning, Failed: record.BuildFailed, Restart: record.BuildQueued,
		Pending: []record.BuildState{record.BuildQueued, record.BuildCapped},
		Cap:     func(b *record.Build) money.Amount { return b.Cap }, Entered: entered,
	}
}

// entered keeps the queue, the effects, the outcome email and the finding in step with a build's new state.
func entered(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build, from record.BuildState) error {
	if b.Approval.Unasked() && (b.State == record.BuildCapped || b.State.HandedOver() || mayHaveOpenPR(b)) {
		b.State = record.BuildWithdrawn // nobody asked for it, so nobody is asked to take it further
	}
	to := b.State
	if (needsJob(from) && !needsJob(to)) || (unmerged(from) && !unmerged(to)) {
		if err := updateQueue(ctx, d, tx, b, false); err != nil {
			return err
		}
	}
	if (to.HandedOver() && !from.HandedOver()) || mayHaveOpenPR(b) {
		tx.Put(record.NewEffect(record.FollowBuild, b.Repo, b.ID, d.Now()))
	}
	if from.Underway() && !to.Underway() && !b.Approval.Unasked() {
		d.Tell(tx, outcome(b))
	}
	return updateFinding(ctx, d, tx, b)
}

// mayHaveOpenPR reports whether a failed or withdrawn build got far enough to have opened a pull request.
func mayHaveOpenPR(b *record.Build) bool {
	return (b.State == record.BuildWithdrawn || b.State == record.BuildFailed) && b.Change.Branch != ""
}

func needsJob(s record.BuildState) bool {
	return s == record.BuildQueued || s == record.BuildStarting || s == record.BuildRunning
}

// updateQueue puts a build at the end of its repository's queue or takes it out, and notes whether it is unmerged.
// If the build was first, the next gets its turn.
func updateQueue(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build, queued bool) error {
	queue, err := d.DB.BuildQueue(ctx, b.Repo)
	if err != nil {
		return err
	}
	isThis := func(id string) bool { return id == b.ID }
	first := slices.Index(queue.Builds, b.ID) == 0
	queue.Builds, queue.Unmerged = slices.DeleteFunc(queue.Builds, isThis), slices.DeleteFunc(queue.Unmerged, isThis)
	if queued {
		queue.Builds = append(queue.Builds, b.ID)
	}
	if unmerged(b.State) || mergedOnRemote(b) {
		queue.Unmerged = append(queue.Unmerged[max(len(queue.Unmerged)+1-maxUnmerged, 0):], b.ID)
	}
	tx.Put(queue)
	if !first || len(queue.Builds) == 0 {
		return nil
	}
	return wake(ctx, d, tx, record.RunBuild, queue.Builds[0])
}

// wake makes an effect due now, if there is one.
func wake(ctx context.Context, d flow.Env, tx *record.Tx, kind record.EffectKind, subject string) error {
	effect, err := record.Find[record.Effect](ctx, d.DB, record.EffectKey(kind, subject))
	if effect != nil {
		effect.Due = d.Now()
		tx.Put(effect)
	}
	return err
}

// updateFinding shows a build's state on its finding. A finding that was not fixed waits for an answer again.
func updateFinding(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build) error {
	f, err := record.Get[record.Finding](ctx, d.DB, b.Finding.ID)
	switch {
	case err != nil:
		return err
	case b.State == record.BuildMerged && b.Change.AlsoLocal && f.State == finding.Accepted:
		// The checkout may not have the merge yet. With a closure, a scout of it does not take the defect for a new one.
		f.Close(finding.Shipped, "", record.Closure{At: d.Now(), Fix: b.Change.Commit})
	case b.State == record.BuildMerged:
		f.State = finding.Shipped
	case f.Build != b.ID || f.State != finding.Accepted:
		return nil
	case b.State == record.BuildOutdated:
		f.Close(finding.Outdated, "", record.Closure{At: d.Now(), Fix: b.Base})
	case givenUp(b.State):
		f.State, f.Decision = finding.Waiting, nil
		if b.Approval.Exact() && len(b.Finding.Edits) > 0 {
			f.Finding = b.Finding // the next Yes is to the edit as it is now
		}
	}
	f.Build, f.Outcome, f.URL = b.ID, Status(b), b.Change.URL
	tx.Put(f)
	return nil
}

func givenUp(s record.BuildState) bool {
	return s == record.BuildFailed || s == record.BuildObjected || s == record.BuildLeft || s == record.BuildClosed
}
