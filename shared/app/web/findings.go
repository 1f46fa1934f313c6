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

func (b *dashboardVisit) entry(f *record.Finding) entry {
	e := entry{Finding: f, Place: b.label(f.Repo)}
	switch f.State {
	case finding.Waiting:
		e.Yes, e.No, e.Other = b.linkTo(f.Repo, f.ID, signing.Yes), b.linkTo(f.Repo, f.ID, signing.No), b.linkTo(f.Repo, f.ID, signing.Other)
	case finding.Declined:
		e.Undo = b.linkTo(f.Repo, f.ID, signing.No)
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

func waitingPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	waiting, err := b.Env.DB.Findings(ctx, b.repo, finding.Waiting)
	if err != nil {
		return page{}, err
	}
	l := listing{paged: paginate(b, waiting, b.entry), Heading: "Nothing needs your call"}
	switch {
	case len(waiting) > 0:
		l.Heading = briefing.Count(len(waiting), "finding needs", "findings need") + " your call"
	case len(b.repos) == 0:
		l.Lead = "Nothing has been audited yet. Run `saturday scout` in a checkout."
	default:
		l.Lead = "Findings wait here until you answer them, or their evidence goes."
	}
	l.Alerts, err = b.alerts(ctx)
	return show("Waiting", "findings.html", l), err
}

// alerts keeps an empty list from reading as clean while Saturday is stopped, stuck or unfinished.
func (b *dashboardVisit) alerts(ctx context.Context) ([]alert, error) {
	var alerts []alert
	for _, name := range []switches.Name{switches.All, switches.Research, switches.Email, switches.Approval} {
		if p := b.readSwitch(ctx, name); !p.On {
			alerts = append(alerts, alert{p.heading(false) + ".", "Turn it back on", b.linkTo("", string(name), signing.Pause)})
		}
	}
	stuck, err := b.stuck(ctx)
	if len(stuck) > 0 {
		alerts = append(alerts, alert{briefing.Count(len(stuck), "task has failed and is", "tasks have failed and are") + " being retried.", "See why", b.to("stuck", nil)})
	}
	troubled := slices.DeleteFunc(b.shown(), func(r *record.Repo) bool { return !scout.Troubled(r) })
	if len(troubled) > 0 {
		text := "The latest audit did not finish"
		if b.repo == "" {
			text += " in " + briefing.Count(len(troubled), "repository", "repositories")
		}
		alerts = append(alerts, alert{text + ".", "See the briefings", b.to("briefings", nil)})
	}
	return alerts, err
}

func decidedPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	return b.history(ctx, "Decided", "What you accepted or noted, and what closed by itself.", "Nothing has been accepted, noted or closed yet.",
		finding.Accepted, finding.Noted, finding.Shipped, finding.Outdated)
}

func rejectionsPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	return b.history(ctx, "Rejections", "Saturday does not raise these again, even in other words. Undo one, and it waits for an answer again.",
		"You have not said No to anything.", finding.Declined)
}

func (b *dashboardVisit) history(ctx context.Context, heading, lead, empty string, states ...finding.State) (page, error) {
	found, err := b.Env.DB.Findings(ctx, b.repo, states...)
	slices.SortStableFunc(found, func(x, y *record.Finding) int { return lastTouched(y).Compare(lastTouched(x)) })
	if len(found) == 0 {
		lead = empty
	}
	return show(heading, "findings.html", listing{paged: paginate(b, found, b.entry), Heading: heading, Lead: lead}), err
}

func lastTouched(f *record.Finding) time.Time {
	if f.Decision != nil {
		return f.Decision.At
	}
	return f.Found
}
