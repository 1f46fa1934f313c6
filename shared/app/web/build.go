package web

import (
	"context"
	"net/url"
	"strings"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/signing"
)

// buildCard is what is shown of a build.
type buildCard struct {
	*record.Build
	News         fix.News
	Tone         tone
	Status, Cost string
	Place, URL   string
	// Results are the tests before and after, and Verdict sums up the audits.
	Results, Files []string
	Verdict        string
	Steps          []buildStep
	// Held leads to the switch that keeps a queued build waiting, if one does.
	Held string
}

// buildStep is a phase, and what it cost.
type buildStep struct {
	record.Phase
	Cost money.Amount
}

// cardOf takes the switch that stops builds, if one is off.
func (v *visit) cardOf(b *record.Build, off *switchState) buildCard {
	c := buildCard{Build: b, News: fix.NewsOf(b), Status: fix.Detail(b), Cost: fix.Cost(b), Results: fix.TestResults(b), Files: fix.ChangedFiles(b)}
	if c.Tone = toneOf(b, c.News); off != nil && b.State == record.BuildQueued {
		c.News.Headline, c.News.Next = "Queued, but it cannot start", off.heading(false)+". The build starts once you turn it back on."
		c.Tone, c.Held = pending, v.linkTo("", string(off.Name), signing.Pause)
	}
	if results := fix.AuditResults(b); len(results) > 0 {
		c.Verdict = results[0]
	}
	for i, phase := range b.Phases {
		after := b.KnownCost()
		if i+1 < len(b.Phases) {
			after = b.Phases[i+1].Spent
		}
		c.Steps = append(c.Steps, buildStep{phase, max(after-phase.Spent, 0)})
	}
	return c
}

func toneOf(b *record.Build, news fix.News) tone {
	switch {
	case b.State == record.BuildCapped:
		return pending
	case news.Bad:
		return bad
	case b.State.HandedOver() || b.State == record.BuildMerged || b.State == record.BuildFixed:
		return good
	}
	return ""
}

// buildsOff returns the switch that stops builds, or nil if they may run.
func (v *visit) buildsOff(ctx context.Context) *switchState {
	for _, name := range []switches.Name{switches.All, switches.Build} {
		if s := v.readSwitch(ctx, name); !s.On {
			return &s
		}
	}
	return nil
}

func (d *dashboardVisit) toBuild(id string) string { return d.to("build", url.Values{"id": {id}}) }

func buildsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	builds, err := d.Env.DB.Builds(ctx, d.repo)
	off := d.buildsOff(ctx)
	return show("Builds", "builds.html", paginate(d, builds, func(b *record.Build) buildCard {
		c := d.cardOf(b, off)
		c.Place, c.URL = d.label(b.Repo), d.toBuild(b.ID)
		return c
	})), err
}

// buildPage is one build with its diff, and the links that take it further.
type buildPage struct {
	buildCard
	Diff []fileDiff
	// Extend is set while it waits at a cap, and Buttons while its finding waits for an answer again.
	Extend  string
	Buttons *buttons
}

type fileDiff struct {
	Path           string
	Added, Removed int
	Lines          []briefing.Line
}

func buildPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	b, err := record.Get[record.Build](ctx, d.Env.DB, d.query("id"))
	if err != nil {
		return page{}, err
	}
	if !d.mayOpen(b.Repo) {
		return notFound(), nil
	}
	p := buildPage{buildCard: d.cardOf(b, d.buildsOff(ctx)), Diff: d.diffOf(ctx, b)}
	if p.Place = d.label(b.Repo); b.State == record.BuildCapped {
		p.Extend = d.linkTo(b.Repo, b.ID, signing.Extend)
	}
	f, err := record.Find[record.Finding](ctx, d.Env.DB, b.Finding.ID)
	if f != nil && f.State == finding.Waiting {
		p.Buttons = d.buttonsFor(f, d.self(""))
	}
	return show(p.News.Headline, "build.html", p), err
}

// diffOf is empty for a build that has no stored diff. Its page then lists the files.
func (d *dashboardVisit) diffOf(ctx context.Context, b *record.Build) (files []fileDiff) {
	if b.Change.Diff == "" {
		return nil
	}
	stored, err := record.Load[[]finding.FileDiff](ctx, d.Env.Blobs, b.Change.Diff)
	if err != nil {
		d.log(ctx, err)
		return nil
	}
	for _, file := range *stored {
		shown := fileDiff{Path: file.Path}
		for line := range strings.Lines(escape.Text(file.Hunks)) {
			l := briefing.Line{Text: strings.TrimSuffix(line, "\n"), Added: line[0] == '+', Removed: line[0] == '-'}
			if shown.Lines = append(shown.Lines, l); l.Added {
				shown.Added++
			} else if l.Removed {
				shown.Removed++
			}
		}
		files = append(files, shown)
	}
	return files
}
