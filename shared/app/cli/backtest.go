package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/backtesting"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/wire"
)

type backtestOptions struct {
	modelFlags
	aim              aimFlags
	since, at, topic string
	plan             bool
}

func (p *program) backtest() *cobra.Command {
	var o backtestOptions
	command := &cobra.Command{
		Use:   "backtest [DIR]",
		Short: "Scout an earlier commit, and count the later-fixed bugs that it finds",
		Long: `Would Saturday have caught your bugs? A backtest goes back to an earlier commit, lists the later fixes whose
faulty lines were already there, and scouts that commit with all later history hidden. It reports which bugs the scout found.

It stores no finding and sends no email. What it spends counts against the month's cap.`,
		Example: `  saturday backtest --plan
  saturday backtest --since 180d --model anthropic/claude-sonnet-5-6 --cap 15
  saturday backtest app/api --at v1.4.0 --json`,
		Args: takes(0, 1),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			err := p.runBacktest(ctx, home, dirArgument(args), o)
			if errors.Is(err, history.ErrUnavailable) {
				return fmt.Errorf("%w; a backtest needs a full clone, made with neither --depth nor --filter", err)
			}
			return err
		}),
	}
	o.add(command)
	flags := command.Flags()
	flags.StringVar(&o.since, "since", "", "go back this far: an `age` such as 90d or 12w, or a date such as 2026-03-01 (default 90d)")
	flags.StringVar(&o.at, "at", "", "go back to this `commit`, tag or branch")
	flags.BoolVar(&o.plan, "plan", false, "list the cases and a price range, and call no model")
	flags.StringVar(&o.topic, "topic", "correctness", "the topic that the scout studies")
	completeFlag(command, "topic", topicNames)
	flags.StringArrayVar(&o.aim.paths, "path", nil, "keep to the files that match this `glob`, written from DIR; may be repeated")
	return command
}

func (p *program) runBacktest(ctx context.Context, home *wire.LocalHome, dir string, o backtestOptions) error {
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	head, commit, err := o.commits(ctx, checkout, p.Now())
	if err != nil {
		return err
	}
	if err := o.apply(ctx, home.Home, &home.Settings.Caps.Scout); err != nil {
		return err
	}
	show, stop := p.progress()
	b, clean := home.Backtest(checkout, show)
	if b.Base, err = checkout.Snapshot(ctx, commit); err != nil {
		return err
	}
	defer b.Base.Close()
	if b.Topic, err = checkTopic(ctx, b.Base, o.topic); err == nil {
		b.Paths, err = o.aim.patterns(ctx, b.Base, dir)
	}
	if b.Head = head; err != nil {
		return fmt.Errorf("in the files as they were at commit %s: %w", flow.ShortCommit(commit), err)
	}
	if o.plan {
		return p.planBacktest(ctx, home, b, stop)
	}
	if home.Settings.For(settings.Research).Model == "" {
		return usagef("a backtest needs a model; name one with --model or SATURDAY_MODEL, or list the cases with --plan")
	}
	unlock, err := home.Lock(ctx, "backtest-"+record.Tag(checkout.ID()), func() { p.remark("Waiting for another backtest of %s to end.", checkout.Name()) })
	if err != nil {
		return err
	}
	defer unlock()
	clean() // after one that was killed
	defer clean()
	report, err := b.Run(ctx)
	if stop(); err != nil && report.Spent > 0 {
		return fmt.Errorf("after spending %s: %w", report.Spent, err)
	} else if err != nil {
		return err
	}
	return p.printBacktest(report, home.Settings.For(settings.Research).Model)
}

func (p *program) planBacktest(ctx context.Context, home *wire.LocalHome, b backtesting.Backtest, stopProgress func()) error {
	named := home.Settings.For(settings.Research).Model
	name := cmp.Or(named, exampleModel)
	price, priced := home.Price(name)
	judge, _ := home.Price(cmp.Or(home.Settings.For(settings.SecondPass).Model, name))
	report, err := b.Plan(ctx, model.Choice{Price: price, ContextSize: home.ContextSize(name)}, judge)
	if stopProgress(); err != nil {
		return err
	}
	if err := p.printBacktest(report, name); err != nil || report.Plan == nil {
		return err
	}
	if !priced {
		p.remark(noKnownPrice, name)
	} else if named == "" {
		p.remark("No model is named, so that price is an example. Name one with --model or SATURDAY_MODEL.")
	}
	return nil
}

// commits returns HEAD, and the earlier commit that the flags choose.
func (o backtestOptions) commits(ctx context.Context, checkout *git.Repo, now time.Time) (head, earlier string, err error) {
	if o.at != "" && o.since != "" {
		return "", "", usagef("--at and --since both choose the commit; give only one")
	}
	if head, err = checkout.Head(ctx); err != nil {
		return "", "", err
	}
	mainline, err := checkout.Mainline(ctx, head)
	switch {
	case err != nil:
	case o.at != "":
		earlier, err = ancestorNamed(ctx, checkout, head, o.at)
	case o.since != "":
		earlier, err = commitSince(mainline, o.since, now)
	default:
		earlier = backtesting.UsualCommit(mainline, now).ID
	}
	if earlier == head {
		err = usagef("no commit follows %s, so there is no later fix to look for; go further back with --since or --at", flow.ShortCommit(head))
	}
	return head, earlier, err
}

func ancestorNamed(ctx context.Context, checkout *git.Repo, head, name string) (string, error) {
	commit, err := checkout.Resolve(ctx, name)
	if err != nil {
		return "", usagef("--at %s: %v", name, err)
	}
	reached, err := checkout.Contains(ctx, head, commit)
	if err == nil && !reached {
		err = usagef("--at %s: HEAD does not descend from it; check out the branch that has the later fixes", name)
	}
	return commit, err
}

func commitSince(mainline []history.Commit, since string, now time.Time) (string, error) {
	at, err := time.ParseInLocation(time.DateOnly, since, now.Location())
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, ok := strings.CutSuffix(since, unit)
		if count, bad := strconv.ParseUint(number, 10, 16); ok && bad == nil {
			at, err = now.AddDate(0, 0, -days*int(count)), nil
		}
	}
	if err != nil {
		return "", usagef("--since %s: give days or weeks, such as 90d or 12w, or a date such as 2026-03-01", since)
	}
	commit, ok := backtesting.CommitAt(mainline, at)
	if !ok {
		return "", usagef("--since %s: this branch's first commit is from %s; give a later time", since, mainline[len(mainline)-1].At.Format(time.DateOnly))
	}
	return commit.ID, nil
}
