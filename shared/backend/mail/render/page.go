package render

import (
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/signing"
)

// page is what both templates show. Its text is cut to size and its URLs are made unclickable;
// HTML escaping is left to the template.
type page struct {
	Name, Date, Heading string
	// Preview is what an inbox shows beside the subject.
	Preview          string
	Opening          []paragraph
	Buttons          []button
	Incomplete       []item
	Cards            []card
	Bundles          []bundle
	Waiting          string
	Lists            []list
	Foot             []string
	Dashboard, Pause string
}

// paragraph is prose with spans of code, or else a block of code.
type paragraph struct {
	Spans []escape.Span
	Code  []briefing.Line
}

type button struct {
	Button
	Primary bool
}

// card is a [briefing.View] that is cut to size, with its answer buttons.
type card struct {
	ID, Tags string
	Severity finding.Severity
	Title    []escape.Span
	Body     []paragraph
	Parts    []part
	Buttons  []button
	// Command answers it at a terminal. It is set if the buttons work only on the machine that sent the email.
	Command string
}

type part struct {
	Name     string
	Text     []paragraph
	Snippets []snippet
}

type snippet struct {
	Label, URL string
	Code       []briefing.Line
}

type list struct {
	Heading string
	Items   []item
}

type item struct {
	Spans []escape.Span
	Links []Button
}

func newPage(heading string, at time.Time, url Links) page {
	return page{Heading: heading, Date: at.Format("2 January 2006"), Dashboard: url("", signing.Dashboard), Pause: url("", signing.Pause)}
}

func (limit sizeLimits) card(v briefing.View, url Links) card {
	c := card{
		ID:       label(v.ID, 64),
		Tags:     label(strings.Join(v.Tags, " · "), 100),
		Severity: v.Severity,
		Title:    spans(escape.Cut(v.Title, min(limit.runes, 200))),
		Body:     limit.prose(v.Body, limit.runes),
		Buttons: []button{
			{Button{"Yes", url(v.ID, signing.Yes)}, true},
			{Button{"No", url(v.ID, signing.No)}, false},
			{Button{"Other", url(v.ID, signing.Other)}, false},
		},
	}
	c.Command = command(c.Buttons[0].URL, v.ID)
	for _, p := range v.Parts {
		shown := part{Name: p.Name, Text: limit.prose(p.Text, limit.runes)}
		for i, s := range p.Snippets {
			within := limit
			if i == 0 && p.Name == briefing.EvidencePart {
				within.lines = limit.quoteLines
			}
			shown.Snippets = append(shown.Snippets, snippet{label(s.Label, limit.runes/2), s.URL, within.code(s)})
		}
		c.Parts = append(c.Parts, shown)
	}
	return c
}

func (limit sizeLimits) lists(all []briefing.List) []list {
	rest := func(n int) list {
		return list{"On the dashboard", []item{limit.item(briefing.Count(n, "more section", "more sections"))}}
	}
	// The two extra places are for the lists of merged and closed findings.
	return some(all, limit.items+2, rest, func(l briefing.List) list {
		return list{label(l.Heading, 80), some(l.Entries, limit.items, moreItems, limit.entry)}
	})
}

// entry links each source that can be opened, under the name of its host, and names the others in the text.
func (limit sizeLimits) entry(e briefing.Entry) item {
	var links []Button
	if e.URL != "" {
		links = append(links, Button{"See the change", e.URL})
	}
	e.Cites = slices.DeleteFunc(slices.Clone(e.Cites), func(s briefing.Snippet) bool {
		if link := (Button{label(hostOf(s.URL), 60), s.URL}); s.URL != "" && !slices.Contains(links, link) {
			links = append(links, link)
		}
		return s.URL != ""
	})
	return item{limit.item(e.String()).Spans, links}
}

func (limit sizeLimits) item(text string) item {
	return item{Spans: spans(escape.Cut(escape.Line(text), limit.runes))}
}

func (limit sizeLimits) foot(b briefing.Briefing) []string {
	lines := some(b.Passes, limit.items, briefing.AndMore, func(p briefing.Pass) string { return label(p.String(), 120) })
	lines = append(lines, some(b.Notes, limit.items, briefing.AndMore, func(note string) string { return label(note, limit.runes) })...)
	if provenance := b.Provenance(); provenance != "" {
		lines = append(lines, label(provenance, 200))
	}
	return append(lines, b.Cost())
}

// prose splits text into paragraphs, at blank lines and around blocks of code.
func (limit sizeLimits) prose(text string, runes int) []paragraph {
	var out []paragraph
	open := false
	for _, span := range spans(escape.Cut(strings.TrimSpace(text), runes)) {
		if span.Block {
			out, open = append(out, paragraph{Code: limit.code(briefing.Snippet{Code: span.Text})}), false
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

func (limit sizeLimits) code(s briefing.Snippet) []briefing.Line {
	return some(s.Lines(), limit.lines, func(int) briefing.Line { return briefing.Line{Text: "…"} }, func(line briefing.Line) briefing.Line {
		line.Text = escape.Mail(escape.Cut(line.Text, limit.runes/3))
		return line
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

func moreItems(n int) item { return item{Spans: spans(briefing.AndMore(n))} }
