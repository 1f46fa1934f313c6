package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/app/timer"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/wire"
)

const (
	// fetchTime bounds a fetch that waits for a password or a dead network.
	fetchTime = 10 * time.Minute
	// catchUpGrace lets a run that is only catching up after some days' sleep go without an alert.
	catchUpGrace = 6 * day
	// serveGrace is how late a run may be while this machine is known to be on.
	serveGrace = day
)

// scheduledOrder names the repository at dir. If no checkout is there any more, it fails, and gives the one that was.
func scheduledOrder(ctx context.Context, home *wire.LocalHome, dir string) (flow.Order, *git.Repo, error) {
	checkout, err := git.Open(ctx, dir)
	if err == nil {
		return flow.Order{Repo: checkout.ID(), Name: checkout.Name(), Dir: checkout.Root()}, checkout, nil
	}
	repos, unreadable := record.List[record.Repo](ctx, home.Env.DB, "")
	root, _ := filepath.Abs(dir)
	if i := slices.IndexFunc(repos, func(r *record.Repo) bool { return r.Dir == root }); i >= 0 {
		return flow.Order{Repo: repos[i].ID}, nil, err
	}
	return flow.Order{}, nil, errors.Join(err, unreadable)
}

// runScheduled is what the schedule runs. It fails only if the run could not start, so that the scheduler tries that
// again, and never repeats a run that was paid for.
func (p *program) runScheduled(ctx context.Context, dir string, when timer.Weekly, ifDue bool) error {
	home, obstacle := wire.Local(ctx, p.System)
	if obstacle != nil {
		var err error
		if home, err = wire.LocalDespiteSettings(ctx, p.System); err != nil {
			return obstacle
		}
	}
	defer home.Close()
	p.home = home.Target
	order, checkout, err := scheduledOrder(ctx, home, dir)
	if order.Repo == "" {
		return errors.Join(obstacle, err)
	}
	obstacle = cmp.Or(obstacle, err)
	if ifDue {
		if due, err := scheduledRunDue(ctx, home, order.Repo, when.Last(p.Now())); !due {
			return err
		}
	}
	if err := home.Mailer().AlertMissed(ctx, catchUpGrace); err != nil {
		return err
	}
	var code *snapshot.Snapshot
	if obstacle == nil {
		code, obstacle = prepareScheduled(ctx, home, checkout, &order)
	}
	if obstacle != nil {
		return p.abort(ctx, home, order, "not-started", obstacle)
	}
	defer code.Close()
	order.Slot = p.Now()
	if err := p.carryOut(ctx, home, order, code); !errors.Is(err, errReported) {
		return err
	}
	return nil
}

// scheduledRunDue holds if no run has begun since the slot, or if the one that did was cut off and nothing works on it.
func scheduledRunDue(ctx context.Context, home *wire.LocalHome, id string, slot time.Time) (bool, error) {
	repo, err := record.Find[record.Repo](ctx, home.Env.DB, record.Tag(id))
	if repo == nil || repo.Active == "" {
		return err == nil && (repo == nil || repo.Scheduled.Before(slot)), err
	}
	run, err := record.Get[record.Run](ctx, home.Env.DB, repo.Active)
	if err != nil {
		return false, err
	}
	return !run.Lease.Blocks("", home.Env.Now()) && (repo.Scheduled.Before(slot) || run.ID == record.RunID(id, repo.Scheduled)), nil
}

// prepareScheduled fetches the default branch, and finds the mistakes that would stop its run.
func prepareScheduled(ctx context.Context, home *wire.LocalHome, checkout *git.Repo, order *flow.Order) (code *snapshot.Snapshot, err error) {
	fetching, stop := context.WithTimeout(ctx, fetchTime)
	defer stop()
	if order.Branch, order.Commit, err = checkout.FetchDefault(fetching); err != nil {
		return nil, fmt.Errorf("origin's default branch could not be fetched: %w", err)
	}
	if err := (modelFlags{}).apply(ctx, home.Home, &home.Settings.Caps.Scout, settings.Research, settings.SecondPass, settings.Brief); err != nil {
		return nil, err
	}
	return checkout.Snapshot(ctx, order.Commit)
}

// abort records a run that could not start and mails the owner, then returns the cause.
func (p *program) abort(ctx context.Context, home *wire.LocalHome, order flow.Order, cause string, why error) error {
	if errors.Is(why, context.Canceled) {
		return why
	}
	unlock, err := home.Lock(ctx, record.Tag(order.Repo), func() { p.remark("Waiting for another scout to end.") })
	if err == nil {
		defer unlock()
		_, err = home.Scout(nil, nil).Abort(ctx, order, cause, why)
	}
	return errors.Join(why, err, flow.Sweep(ctx, home.Effects().Quick()))
}
