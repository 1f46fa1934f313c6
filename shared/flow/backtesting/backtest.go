// Package backtesting answers "would Saturday have caught my bugs?". It scouts an earlier commit, and holds the findings
// against the bugs of that commit which were fixed later.
//
//	commit.go   which commit to go back to
//	cases.go    checks each fix before the scout, and matches it with a finding afterwards
//	scout.go    the scout, in a home that lasts only for the run
//	report.go   the result and its bounds
//
// Of the owner's home it reads the kill switches and the adopted prompts, and writes only the month's spend.
package backtesting

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/fixjudge"
)

const (
	// judgeShare is the most of the cap, in percent, that each of checking and matching takes from the scout.
	judgeShare = 20
	maxTitle   = 160
)

// Backtest is one backtest of one checkout.
type Backtest struct {
	Home flow.Env
	// Caps.Scout limits the whole backtest.
	Caps   repoconfig.Caps
	Models flow.Models
	Mask   redact.Masker
	Drift  flow.Drift
	// ScoutTests and FixTests must share no cache, so that nothing built from later code is within the scout's reach.
	ScoutTests, FixTests testrun.Opener
	Progress             func(flow.Progress)

	Checkout *git.Repo
	// Base is the earlier commit. The fixes are sought between it and Head.
	Base  *snapshot.Snapshot
	Head  string
	Topic string
	// Paths, if set, narrow both the scout and the cases.
	Paths []string
}

// Plan lists the cases and prices the backtest. It calls no model, runs no test and stores nothing.
func (b Backtest) Plan(ctx context.Context, reader model.Choice, judge model.Price) (Report, error) {
	r, err := b.list(ctx)
	if err != nil || len(r.Cases) == 0 {
		return r, err
	}
	preview, err := b.preview(ctx, reader)
	low, high := fixjudge.Price(judge)
	questions := money.Amount(2 * len(r.Cases))
	r.Plan = &Plan{Slices: len(preview.Slices), Low: preview.Low + questions*low, High: preview.High + questions*high}
	return r, err
}

// preview plans the scout's reading. It fails if there is none, since every bug would then go unread.
func (b Backtest) preview(ctx context.Context, reader model.Choice) (preview scout.Preview, err error) {
	s, err := b.scout(ctx, b.Caps.Scout)
	if err == nil {
		preview, err = s.Preview(ctx, b.order(), b.Base, reader)
	}
	if err == nil && len(preview.Slices) == 0 {
		err = fmt.Errorf("the topic %s gives a model nothing to read at commit %s; choose another with --topic", b.Topic, flow.ShortCommit(b.Base.Commit()))
	}
	return preview, err
}

func (b Backtest) list(ctx context.Context) (Report, error) {
	b.Progress(flow.Progress{Doing: "looking for later fixes"})
	found, err := fixes.Later(ctx, b.Checkout, b.Base, b.Head)
	r := Report{
		Repo: b.Checkout.ID(), Commit: b.Base.Commit(), Head: b.Head, Topic: b.Topic, Cap: b.Caps.Scout,
		Commits: found.Commits, LeftOut: found.LeftOut, Cases: []*Case{},
	}
	for _, fix := range found.Fixes {
		if len(b.Paths) > 0 && !slices.ContainsFunc(b.Paths, func(pattern string) bool { return pathglob.MatchesAny(pattern, fix.Paths()) }) {
			continue
		}
		c := &Case{Fix: fix.Commit, At: fix.At, Title: escape.Cut(escape.Line(b.Mask.Mask(fix.Title)), maxTitle), Paths: fix.Paths(), Test: fixes.NoTest, fix: fix}
		if len(fix.TestFiles()) > 0 {
			c.Test = fixes.NotRun
		}
		r.Cases = append(r.Cases, c)
	}
	return r, err
}

// Run checks the cases, scouts the commit, and matches the two. The report gives the spend even after an error.
func (b Backtest) Run(ctx context.Context) (r Report, err error) {
	if err := b.allowed(ctx); err != nil {
		return r, err
	}
	if r, err = b.list(ctx); err != nil || len(r.Cases) == 0 {
		return r, err
	}
	if _, err := b.preview(ctx, model.Choice{}); err != nil {
		return r, err
	}
	judge, free, err := b.fund(ctx)
	if err != nil {
		return r, err
	}
	defer func() { r.Spent = judge.Budget.Spent() }()
	if err := b.checkCases(ctx, judge, &r); err != nil {
		return r, err
	}
	bugs := r.bugs()
	if len(bugs) == 0 {
		return r, nil
	}
	_, each := fixjudge.Price(judge.Choice.Price)
	forMatching := min(each*money.Amount(len(bugs))+fixjudge.Allowance(judge.Choice.Price), b.Caps.Scout.Percent(judgeShare))
	limit := judge.Budget.Left() - forMatching
	reserved := limit
	if free {
		reserved = 0
	}
	// The whole of the scout's share is charged first and corrected afterwards, so a killed backtest is never undercounted.
	var audit audit
	err = judge.Budget.Spend(ctx, reserved, func() (spent money.Amount, err error) {
		audit, err = b.runScout(ctx, limit)
		return audit.spent, err
	})
	if err != nil {
		return r, err
	}
	r.Findings = slices.DeleteFunc(audit.told.Calls(), func(f finding.Finding) bool { return f.Origin == finding.FromCode })
	r.Coverage = &audit.told.Coverage
	for _, reason := range audit.told.IncompleteReasons {
		r.Troubles = append(r.Troubles, reason.Text)
	}
	return r, b.matchCases(ctx, judge, audit, &r)
}

// allowed reads the same kill switch as a scout.
func (b Backtest) allowed(ctx context.Context) error {
	return switches.Allow(ctx, b.Home.Switches, switches.Research)
}

// fund returns the judge, with a budget that draws on the month. It fails unless the month covers the whole cap, or
// every model is free.
func (b Backtest) fund(ctx context.Context) (judge budget.Model, free bool, err error) {
	free = true
	for _, stage := range []settings.Stage{settings.Research, settings.SecondPass} {
		choice, err := b.Models(ctx, stage)
		if err != nil {
			return judge, false, err
		} else if choice == nil {
			return judge, false, fmt.Errorf("a backtest needs a model for the stage %s; name one with --model or SATURDAY_MODEL", stage)
		}
		judge.Choice, free = *choice, free && choice.Price == model.Price{}
	}
	month := learn.ThisMonth(b.Home, b.Caps)
	judge.Budget = budget.NewShared(b.Caps.Scout)
	judge.Budget.Charge(month)
	if !free {
		err = month.Covers(ctx, b.Caps.Scout)
	}
	return judge, free, err
}
