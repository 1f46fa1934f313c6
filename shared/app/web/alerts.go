package web

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	alertsInView = 5
	alertLength  = 300
	// A run that no worker holds has stopped once it has been idle this long. On AWS it may be waiting for its turn.
	idleOnLaptop = 30 * time.Minute
	idleOnStack  = 24 * time.Hour
	// lateAfter is how long past its time a scheduled run counts as missed.
	lateAfter = 24 * time.Hour
)

// tone is how good a piece of news is. It is also a class in the style sheet.
type tone string

const (
	bad     tone = "red"
	pending tone = "amber"
	good    tone = "green"
)

// alert is something other than a finding that needs the owner.
type alert struct {
	Tone                 tone
	Heading, Text, Place string
	Link                 anchor
}

// addAlerts lists what is broken, then what waits, so that an empty list of findings is not taken to mean that all is well.
func (d *dashboardVisit) addAlerts(ctx context.Context, in *inbox) error {
	alerts, err := readAll(d.shown(), func(r *record.Repo) (alert, error) { return d.runAlert(ctx, r) })
	if err != nil {
		return err
	}
	alerts = slices.DeleteFunc(alerts, func(a alert) bool { return a.Heading == "" })
	builds, err := d.Env.DB.Builds(ctx, d.repo)
	if err != nil {
		return err
	}
	stuck, err := d.stuck(ctx)
	if err != nil {
		return err
	}
	if len(stuck) > 0 {
		alerts = append(alerts, alert{
			Tone: bad, Heading: briefing.Count(len(stuck), "task has failed and is", "tasks have failed and are") + " being retried",
			Text: task(stuck[0].Kind) + ".", Link: anchor{Label: "See why", URL: d.to("stuck", nil)},
		})
	}
	proposals, err := d.Env.DB.Proposals(ctx, d.repo)
	alerts = slices.Concat(d.switchAlerts(ctx, builds), alerts, d.buildAlerts(builds), d.proposalAlerts(proposals))
	inView := min(len(alerts), alertsInView)
	in.Alerts, in.MoreAlerts = alerts[:inView], alerts[inView:]
	if n := countBuilds(builds, record.BuildState.Underway); n > 0 {
		in.Building = anchor{Label: briefing.Count(n, "build is", "builds are") + " queued or under way", URL: d.to("builds", nil)}
	}
	return err
}

func countBuilds(builds []*record.Build, counts func(record.BuildState) bool) int {
	return len(slices.DeleteFunc(slices.Clone(builds), func(b *record.Build) bool { return !counts(b.State) }))
}

// switchAlerts leaves out the build switch unless it holds something up, since some owners keep it off.
func (d *dashboardVisit) switchAlerts(ctx context.Context, builds []*record.Build) (alerts []alert) {
	names := []switches.Name{switches.All, switches.Research, switches.Email, switches.Approval}
	queued := countBuilds(builds, func(s record.BuildState) bool { return s == record.BuildQueued })
	if queued > 0 {
		names = append(names, switches.Build)
	}
	for _, name := range names {
		s := d.readSwitch(ctx, name)
		if s.On {
			continue
		}
		a := alert{Tone: pending, Heading: s.heading(false), Text: "Saturday may not " + s.Allows + ".", Link: anchor{Label: "Turn it back on", URL: d.linkTo("", string(name), signing.Pause)}}
		switch name {
		case switches.All:
			a.Text = "It audits, sends, builds and merges nothing."
		case switches.Build:
			a.Text = briefing.Count(queued, "build waits", "builds wait") + " for it."
		}
		alerts = append(alerts, a)
	}
	return alerts
}

// runAlert tells of a run that stopped, was missed or failed. Its heading is empty if there is none.
func (d *dashboardVisit) runAlert(ctx context.Context, repo *record.Repo) (alert, error) {
	a := alert{Tone: bad, Place: d.label(repo.ID), Link: anchor{Label: "See the runs", URL: d.to("briefings", url.Values{"repo": {record.Tag(repo.ID)}})}}
	if repo.Active != "" {
		run, err := record.Find[record.Run](ctx, d.Env.DB, repo.Active)
		if err != nil {
			return a, err
		}
		if run != nil && stopped(run, repo, d.now) {
			a.Heading, a.Text, a.Link = "An audit stopped part way", stoppedText(run, repo), d.toRun(run)
			return a, nil
		}
	}
	if late := repo.Late(d.now); late > lateAfter && repo.Active == "" {
		a.Heading, a.Text = "An audit was missed", "One was due on "+day(d.now.Add(-late))+", and none has run. `saturday doctor` checks the schedule."
		return a, nil
	}
	if !scout.Troubled(repo) {
		return a, nil
	}
	a.Heading = "The latest audit did not finish"
	runs, err := d.Env.DB.Runs(ctx, repo.ID)
	if at := slices.IndexFunc(runs, func(r *record.Run) bool { return r.Briefing != "" }); at >= 0 {
		a.Text, a.Link = d.failureOf(ctx, runs[at]), d.toRun(runs[at])
	}
	return a, err
}

func (d *dashboardVisit) toRun(run *record.Run) anchor {
	return anchor{Label: "See what happened", URL: d.to("briefing", url.Values{"run": {run.ID}})}
}

func (d *dashboardVisit) failureOf(ctx context.Context, run *record.Run) string {
	told, err := d.Env.Briefing(ctx, run.ID)
	d.log(ctx, err) // the alert stands without its reason
	for _, reason := range told.IncompleteReasons {
		if !reason.Progress {
			return escape.Cut(reason.Text, alertLength)
		}
	}
	return ""
}

// stopped reports whether a run has not ended, though nothing is working on it.
func stopped(run *record.Run, repo *record.Repo, now time.Time) bool {
	switch {
	case run.Step == record.Ended || run.Status == briefing.Paused || run.Lease.Blocks("", now):
		return false
	case repo.Dir != "":
		return now.Sub(run.Touched) >= idleOnLaptop
	}
	return run.Lease.Holder != "" || now.Sub(run.Touched) >= idleOnStack
}

func stoppedText(run *record.Run, repo *record.Repo) string {
	text := "It has made no progress since " + moment(run.Touched) + "."
	if run.Error != "" {
		text += " Its last error: " + strings.TrimSuffix(escape.Cut(run.Error, alertLength), ".") + "."
	}
	if repo.Dir != "" {
		return text + " Run `saturday scout` in the checkout to go on."
	}
	return text + " `saturday doctor` checks the stack."
}

// buildAlerts lists the builds that wait at a cap, then those that are the owner's to merge.
func (d *dashboardVisit) buildAlerts(builds []*record.Build) []alert {
	var capped, built []alert
	for _, b := range builds {
		if b.State != record.BuildCapped && !b.State.HandedOver() {
			continue
		}
		news := fix.NewsOf(b)
		a := alert{toneOf(b, news), news.Headline, briefing.Headline(b.Finding), d.label(b.Repo), anchor{Label: "See the change", URL: d.toBuild(b.ID)}}
		if b.State == record.BuildCapped {
			a.Link = anchor{Label: "Extend it or leave it", URL: d.linkTo(b.Repo, b.ID, signing.Extend)}
			capped = append(capped, a)
		} else {
			built = append(built, a)
		}
	}
	return append(capped, built...)
}

func (d *dashboardVisit) proposalAlerts(proposals []*record.Proposal) (alerts []alert) {
	for _, p := range proposals {
		if p.State == record.ProposalOffered || p.State == record.ProposalOpen {
			link := anchor{Label: "See the proposal", URL: d.linkTo(p.Repo, p.ID, signing.Evolve)}
			alerts = append(alerts, alert{pending, learn.Heading(p.State), escape.Line(p.Title), d.label(p.Repo), link})
		}
	}
	return alerts
}
