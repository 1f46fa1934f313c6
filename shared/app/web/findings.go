package web

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

// buttons are the addresses of a finding's three answers.
type buttons struct{ Yes, No, Other string }

// buttonsFor makes links that lead back to the dashboard page at from.
func (v *visit) buttonsFor(f *record.Finding, from string) *buttons {
	link := func(action signing.Action) string { return v.linkFrom(from, f.Repo, f.ID, action) }
	return &buttons{link(signing.Yes), link(signing.No), link(signing.Other)}
}

// entry is a finding on the dashboard, with the links that its state allows.
type entry struct {
	*record.Finding
	Place   string
	Buttons *buttons
	// Undo is where its Undo form is posted, and Built leads to its latest build.
	Undo, Built string
}

func (d *dashboardVisit) entry(f *record.Finding) entry { return d.entryFrom(f, d.self("")) }

func (d *dashboardVisit) entryFrom(f *record.Finding, from string) entry {
	e := entry{Finding: f, Place: d.label(f.Repo)}
	switch {
	case f.Answerable():
		e.Buttons = d.buttonsFor(f, from)
	case f.State == finding.Declined || f.Closed():
		e.Undo = d.linkFrom(from, f.Repo, f.ID, signing.No)
	}
	if f.Build != "" {
		e.Built = d.toBuild(f.Build)
	}
	return e
}

// listing is a page of findings.
type listing struct {
	paged[entry]
	Heading, Lead string
}

func decidedPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	return d.history(ctx, "Decided", "What you accepted or noted, and what closed by itself.", "Nothing has been accepted, noted or closed yet.",
		finding.Accepted, finding.Noted, finding.Shipped, finding.Outdated)
}

func rejectionsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	return d.history(ctx, "Rejections", "Saturday does not raise these again, even in other words. If you undo one, it goes back to the inbox.",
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
