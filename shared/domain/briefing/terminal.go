package briefing

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// How much a terminal shows. The Markdown has the rest.
const (
	shownCalls = 10
	shownItems = 10
	shownLines = 8
)

// Terminal is the briefing for a screen of the given width, or 80 columns if that is not known.
// It ends with a line break. A quiet run is one line, without its notes.
func (b Briefing) Terminal(width int, colour bool) string {
	calls := b.Calls()
	if b.Status == Quiet && len(calls)+len(b.Shipped)+len(b.Sections)+len(b.Troubles) == 0 {
		return b.quietLine() + "\n"
	}
	s := newScreen(width, colour)
	s.flow("", "", run{b.Name, bold}, run{" · " + b.At.Format("Mon 2 Jan 2006"), faint})
	s.rule()
	s.prose("", b.Summary, plain)
	s.list("This run is incomplete", yellow, each(b.Troubles, func(t IncompleteReason) string { return t.Text }))
	s.calls(b, calls)
	s.list("Fixed and merged", green, each(b.Shipped, func(m Shipment) string { return m.Title + " " + m.URL }))
	s.list("Closed, because the fix is merged or the evidence has gone", bold, b.Closed)
	for _, section := range b.Sections {
		s.list(section.Heading, bold, each(section.Items, Item.String))
	}
	s.next(b, len(calls))
	s.foot(b)
	return s.String()
}

// String is the item's text, with the places that it cites.
func (i Item) String() string {
	if len(i.Cites) == 0 {
		return i.Text
	}
	return i.Text + " (" + strings.Join(each(i.Cites, finding.Evidence.Where), "; ") + ")"
}

func (b Briefing) quietLine() string {
	line := "Nothing new in " + b.Name
	if b.Commit != "" {
		line += " at " + b.ShortCommit()
	}
	if b.Spent > 0 {
		line += fmt.Sprintf(" (%s)", b.Spent)
	}
	if n := len(b.Closed); n > 0 {
		line += "; " + Count(n, "finding closed", "findings closed")
	}
	if backlog := b.Backlog(); backlog != "" {
		return escape.Line(line + "; " + backlog + ": saturday findings")
	}
	return escape.Line(line + ".")
}

func (s *screen) calls(b Briefing, calls []finding.Finding) {
	if len(calls) > 0 {
		s.heading("Needs your call", bold)
	}
	for i, f := range calls[:min(len(calls), shownCalls)] {
		s.gap()
		s.flow(fmt.Sprintf("%2d. ", i+1), margin, runs(Headline(f), bold)...)
		facts := []run{{strings.ToUpper(string(f.Severity)), severityStyle(f.Severity)}}
		for _, tag := range b.tags(f) {
			facts = append(facts, run{" · " + tag, faint})
		}
		s.flow(margin, margin, append(facts, run{" · id ", faint}, run{f.ID, cyan})...)
		s.gap()
		s.prose(margin, f.Body, plain)
		s.evidence(f)
		s.fix(f)
	}
}

func (s *screen) evidence(f finding.Finding) {
	s.gap()
	for _, e := range f.Evidence {
		s.flow(margin, margin, run{e.Where(), faint})
		s.code(margin, Quote(e), plain)
	}
}

func (s *screen) fix(f finding.Finding) {
	s.gap()
	if f.Fix != "" {
		s.prose(margin, f.Fix, plain, run{"Fix: ", bold})
	}
	for _, e := range f.Edits[:min(len(f.Edits), shownLines)] {
		s.flow(margin, margin, run{place(e), faint})
		s.code(margin, Diff(finding.Edit{Old: e.Old}), red)
		s.code(margin, Diff(finding.Edit{New: e.New}), green)
	}
	if more := len(f.Edits) - shownLines; more > 0 {
		s.flow(margin, margin, run{"and " + Count(more, "more edit", "more edits"), faint})
	}
}

// next says what the reader can do now.
func (s *screen) next(b Briefing, calls int) {
	s.gap()
	if more := calls - shownCalls; more > 0 {
		s.command(Count(more, "more finding needs", "more findings need")+" your call:", "saturday findings")
	}
	if backlog := b.Backlog(); backlog != "" {
		s.command(backlog+":", "saturday findings")
	}
	if calls > 0 {
		s.command("To answer:", "saturday decide ID yes|no|other")
	}
}

func (s *screen) foot(b Briefing) {
	s.gap()
	s.rule()
	lines := append(each(b.Passes, Pass.String), b.Notes...)
	if n := len(b.dropped()); n > 0 {
		lines = append(lines, Count(n, "claim was", "claims were")+" dropped; the stored briefing says why.")
	}
	for _, line := range append(lines, b.Provenance(), b.Cost()) {
		s.flow("", "  ", run{line, faint})
	}
}

func severityStyle(s finding.Severity) style {
	switch s {
	case finding.Urgent:
		return bold + ";" + red
	case finding.High:
		return red
	case finding.Medium:
		return yellow
	default:
		return plain
	}
}
