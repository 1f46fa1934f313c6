package briefing

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// How much a terminal shows. The Markdown has the rest.
const (
	shownCalls    = 10
	shownItems    = 10
	shownLines    = 8
	shownSnippets = 11 // of one part: all the evidence that a finding can have
)

// Terminal is the briefing for a screen of the given width, or 80 columns if that is not known.
// It ends with a line break. A quiet run is one line, without its notes.
func (b Briefing) Terminal(width int, colour bool) string {
	calls := b.Calls()
	if b.Status == Quiet && len(calls)+len(b.Shipped)+len(b.Sections)+len(b.IncompleteReasons) == 0 {
		return b.quietLine() + "\n"
	}
	s := newScreen(width, colour)
	s.flow("", "", run{b.Name, bold}, run{" · " + b.At.Format("Mon 2 Jan 2006"), faint})
	s.rule()
	s.prose("", b.Summary)
	s.list("This run is incomplete", yellow, each(b.IncompleteReasons, func(t IncompleteReason) string { return t.Text }))
	if len(calls) > 0 {
		s.heading("Needs your call", bold)
	}
	shown := b.Featured()
	shown = shown[:min(len(shown), shownCalls)]
	for i, f := range shown {
		s.finding(i+1, b.TagRepeat(ShortView(f, shownSnippets)))
	}
	for _, l := range b.Lists() {
		s.list(l.Heading, bold, each(l.Entries, func(e Entry) string { return e.String() + " " + e.URL }))
	}
	s.next(b, len(calls), len(shown))
	s.foot(b)
	return s.String()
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
	if n := len(b.InDoubt); n > 0 {
		line += "; " + Count(n, "finding needs", "findings need") + " another look"
	}
	if backlog := b.Backlog(); backlog != "" {
		return escape.Line(line + "; " + backlog + ": saturday findings")
	}
	return escape.Line(line + ".")
}

func (s *screen) finding(number int, v View) {
	s.gap()
	s.flow(fmt.Sprintf("%2d. ", number), margin, runs(v.Title, bold)...)
	facts := []run{{strings.ToUpper(string(v.Severity)), severityStyle(v.Severity)}}
	for _, tag := range v.Tags {
		facts = append(facts, run{" · " + tag, faint})
	}
	s.flow(margin, margin, append(facts, run{" · id ", faint}, run{v.ID, cyan})...)
	s.gap()
	s.prose(margin, v.Body)
	for _, p := range v.Parts {
		s.gap()
		s.prose(margin, p.Text, run{p.Name + ": ", bold})
		for _, snippet := range p.Snippets {
			s.flow(margin, margin, run{snippet.Label, faint})
			s.code(margin, snippet)
		}
	}
}

// next says what the reader can do now.
func (s *screen) next(b Briefing, calls, shown int) {
	s.gap()
	if more := calls - shown; more > 0 {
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
		lines = append(lines, Count(n, "claim was", "claims were")+" dropped; saturday show --markdown says why.")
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
