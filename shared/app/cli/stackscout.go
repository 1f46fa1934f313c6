package cli

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire"
)

const (
	followEvery = time.Second
	// mailWait is how long to wait for the email after a run has ended.
	mailWait = 10 * time.Second
)

// scoutOnStack has the stack audit the checkout's repository, and follows the run's record.
func (p *program) scoutOnStack(ctx context.Context, home *wire.RemoteHome, dir string, o scoutOptions) error {
	if o.modelFlags != (modelFlags{}) {
		return usagef("--model, --effort and --cap do not apply to a stack, which uses its own settings; change those with saturday setup, or add --local")
	}
	if o.base != "" {
		return usagef("--base reviews a branch of this checkout, and a stack audits only the default branch; add --local")
	}
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	if filepath.IsAbs(checkout.ID()) {
		return usagef("a stack audits repositories on GitHub, and this checkout has no origin there; add one, or add --local")
	}
	order := flow.Order{Repo: checkout.ID(), Topic: strings.ToLower(o.topic), Again: o.again}
	if order.Aim, err = o.aimOnStack(ctx, dir); err != nil {
		return err
	}
	p.remark("The stack audits the default branch of %s, not this checkout. If you interrupt this, the run goes on.", order.Repo)
	for {
		started, err := home.Scout(ctx, order)
		if err != nil {
			return err
		}
		if err := p.follow(ctx, home, started.Run); err != nil {
			return err
		}
		told, err := home.Env.Briefing(ctx, started.Run)
		if err != nil {
			return err
		}
		if !started.Earlier || told.Status == briefing.Paused {
			return p.reportBriefing(ctx, home.Home, told, func() {
				p.remark("Briefing: saturday show %s", told.Run)
				awaitMail(ctx, home, told.Run)
			})
		}
		p.remark("An earlier run had to end first; read it with: saturday show %s", started.Run)
	}
}

// follow shows each change in a run, until it ends or is paused.
func (p *program) follow(ctx context.Context, home *wire.RemoteHome, id string) error {
	show, stop := p.progress()
	defer stop()
	_, live := p.screen(p.Err)
	for shown := ""; ; {
		run, err := record.Get[record.Run](ctx, home.Env.DB, id)
		if err != nil || run.Step == record.Ended || run.Status == briefing.Paused {
			return err
		}
		if now := runStatusLine(run); now != shown {
			if shown = now; live {
				show(flow.Progress{Doing: now})
			} else {
				p.remark("%s", now)
			}
		}
		if err := retry.Sleep(ctx, followEvery); err != nil {
			return err
		}
	}
}

func runStatusLine(run *record.Run) string {
	if run.Executions == 0 {
		return "run " + run.ID + " · waiting for other runs to end"
	}
	line := "run " + run.ID + " · " + string(run.Step) + " · " + run.Spent.String()
	if run.Error != "" {
		line += " · trying again after: " + run.Error
	}
	return line
}

// awaitMail gives the stack a moment to make its first attempt at a run's email.
func awaitMail(ctx context.Context, home *wire.RemoteHome, run string) {
	ctx, stop := context.WithTimeout(ctx, mailWait)
	defer stop()
	for {
		pending, _ := record.Find[record.Effect](ctx, home.Env.DB, record.EffectKey(record.SendMail, run)) // reportMail reports a failure
		if pending == nil || pending.Error != "" || retry.Sleep(ctx, followEvery) != nil {
			return
		}
	}
}
