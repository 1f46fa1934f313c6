package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/signing"
)

// page is what both templates show. Its text is cut to size and defused; escaping is left to the template.
type page struct {
	Name, Date, Heading string
	// Preview is what an inbox shows beside the subject.
	Preview          string
	Opening          []paragraph
	Buttons          []button
	Troubles         []item
	Cards            []card
	Waiting          string
	Lists            []list
	Foot             []string
	Dashboard, Pause string
}

// paragraph is prose with spans of code, or else a block of code.
type paragraph struct {
	Spans []escape.Span
	Code  []codeLine
}

type codeLine struct {
	Text           string
	Added, Removed bool
}

type button struct {
	Button
	Primary bool
}

// card is one finding with its answers.
type card struct {
	ID, Tags        string
	Severity        finding.Severity
	Title           []escape.Span
	Body, Fix       []paragraph
	Evidence, Edits []exhibit
	Buttons         []button
}

// exhibit is a place, and perhaps some lines from it.
type exhibit struct {
	Where string
	Code  []codeLine
}

type list struct {
	Heading string
	Items   []item
}

type item struct {
	Spans []escape.Span
	URL   string
}

func newPage(heading string, at time.Time, url Links) page {
	return page{Heading: heading, Date: at.Format("2 January 2006"), Dashboard: url("", signing.Dashboard), Pause: url("", signing.Pause)}
}

func (r room) card(f finding.Finding, repeat bool, url Links) card {
	c := card{
		ID:    label(f.ID, 64),
		Tags:  label(f.Topic, 40),
		Title: spans(escape.Cut(briefing.Headline(f), min(r.runes, 200))),
		Body:  r.prose(f.Body, r.runes),
		Fix:   r.prose(f.Fix, r.runes),
		Buttons: []button{
			{Button{"Yes", url(f.ID, signing.Yes)}, true},
			{Button{"No", url(f.ID, signing.No)}, false},
			{Button{"Other", url(f.ID, signing.Other)}, false},
		},
	}
	if f.Severity.Rank() > 0 {
		c.Severity = f.Severity
	}
	if repeat {
		c.Tags = strings.TrimPrefix(c.Tags+" · still waiting", " · ")
	}
	c.Evidence = some(f.Evidence, r.exhibits, more, func(e finding.Evidence) exhibit {
		return exhibit{label(e.Where(), r.runes/2), r.code(briefing.Quote(e))}
	})
	c.Edits = some(f.Edits, r.exhibits, more, r.edit)
	return c
}

func (r room) edit(e finding.Edit) exhibit {
	lines := r.code(briefing.Diff(e))
	for i, line := range lines {
		lines[i].Added, lines[i].Removed = strings.HasPrefix(line.Text, "+"), strings.HasPrefix(line.Text, "-")
	}
	return exhibit{label(finding.Evidence{Path: e.Path, Line: e.Line}.Where(), r.runes/2), lines}
}

func (r room) troubles(troubles []briefing.IncompleteReason) []item {
	return some(troubles, r.items, moreItems, func(t briefing.IncompleteReason) item { return r.item(t.Text) })
}

func (r room) lists(b briefing.Briefing) []list {
	var lists []list
	add := func(heading string, items []item) {
		if len(items) > 0 {
			lists = append(lists, list{label(heading, 80), items})
		}
	}
	add("Fixed and merged", some(b.Shipped, r.items, moreItems, r.shipment))
	add("Closed, because the fix is merged or the evidence has gone", some(b.Closed, r.items, moreItems, r.item))
	for _, s := range b.Sections[:min(len(b.Sections), r.items)] {
		add(s.Heading, some(s.Items, r.items, moreItems, func(i briefing.Item) item { return r.item(i.String()) }))
	}
	if left := len(b.Sections) - r.items; left > 0 {
		add("On the dashboard", []item{r.item(briefing.Count(left, "more section", "more sections"))})
	}
	return lists
}

func (r room) shipment(s briefing.Shipment) item {
	it := r.item(s.Title)
	if strings.HasPrefix(s.URL, "https://") && len(s.URL) < 500 && escape.Line(s.URL) == s.URL {
		it.URL = s.URL
	}
	return it
}

func (r room) item(text string) item {
	return item{Spans: spans(escape.Cut(escape.Line(text), r.runes))}
}

func (r room) foot(b briefing.Briefing) []string {
	lines := some(b.Passes, r.items, andMore, func(p briefing.Pass) string { return label(p.String(), 120) })
	lines = append(lines, some(b.Notes, r.items, andMore, func(note string) string { return label(note, r.runes) })...)
	if provenance := b.Provenance(); provenance != "" {
		lines = append(lines, label(provenance, 200))
	}
	return append(lines, b.Cost())
}

// prose splits text into paragraphs, at blank lines and around blocks of code.
func (r room) prose(text string, runes int) []paragraph {
	var out []paragraph
	open := false
	for _, span := range spans(escape.Cut(strings.TrimSpace(text), runes)) {
		if span.Block {
			out, open = append(out, paragraph{Code: r.code(strings.Split(span.Text, "\n"))}), false
			continue
		}
		for i, piece := range strings.Split(span.Text, "\n\n") {
			if open = open && i == 0; !open {
				piece = strings.TrimLeft(piece, " \t\n")
			}
			if piece == "" {
				continue
			}
			if !open {
				out, open = append(out, paragraph{}), true
			}
			last := &out[len(out)-1]
			last.Spans = append(last.Spans, escape.Span{Text: piece, Code: span.Code})
		}
	}
	return out
}

func (r room) code(lines []string) []codeLine {
	return some(lines, r.lines, func(int) codeLine { return codeLine{Text: "…"} }, func(line string) codeLine {
		return codeLine{Text: escape.Mail(escape.Cut(strings.ReplaceAll(line, "\t", "    "), r.runes/3))}
	})
}

func spans(text string) []escape.Span { return escape.Spans(escape.Mail(text)) }

// some converts the first items, and ends with a count of any that are left out.
func some[From, To any](items []From, limit int, rest func(int) To, convert func(From) To) []To {
	var out []To
	for _, it := range items[:min(len(items), limit)] {
		out = append(out, convert(it))
	}
	if len(items) > limit {
		out = append(out, rest(len(items)-limit))
	}
	return out
}

func andMore(n int) string { return fmt.Sprintf("and %d more", n) }
func more(n int) exhibit   { return exhibit{Where: andMore(n)} }
func moreItems(n int) item { return item{Spans: spans(andMore(n))} }
