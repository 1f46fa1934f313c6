package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// pace counts each topic's paid passes since its latest Yes, and tells the owner when that slows one down.
func (t *tally) pace(ctx context.Context) error {
	findings, err := t.DB.Findings(ctx, t.run.Repo)
	if err != nil {
		return err
	}
	for i := range t.after.Topics {
		due := &t.after.Topics[i]
		// A Yes whose build failed is taken off its finding, which still names the build.
		if slices.ContainsFunc(findings, func(f *record.Finding) bool {
			if f.Decision == nil {
				return f.Topic == due.Topic && f.Build != "" && !f.Found.Before(due.CountedFrom)
			}
			return f.Topic == due.Topic && f.Decision.Answer == finding.Yes && !f.Decision.At.Before(due.CountedFrom)
		}) {
			due.WithoutYes = 0
		}
		finished := slices.ContainsFunc(t.Reports, func(p briefing.Pass) bool { return p.Topic == due.Topic && p.Whole && p.Turns > 0 })
		if !finished || t.Budget.Spent == 0 || !t.run.Aim.IsZero() {
			continue
		}
		before := due.Interval()
		if due.WithoutYes++; due.WithoutYes == 1 {
			due.CountedFrom = t.Now()
		}
		if due.Interval() > before {
			t.Notes = append(t.Notes, "The topic "+due.Slowed()+".")
		}
	}
	return nil
}
