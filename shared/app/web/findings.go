package web

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/safety/signing"
)

// entry is a finding on the dashboard, with the links that its state allows.
type entry struct {
	*record.Finding
	Place          string
	Yes, No, Other string
	Undo           string
}

func (d *dashboardVisit) entry(f *record.Finding) entry {
	e := entry{Finding: f, Place: d.label(f.Repo)}
	switch f.State {
	case finding.Waiting, finding.Noted:
		e.Yes, e.No, e.Other = d.linkTo(f.Repo, f.ID, signing.Yes), d.linkTo(f.Repo, f.ID, signing.No), d.linkTo(f.Repo, f.ID, signing.Other)
	case finding.Declined, finding.Outdated, finding.Shipped:
		e.Undo = d.linkTo(f.Repo, f.ID, signing.No)
	}
	return e
}

// listing is a page of findings.
type listing struct {
	paged[entry]
	Heading, Lead string
	Alerts        []alert
}

// alert is something that keeps Saturday from its work.
type alert struct{ Text, Label, URL string }

func waitingPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	waiting, err := d.Env.DB.Findings(ctx, d.repo, finding.Waiting)
	if err != nil {
		return page{}, err
	}
	l := listing{paged: paginate(d, waiting, d.entry), Heading: "Nothing needs your call"}
	switch {
	case len(waiting) > 0:
		l.Heading = briefing.Count(len(waiting), "finding needs", "findings need") + " your call"
	case len(d.repos) == 0:
		l.Lead = "Nothing has been audited yet. Run `saturday scout` in a checkout."
	default:
		l.Lead = "Findings stay here until you answer them, or until they are shown to be fixed."
	}
	l.Alerts, err = d.alerts(ctx)
	return show("Waiting", "findings.html", l), err
}

// alerts warns when Saturday is paused, stuck or did not finish, so that an empty list is not taken to mean that all is well.
func (d *dashboardVisit) alerts(ctx context.Context) ([]alert, error) {
	var alerts []alert
	for _, name := range []switches.Name{switches.All, switches.Research, switches.Email, switches.Approval} {
		if p := d.readSwitch(ctx, name); !p.On {
			alerts = append(alerts, alert{p.heading(false) + ".", "Turn it back on", d.linkTo("", string(name), signing.Pause)})
		}
	}
	stuck, err := d.stuck(ctx)
	if len(stuck) > 0 {
		alerts = append(alerts, alert{briefing.Count(len(stuck), "task has failed and is", "tasks have failed and are") + " being retried.", "See why", d.to("stuck", nil)})
	}
	troubled := slices.DeleteFunc(d.shown(), func(r *record.Repo) bool { return !scout.Troubled(r) })
	if len(troubled) > 0 {
		text := "The latest audit did not finish"
		if d.repo == "" {
			text += " in " + briefing.Count(len(troubled), "repository", "repositories")
		}
		alerts = append(alerts, alert{text + ".", "See the briefings", d.to("briefings", nil)})
	}
	return alerts, err
}

func decidedPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	return d.history(ctx, "Decided", "What you accepted or noted, and what closed by itself.", "Nothing has been accepted, noted or closed yet.",
		finding.Accepted, finding.Noted, finding.Shipped, finding.Outdated)
}

func rejectionsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	return d.history(ctx, "Rejections", "Saturday does not raise these again, even in other words. If you undo one, it goes back to Waiting.",
		"You have not said No to anything.", finding.Declined)
}

func (d *dashboardVisit) history(ctx context.Context, heading, lead, empty string, states ...finding.State) (page, error) {
	found, err := d.Env.DB.Findings(ctx, d.repo, states...)
	slices.SortStableFunc(found, func(x, y *record.Finding) int { return lastTouched(y).Compare(lastTouched(x)) })
	if len(found) == 0 {
		lead = empty
	}
	return show(heading, "findings.html", listing{paged: paginate(d, found, d.entry), Heading: heading, Lead: lead}), err
}

func lastTouched(f *record.Finding) time.Time {
	if f.Decision != nil {
		return f.Decision.At
	}
	return f.Found
}
