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

func briefingsPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	runs, err := b.Env.DB.Runs(ctx, b.repo)
	return show("Briefings", "briefings.html", paginate(b, runs, func(run *record.Run) runRow {
		return runRow{run, b.label(run.Repo), b.to("briefing", url.Values{"run": {run.ID}})}
	})), err
}

// pastBriefing is a briefing as it was told, with its kept findings as they stand today.
type pastBriefing struct {
	briefing.Briefing
	Kept    []entry
	Dropped []finding.Judged
}

func briefingPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	if b.query("run") == "" {
		return notFound(), nil
	}
	told, err := b.Env.Briefing(ctx, b.query("run"))
	if err != nil {
		return page{}, err
	}
	stored, err := b.Env.DB.Findings(ctx, told.Repo)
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
			past.Kept = append(past.Kept, b.entry(today[j.ID]))
		default:
			past.Kept = append(past.Kept, entry{Finding: &record.Finding{Finding: j.Finding, Found: told.At}})
		}
	}
	return show("Briefing of "+day(told.At), "briefing.html", past), err
}
