package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/wire"
)

type scoutOptions struct {
	modelFlags
	aimFlags
	topic       string
	again, plan bool
}

func (p *program) scout() *cobra.Command {
	var o scoutOptions
	command := &cobra.Command{
		Use:   "scout [DIR]",
		Short: "Audit a checkout's HEAD commit and print the briefing",
		Long: `Audit the HEAD commit of a checkout. Nothing is written into it, and uncommitted changes are not read.

Every run checks the docs against the code. With a model, it also reviews what changed since the last run,
then studies the most overdue topic. A run that was killed or paused continues where it stopped.
If DIR is a subfolder of the checkout, only that folder is audited.

A stack audits the default branch on GitHub instead, with its own model and caps.`,
		Example: `  saturday scout
  saturday scout ~/src/shop --topic security --model anthropic/claude-opus-5-6 --cap 5
  saturday scout app/api --plan
  saturday scout --base main
  saturday scout --ask 'Can a refund be paid twice?'
  saturday scout --json | jq '.findings[] | select(.verdict == "kept") | .title'`,
		Args: takes(0, 1),
		RunE: p.byHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			if o.plan {
				return p.planScout(ctx, home.Home, home.Code, dirArgument(args), o)
			}
			return p.runScout(ctx, home, dirArgument(args), o)
		}, func(ctx context.Context, home *wire.RemoteHome, args []string) error {
			if o.plan {
				return p.planScout(ctx, home.Home, wire.Checkouts(), dirArgument(args), o)
			}
			return p.scoutOnStack(ctx, home, dirArgument(args), o)
		}),
	}
	o.modelFlags.add(command)
	o.aimFlags.add(command)
	command.Flags().BoolVar(&o.plan, "plan", false, "show the slices and a price range, and call no model")
	command.Flags().StringVar(&o.topic, "topic", "", "study this topic instead of the most overdue one")
	completeFlag(command, "topic", topicNames)
	command.Flags().BoolVar(&o.again, "again", false, "study the topic even if its files have not changed")
	return command
}

func (p *program) runScout(ctx context.Context, home *wire.LocalHome, dir string, o scoutOptions) error {
	order, code, err := p.order(ctx, dir, o)
	if mistake, ok := errors.AsType[*config.Error](err); ok && mistake.File != "--topic" && known(ctx, home, order.Repo) {
		// This may be a run from cron, and the latest run must not go on looking clean.
		return p.abort(ctx, home, order, "configuration", err)
	} else if err != nil {
		return err
	}
	defer code.Close()
	if err := o.apply(ctx, home.Home, &home.Settings.Caps.Scout, settings.Research, settings.SecondPass, settings.Brief); err != nil {
		return err
	}
	if err := p.noteNewOrigin(ctx, home, order); err != nil {
		return err
	}
	if err := p.offerTrust(ctx, home, order, code); err != nil {
		return err
	}
	return p.carryOut(ctx, home, order, code)
}

func known(ctx context.Context, home *wire.LocalHome, id string) bool {
	_, err := home.Env.DB.Repo(ctx, id)
	return err == nil
}

// carryOut runs an order whose commit is open, prints its briefing, and does what earlier runs left undone.
func (p *program) carryOut(ctx context.Context, home *wire.LocalHome, order flow.Order, code *snapshot.Snapshot) error {
	unlock, err := home.Lock(ctx, record.Tag(order.Repo), func() { p.remark("Waiting for another scout of %s to end.", order.Name) })
	if err != nil {
		return err
	}
	defer unlock()
	// Check the branches before the run, so that the briefing counts a finding whose branch was deleted,
	// and again afterwards, because only the run reveals that a branch was merged.
	early := home.BuildDriver(nil).FollowBranches(ctx, order.Repo)
	told, err := p.drive(ctx, home, code, order)
	if err != nil {
		return err
	}
	err = p.reportBriefing(ctx, home.Home, told, func() {
		p.remark("Briefing: %s", filepath.Join(home.Dir, filepath.FromSlash(flow.MarkdownKey(told.Run))))
	})
	if home.Settings.For(settings.Research).Model == "" {
		for _, hint := range home.AvailableModels() {
			p.remark("%s", hint)
		}
	}
	// Work left over from earlier runs and answers comes last, so that the briefing does not wait for it.
	if failure := errors.Join(early, home.BuildDriver(nil).FollowBranches(ctx, order.Repo), home.Learn(ctx, order.Repo), flow.Sweep(ctx, home.Effects())); failure != nil {
		p.remark("Not done yet, and will be tried again: %v", failure)
	}
	return err
}

// order opens the checkout's HEAD, which the caller closes, and turns the flags into an order for it.
func (p *program) order(ctx context.Context, dir string, o scoutOptions) (flow.Order, *snapshot.Snapshot, error) {
	checkout, code, err := git.OpenHead(ctx, dir)
	if err != nil {
		return flow.Order{}, nil, err
	}
	order := flow.Order{Repo: checkout.ID(), Name: checkout.Name(), Dir: checkout.Root(), Commit: code.Commit(), Again: o.again}
	if order.Branch, err = checkout.CheckedOut(ctx); err != nil {
		return order, nil, errors.Join(err, code.Close())
	}
	if order.Topic, err = checkTopic(ctx, code, o.topic); err == nil {
		order.Aim, err = o.aim(ctx, checkout, code, dir)
	}
	if err != nil {
		return order, nil, errors.Join(err, code.Close())
	}
	if changed := checkout.Uncommitted(ctx, code); changed > 0 {
		p.remark("%s not looked at: a scout reads the commit %s.", briefing.Count(changed, "file has uncommitted changes, which are", "files have uncommitted changes, which are"), flow.ShortCommit(order.Commit))
	}
	return order, code, nil
}

// checkTopic finds mistakes in the repository's configuration, or in --topic, before a run is recorded.
func checkTopic(ctx context.Context, code *snapshot.Snapshot, name string) (string, error) {
	repo, err := flow.ReadRepoContext(ctx, code, nil)
	if err != nil || name == "" {
		return "", err
	}
	t, err := repo.Topic(strings.ToLower(name))
	return t.Name, err
}

// noteNewOrigin explains, once, why a checkout whose origin has changed has none of its earlier findings.
func (p *program) noteNewOrigin(ctx context.Context, home *wire.LocalHome, order flow.Order) error {
	repos, err := record.List[record.Repo](ctx, home.Env.DB, "")
	if slices.ContainsFunc(repos, func(r *record.Repo) bool { return r.ID == order.Repo }) {
		return err
	}
	if i := slices.IndexFunc(repos, func(r *record.Repo) bool { return r.Dir == order.Dir }); i >= 0 {
		p.remark("This checkout's origin has changed, so it starts afresh as %s. Earlier findings and answers stay with %s.", order.Repo, repos[i].ID)
	}
	return err
}

// drive carries out the order, after finishing any earlier run that has unreported findings.
func (p *program) drive(ctx context.Context, home *wire.LocalHome, code *snapshot.Snapshot, order flow.Order) (briefing.Briefing, error) {
	show, stop := p.progress()
	defer stop()
	scout := home.Scout(code, show)
	for {
		run, err := scout.Start(ctx, order)
		if err != nil {
			return briefing.Briefing{}, err
		}
		if run.Checkpoint != "" {
			p.remark("Resuming run %s, which has spent %s.", run.ID, run.Spent)
		}
		told, err := scout.Run(ctx, run.ID)
		if err != nil || order.Answers(run) || told.Status == briefing.Paused {
			return told, err
		}
		p.remark("That earlier run has ended; read it with: saturday show %s", run.ID)
	}
}

// reportBriefing prints a briefing. If one was stored and mailed, it calls locate to say where it is, and reports on the email.
func (p *program) reportBriefing(ctx context.Context, home *wire.Home, told briefing.Briefing, locate func()) error {
	if err := p.print(told); err != nil {
		return err
	}
	switch told.Status {
	case briefing.Paused:
		return errReported
	case briefing.Quiet:
		const mostClosings = 10
		for _, c := range told.Closings[:min(len(told.Closings), mostClosings)] {
			p.remark("Closed %s: %s. %s", c.Finding, c.Title, c.Text)
		}
		for _, note := range told.Notes {
			p.remark("%s", note)
		}
		return nil
	}
	locate()
	if err := p.reportMail(ctx, home, told.Run); err != nil || told.Status == briefing.Briefed {
		return err
	}
	return errReported
}

func (p *program) print(told briefing.Briefing) error {
	switch {
	case p.json:
		told.Coverage.Unread = append([]coverage.Unread{}, told.Coverage.Unread...)
		told.Passes = append([]briefing.Pass{}, told.Passes...) // lists, even when they are empty
		return emit(p, struct {
			Home wire.Target `json:"home"`
			briefing.Briefing
		}{p.home, told})
	case told.Status == briefing.Paused:
		p.say("%s", told.Summary)
		return nil
	}
	_, err := fmt.Fprint(p.Out, told.Terminal(p.screen(p.Out)))
	return err
}

func (p *program) reportMail(ctx context.Context, home *wire.Home, run string) error {
	sent, err := record.Find[record.Mail](ctx, home.Env.DB, run)
	if sent == nil {
		return err
	}
	if !sent.Accepted.IsZero() {
		p.remark("Email:    %s", sent.Receipt)
		return nil
	}
	pending, err := record.Find[record.Effect](ctx, home.Env.DB, record.EffectKey(record.SendMail, run))
	if pending != nil {
		p.remark("Email:    stored but not sent yet: %s", waitingFor(pending))
	}
	return err
}

func waitingFor(e *record.Effect) string {
	if e.Error != "" {
		return e.Error
	}
	return "it is paused, or waits for the next saturday scout or serve (a stack retries every five minutes)"
}
