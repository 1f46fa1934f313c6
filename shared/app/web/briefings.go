package web

import (
	"context"
	"net/url"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

type runRow struct {
	*record.Run
	Place, URL string
}

func briefingsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	runs, err := d.Env.DB.Runs(ctx, d.repo)
	return show("Briefings", "briefings.html", paginate(d, runs, func(run *record.Run) runRow {
		return runRow{run, d.label(run.Repo), d.to("briefing", url.Values{"run": {run.ID}})}
	})), err
}

// pastBriefing is a briefing as it was sent, with the current state of its kept findings.
type pastBriefing struct {
	briefing.Briefing
	Kept    []entry
	Dropped []finding.Judged
}

func briefingPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	if d.query("run") == "" {
		return notFound(), nil
	}
	told, err := d.Env.Briefing(ctx, d.query("run"))
	if err != nil {
		return page{}, err
	}
	if !d.mayOpen(told.Repo) {
		return notFound(), nil
	}
	stored, err := d.Env.DB.Findings(ctx, told.Repo)
	today := map[string]*record.Finding{}
	for _, f := range stored {
		today[f.ID] = f
	}
	past := pastBriefing{Briefing: told}
	for _, j := range told.Findings {
		switch {
		case j.Verdict != finding.Kept:
			past.Dropped = append(past.Dropped, j)
		case today[j.ID] != nil:
			past.Kept = append(past.Kept, d.entry(today[j.ID]))
		default:
			past.Kept = append(past.Kept, entry{Finding: &record.Finding{Finding: j.Finding, Found: told.At}})
		}
	}
	return show("Briefing of "+day(told.At), "briefing.html", past), err
}
