package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/stats"
)

func (p *program) gate() *cobra.Command {
	var o gate.Options
	command := &cobra.Command{
		Use:   "gate FILE|-",
		Short: "Decide from paired scores whether a change is really better",
		Long: `Read one JSON line a case: {"case", "split": "tune" or "heldout", "baseline": [...], "candidate": [...]},
with a score from 0 to 1 for each repeat. "baseline_cost" and "candidate_cost" are optional lists, and "habits"
gives the change in each working habit, from -1 to 1.

A change is admitted if it gains on the tune cases and wins a paired test on the held-out ones, or if it is cheaper
and shown to lose under 5 points. The test allows for 10 queries of one held-out set; this command stores nothing,
so count them yourself. It exits with 1 unless the change is admitted.`,
		Example: `  saturday gate scores.jsonl
  saturday gate --margin 8 --json removal.jsonl`,
		Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return p.runGate(args[0], o) },
	}
	addGateFlags(command, &o)
	return command
}

func addGateFlags(command *cobra.Command, o *gate.Options) {
	command.Flags().Float64Var(&o.Margin, "margin", 0, "admit a removal that is shown to lose under this many `points`")
	command.Flags().BoolVar(&o.Plain, "plain", false, "admit any gain on tune that loses at most 5 points held out, and print how often noise would pass")
	command.MarkFlagsMutuallyExclusive("margin", "plain")
}

func checkMargin(o gate.Options) error {
	if o.Margin >= 0 && o.Margin < 100 {
		return nil
	}
	return usagef("--margin %g: give a number of points from 0 to under 100", o.Margin)
}

func (p *program) runGate(file string, o gate.Options) error {
	if err := checkMargin(o); err != nil {
		return err
	}
	in, err := p.input(file)
	if err != nil {
		return err
	}
	defer in.Close()
	cases, err := gate.Read(file, in)
	if err != nil {
		return err
	}
	report := gate.Judge(cases, o)
	if p.json {
		err = emit(p, report)
	} else {
		p.printGate(report)
	}
	if err == nil && !report.Admit {
		return errReported
	}
	return err
}

func (p *program) printGate(r gate.Report) {
	decision := "Refused"
	if r.Admit {
		decision = "Admitted"
	}
	p.say("%s (%s): %s.", decision, r.Verdict, r.Reason)
	rows := [][]string{
		{"tune", fmt.Sprintf("%+.1f points over %s", r.Gain, briefing.Count(r.Tune, "case", "cases"))},
		{"held out", fmt.Sprintf("%+.1f points over %s (99%% interval %+.1f to %+.1f)", r.Change, briefing.Count(r.Heldout, "case", "cases"), r.Interval[0], r.Interval[1])},
	}
	if c := r.CostRatio; c != nil && c.High-c.Low < stats.Tiny { // bounds of no width would claim certainty
		rows = append(rows, []string{"cost", fmt.Sprintf("%.2f of the baseline's", c.Mean)})
	} else if c != nil {
		rows = append(rows, []string{"cost", fmt.Sprintf("%.2f of the baseline's (%.2f to %.2f)", c.Mean, c.Low, c.High)})
	}
	if r.Verdict == gate.Inconclusive && !r.Admit && r.Heldout >= gate.Fewest {
		rows = append(rows, []string{"can detect", fmt.Sprintf("a gain of about %.0f points in pass/fail scores", r.Detectable)})
	}
	if len(r.Regressed) > 0 {
		rows = append(rows, []string{"regressed", strings.Join(r.Regressed, ", ")})
	}
	p.table(rows)
	if r.Lacks > 0 {
		p.say("%s", r.Shortfall())
	}
}
