package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/backtesting"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/wire"
)

// printBacktest prints a plan or a result. It returns errReported if the backtest is incomplete.
func (p *program) printBacktest(r backtesting.Report, model string) (err error) {
	if p.json {
		err = emit(p, struct {
			Home  wire.Target `json:"home"`
			Model string      `json:"model"`
			backtesting.Report
		}{p.home, model, r})
	} else {
		p.sayCases(r)
		p.sayOutcome(r, model)
	}
	if len(r.Troubles) > 0 {
		return cmp.Or(err, errReported)
	}
	return err
}

func (p *program) sayCases(r backtesting.Report) {
	p.say("%s since %s, with %s of code that was already there.", briefing.Count(r.Commits, "commit", "commits"), flow.ShortCommit(r.Commit), briefing.Count(len(r.Cases), "fix", "fixes"))
	var rows [][]string
	for _, c := range r.Cases {
		note := ""
		if c.Test == fixes.NotRun {
			note = "has a test"
		} else if c.Test != fixes.NoTest && c.Test != fixes.Inconclusive {
			note = "its test " + string(c.Test)
		}
		rows = append(rows, []string{flow.ShortCommit(c.Fix), cmp.Or(string(c.Result), c.At.Format(time.DateOnly)), escape.Cut(c.Title, 72), note})
		if i := slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.ID == c.Finding }); i >= 0 {
			rows = append(rows, []string{"", "", escape.Cut("as: "+r.Findings[i].Title, 72), ""})
		}
	}
	p.table(rows)
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(r.LeftOut)) {
		reasons = append(reasons, fmt.Sprintf("%s (%d)", reason, r.LeftOut[reason]))
	}
	if len(reasons) > 0 {
		p.say("Left out: each fix that %s.", strings.Join(reasons, "; "))
	}
}

func (p *program) sayOutcome(r backtesting.Report, model string) {
	switch {
	case len(r.Cases) == 0:
		p.say("There is nothing to look for. Try another commit, with --since or --at.")
		return
	case r.Plan != nil:
		p.say("Reading %s and judging the cases would cost about $%.2f to $%.2f on %s.", briefing.Count(r.Plan.Slices, "slice", "slices"), r.Plan.Low.Float(), r.Plan.High.Float(), model)
		if r.Plan.High > r.Cap {
			p.say("It stops at %s, and cannot find bugs in code that it has not read. Raise that with --cap, or narrow it with --path.", r.Cap)
		}
		return
	case r.Recall == nil:
		p.say("No fix was confirmed as a bug of that commit, so it was not scouted.")
	default:
		p.sayRecall(r)
	}
	if r.TestsNotRun != "" {
		p.say("Tests of the fixes were not run: %s.", r.TestsNotRun)
	}
	for _, trouble := range r.Troubles {
		p.say("Incomplete: %s", trouble)
	}
	p.say("Spent %s of %s on %s.", r.Spent, r.Cap, model)
}

func (p *program) sayRecall(r backtesting.Report) {
	n := r.Recall
	p.say("\nFound %d of %s: %.0f%%, and between %.0f%% and %.0f%% with 95%% confidence.", n.Found, briefing.Count(n.Bugs, "bug", "bugs"),
		100*float64(n.Found)/float64(n.Bugs), 100*n.Low, 100*n.High)
	if n.Unread > 0 {
		p.say("%s in code that the scout did not read. Only the upper bound counts such a bug as found.", briefing.Count(n.Unread, "bug is", "bugs are"))
	}
	others := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return slices.ContainsFunc(r.Cases, func(c *backtesting.Case) bool { return c.Finding == f.ID })
	})
	if len(others) > 0 {
		p.say("%s no later fix, and may still be in the code:", briefing.Count(len(others), "other finding matches", "other findings match"))
	}
	var rows [][]string
	for _, f := range others {
		rows = append(rows, []string{string(f.Severity), escape.Cut(f.Title, 90)})
	}
	p.table(rows)
}
