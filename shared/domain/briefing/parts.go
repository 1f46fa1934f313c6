package briefing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Calls lists what needs the owner's answer, gravest first: this run's kept findings that
// were not shipped, and the urgent ones from earlier runs.
func (b Briefing) Calls() []finding.Finding {
	var calls []finding.Finding
	for _, j := range b.Findings {
		if j.Verdict == finding.Kept && !slices.ContainsFunc(b.Shipped, func(s Shipment) bool { return s.Finding == j.ID }) {
			calls = append(calls, j.Finding)
		}
	}
	for _, f := range b.Urgent {
		if b.Repeats(f) {
			calls = append(calls, f)
		}
	}
	slices.SortStableFunc(calls, finding.GravestFirst)
	return calls
}

// Repeats reports whether a call is left from an earlier run.
func (b Briefing) Repeats(f finding.Finding) bool {
	return slices.ContainsFunc(b.Urgent, func(u finding.Finding) bool { return u.ID == f.ID }) &&
		!slices.ContainsFunc(b.Findings, func(j finding.Judged) bool { return j.ID == f.ID && j.Verdict == finding.Kept })
}

// Backlog says how many earlier findings wait besides those among the calls. It is empty if none does.
func (b Briefing) Backlog() string {
	n, noun := b.Waiting-len(b.Urgent), "earlier finding"
	if len(b.Urgent) > 0 {
		noun = "other " + noun
	}
	if n <= 0 {
		return ""
	}
	return Count(n, noun+" is", noun+"s are") + " still waiting"
}

// Capped reports whether the run's only trouble is a cap, reached while coverage advanced.
func (b Briefing) Capped() bool {
	return len(b.Troubles) > 0 && !slices.ContainsFunc(b.Troubles, func(t IncompleteReason) bool { return !t.Progress })
}

// Cost says what the run spent.
func (b Briefing) Cost() string {
	switch {
	case b.Spent == 0:
		return "This run cost nothing."
	case b.Cap == 0:
		return fmt.Sprintf("This run cost %s.", b.Spent)
	default:
		return fmt.Sprintf("This run cost %s of its %s cap.", b.Spent, b.Cap)
	}
}

// ShortCommit is the commit as people quote it.
func (b Briefing) ShortCommit() string { return short(b.Commit) }

// String says how far the pass got, as in "security: read 12 of 40 files in 9 turns, unfinished".
func (p Pass) String() string {
	text := p.Topic + ": read " + Count(p.Read, "file", "files")
	if p.Files > p.Read {
		text = fmt.Sprintf("%s: read %d of %s", p.Topic, p.Read, Count(p.Files, "file", "files"))
	}
	if p.Turns > 0 {
		text += " in " + Count(p.Turns, "turn", "turns")
	}
	if !p.Whole {
		text += ", unfinished"
	}
	return text
}

// Count writes a number with the words that agree with it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// Headline is a finding's title on one line or, if it has none, the start of its body.
func Headline(f finding.Finding) string {
	if title := escape.Line(f.Title); title != "" {
		return title
	}
	return escape.Cut(escape.Line(f.Body), 80)
}

// Diff writes an edit as lines that begin with - or +.
func Diff(e finding.Edit) []string {
	var lines []string
	for _, side := range []struct{ mark, text string }{{"- ", e.Old}, {"+ ", e.New}} {
		for line := range strings.Lines(escape.Text(side.text)) {
			lines = append(lines, side.mark+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// Quote returns the lines that evidence quotes, without the indent that they share.
func Quote(e finding.Evidence) []string {
	text := strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(escape.Text(e.Quote), "\t", "    "), "\n"), " \n")
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	indent := len(text)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " "); rest != "" {
			indent = min(indent, len(line)-len(rest))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	return lines
}

func (b Briefing) dropped() []finding.Judged {
	return slices.DeleteFunc(slices.Clone(b.Findings), func(j finding.Judged) bool { return j.Verdict == finding.Kept })
}

// Provenance says what was read, and by whom.
func (b Briefing) Provenance() string {
	var parts []string
	for _, p := range [][2]string{{"run", b.Run}, {"commit", short(b.Commit)}, {"model", b.Model}, {"harness", b.Harness}} {
		if p[1] != "" {
			parts = append(parts, p[0]+" "+p[1])
		}
	}
	return strings.Join(parts, " · ")
}

// tags are the words that go with a call's severity.
func (b Briefing) tags(f finding.Finding) []string {
	var tags []string
	if f.Topic != "" {
		tags = append(tags, f.Topic)
	}
	if b.Repeats(f) {
		tags = append(tags, "still waiting from an earlier run")
	}
	return tags
}

func short(hash string) string {
	runes := []rune(hash)
	return string(runes[:min(len(runes), 7)])
}

func place(e finding.Edit) string { return finding.Evidence{Path: e.Path, Line: e.Line}.Where() }
