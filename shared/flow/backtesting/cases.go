package backtesting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/fixjudge"
)

// checkCases decides which fixes are of bugs that were present, by their tests and then by a model's reading.
func (b Backtest) checkCases(ctx context.Context, judge budget.Model, r *Report) error {
	// In order of id, which is as good as random: if the money runs out, those that were checked are a fair sample.
	cases := slices.SortedFunc(slices.Values(r.Cases), func(x, y *Case) int { return strings.Compare(x.Fix, y.Fix) })
	for _, c := range cases {
		c.Result = Unchecked
		if err := b.prepare(ctx, c, r); err != nil {
			return fmt.Errorf("checking the fix %s: %w", flow.ShortCommit(c.Fix), err)
		}
	}
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return c.Result != Unchecked })
	return b.askEach(ctx, "reading the fixes", judge, cases, r, func(ctx context.Context, c *Case) error {
		if judge.Budget.Spent() >= b.Caps.Scout.Percent(judgeShare) {
			return fmt.Errorf("this step has spent its %d%% of the cap; raise --cap, or choose fewer fixes with --since or --path", judgeShare)
		}
		d, err := fixjudge.Describe(ctx, judge, c.shown)
		switch text := b.Mask.Mask(d.Defect); {
		case err != nil:
		case d.Ruling == fixjudge.NotABug:
			c.Result, c.Reason = NotABug, text
		case d.Ruling == fixjudge.IntroducedLater && c.Test != fixes.FailsAtBase:
			c.Result, c.Reason = IntroducedLater, text
		default:
			c.Result, c.Defect = Unmatched, text
		}
		return err
	})
}

// prepare reads a case's fix for the judge, and runs its tests where that is allowed.
func (b Backtest) prepare(ctx context.Context, c *Case, r *Report) error {
	if err := b.allowed(ctx); err != nil {
		return err
	}
	fix, err := c.fix.Open(ctx, b.Checkout)
	if err != nil {
		return err
	}
	defer fix.Close()
	if c.shown, err = fixjudge.Show(ctx, fix, b.Base, b.Mask); err != nil || c.Test == fixes.NoTest {
		return err
	}
	b.Progress(flow.Progress{Doing: "running the tests of " + flow.ShortCommit(c.Fix)})
	suite, err := b.FixTests(ctx, r.Repo, fix.After)
	if why, ok := errors.AsType[*testrun.Unavailable](err); ok {
		r.TestsNotRun = why.Reason
		return nil
	} else if err != nil {
		return err
	}
	if c.Test, err = fix.RunTests(ctx, suite, b.Base); c.Test == fixes.PassesAtBase {
		c.Result, c.Reason = IntroducedLater, "The fix's own test passes at the earlier commit."
	}
	return err
}

// matchCases looks for each bug among the findings, and sums up.
func (b Backtest) matchCases(ctx context.Context, judge budget.Model, a audit, r *Report) error {
	err := b.askEach(ctx, "matching the findings", judge, r.bugs(), r, func(ctx context.Context, c *Case) error {
		match, reason, err := fixjudge.Match(ctx, judge, c.shown, c.Defect, r.Findings)
		switch c.Reason = b.Mask.Mask(reason); {
		case err != nil:
		case match != nil:
			c.Result, c.Found, c.Finding = Found, true, match.ID
		case a.saw(c.fix):
			c.Result = Missed
		default:
			c.Result = Unread
		}
		return err
	})
	r.Recall = recallOf(r.bugs())
	return err
}

// askEach puts a question about each case, several at once. One that gets no answer leaves its case as it was, and
// makes the report incomplete.
func (b Backtest) askEach(ctx context.Context, doing string, judge budget.Model, cases []*Case, r *Report, ask func(context.Context, *Case) error) error {
	var mu sync.Mutex
	var done int
	var failures []error
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(judge.Choice.Parallel, 1))
	for _, c := range cases {
		group.Go(func() error {
			if err := b.allowed(ctx); err != nil {
				return err
			}
			err := ask(ctx, c)
			mu.Lock()
			defer mu.Unlock()
			if done++; err != nil {
				failures = append(failures, err)
			}
			b.Progress(flow.Progress{Doing: doing, Turn: 1, Unit: "fixes", Done: done, Total: len(cases), Findings: len(r.Findings), Spent: judge.Budget.Spent()})
			return ctx.Err()
		})
	}
	err := group.Wait()
	if len(failures) > 0 {
		r.Troubles = append(r.Troubles, fmt.Sprintf("While %s, %s no answer: %s.", doing, briefing.Count(len(failures), "case got", "cases got"),
			strings.TrimSuffix(b.Mask.Mask(failures[0].Error()), ".")))
	}
	return err
}
