package fix

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

const (
	// shipWait is how long a briefing waits for fixes that ship unasked. No merge of one starts after it.
	shipWait = 45 * time.Minute
	// shipGrace is how much longer it waits for the result of a merge that had started.
	shipGrace = 6 * time.Minute
	shipMost  = 3 * money.Dollar
	week      = 7 * 24 * time.Hour
)

// Ship builds and merges those of a run's findings that may ship unasked. Their findings keep waiting meanwhile,
// so whatever is not merged in time is an ordinary finding.
func (p Planner) Ship(ctx context.Context, run *record.Run, kept []finding.Finding) (shipped []briefing.Shipment, err error) {
	if !p.Pulls {
		return nil, nil
	}
	kept = slices.DeleteFunc(slices.Clone(kept), func(f finding.Finding) bool { return f.Severity != finding.Low })
	var builds []*record.Build
	err = p.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if builds, err = p.alreadyQueued(ctx, run, kept); len(builds) == 0 && err == nil {
			builds, err = p.queueAutoShip(ctx, tx, run, kept)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	waiting := false
	for _, b := range builds {
		if err := p.withdrawIfLate(ctx, b); err != nil && !errors.Is(err, job.ErrMoved) {
			return nil, err
		}
		waiting = waiting || b.State.Underway()
		if b.State == record.BuildMerged {
			shipped = append(shipped, briefing.Shipment{Finding: b.Finding.ID, Title: b.Finding.Title, URL: b.Change.URL})
		}
	}
	if waiting {
		return nil, &flow.RetryAt{At: p.Now().Add(job.Poll)}
	}
	return shipped, nil
}

func unaskedID(run *record.Run, f finding.Finding) string {
	return record.NewID(run.Repo, "unasked", run.ID, f.ID)
}

// alreadyQueued finds the builds that an earlier call began.
func (p Planner) alreadyQueued(ctx context.Context, run *record.Run, kept []finding.Finding) (builds []*record.Build, err error) {
	for _, f := range kept {
		b, err := record.Find[record.Build](ctx, p.DB, unaskedID(run, f))
		if err != nil {
			return nil, err
		}
		if b != nil {
			builds = append(builds, b)
		}
	}
	return builds, nil
}

// maxQueuedAtOnce keeps one transaction well under the store's size limit.
const maxQueuedAtOnce = 10

// queueAutoShip queues as many findings as the weekly limit allows. Failed attempts count too, which bounds their cost.
func (p Planner) queueAutoShip(ctx context.Context, tx *record.Tx, run *record.Run, kept []finding.Finding) (builds []*record.Build, err error) {
	repo, err := p.DB.Repo(ctx, run.Repo)
	if err != nil || repo.AutoShip == 0 {
		return nil, err
	}
	if off, _ := switchedOff(ctx, p.Switches, switches.AutoShip, switches.Build, switches.Merge); len(off) > 0 {
		return nil, nil
	}
	queue, err := p.DB.BuildQueue(ctx, run.Repo)
	if err != nil {
		return nil, err
	}
	queue.Unasked = slices.DeleteFunc(queue.Unasked, func(at time.Time) bool { return p.Now().Sub(at) >= week })
	for _, f := range kept {
		if len(queue.Unasked) >= repo.AutoShip || len(builds) == maxQueuedAtOnce {
			break
		}
		approval := p.approval(repo, f)
		approval.Run, approval.Most, approval.Merge = run.ID, min(approval.Most, shipMost), p.Pulls
		obstacle, err := p.obstacle(ctx, repo, f, approval, writepolicy.AutoShip())
		if err != nil {
			return nil, err
		}
		if obstacle == "" {
			queue.Unasked = append(queue.Unasked, p.Now())
			builds = append(builds, p.enqueue(tx, queue, unaskedID(run, f), f, approval))
		}
	}
	return builds, nil
}

// withdrawIfLate withdraws a build that has run out of time.
func (p Planner) withdrawIfLate(ctx context.Context, seen *record.Build) error {
	if !seen.State.Underway() || !late(seen, p.Now()) {
		return nil
	}
	return builds(p.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		if b.Change.Merging && !late(b, p.Now().Add(-shipGrace)) {
			return nil
		}
		if b.State == record.BuildRunning {
			b.Spent = max(b.Spent, b.Cap) // its job is cut off, and cannot say what it spent
		}
		return builds(p.Env).Move(ctx, tx, b, record.BuildWithdrawn, "It was not merged in time for the briefing.")
	})
}

func late(b *record.Build, now time.Time) bool {
	return b.Approval.Unasked() && now.Sub(b.Created) >= shipWait
}
