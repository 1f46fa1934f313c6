package web

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

type runRow struct {
	*record.Run
	Place, URL string
	// Stopped says so of a run that has not ended, though nothing is working on it.
	Stopped string
}

func briefingsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	runs, err := d.Env.DB.Runs(ctx, d.repo)
	return show("Runs", "briefings.html", paginate(d, runs, func(run *record.Run) runRow {
		return runRow{run, d.label(run.Repo), d.to("briefing", url.Values{"run": {run.ID}}), d.stoppedNote(run)}
	})), err
}

// stoppedNote is empty for a run that has ended or is still going.
func (d *dashboardVisit) stoppedNote(run *record.Run) string {
	if at := slices.IndexFunc(d.repos, func(r *record.Repo) bool { return r.ID == run.Repo }); at >= 0 && stopped(run, d.repos[at], d.now) {
		return stoppedText(run, d.repos[at])
	}
	return ""
}

// pastBriefing is a briefing as it was sent, with the current state of its kept findings.
type pastBriefing struct {
	briefing.Briefing
	Kept    []entry
	Dropped []dropped
	Stopped string
}

// dropped is a claim that got no buttons. Why is worded for the owner, and Detail is the validator's own reason.
type dropped struct {
	finding.Finding
	Why, Detail string
}

func droppedOf(j finding.Judged) dropped {
	switch j.Verdict {
	case finding.Rejected:
		_, note, _ := strings.Cut(j.Reason, ": ")
		return dropped{j.Finding, "You have already said No to this.", note}
	case finding.Duplicate:
		return dropped{j.Finding, "It repeats a finding that was already reported.", ""}
	case finding.NonFinding:
		return dropped{j.Finding, "It does not describe a defect.", j.Reason}
	default:
		return dropped{j.Finding, "Saturday could not confirm it.", j.Reason}
	}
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
	run, err := record.Get[record.Run](ctx, d.Env.DB, d.query("run"))
	if err != nil {
		return page{}, err
	}
	stored, err := d.Env.DB.Findings(ctx, told.Repo)
	today := map[string]*record.Finding{}
	for _, f := range stored {
		today[f.ID] = f
	}
	past := pastBriefing{Briefing: told, Stopped: d.stoppedNote(run)}
	for _, j := range told.Findings {
		switch {
		case j.Verdict != finding.Kept:
			past.Dropped = append(past.Dropped, droppedOf(j))
		case today[j.ID] != nil:
			past.Kept = append(past.Kept, d.entry(today[j.ID]))
		default:
			past.Kept = append(past.Kept, entry{Finding: &record.Finding{Finding: j.Finding, Found: told.At}})
		}
	}
	return show("Briefing of "+day(told.At), "briefing.html", past), err
}
