package briefing

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Calls lists what needs the owner's answer, gravest first: this run's kept findings that
// were not shipped, and those from earlier runs that it shows.
func (b Briefing) Calls() []finding.Finding {
	var calls []finding.Finding
	for _, j := range b.Findings {
		if j.Verdict == finding.Kept && !slices.ContainsFunc(b.Shipped, func(s Shipment) bool { return s.Finding == j.ID }) {
			calls = append(calls, j.Finding)
		}
	}
	for _, f := range slices.Concat(b.Urgent, b.Unmailed, b.MovedUp) {
		if !b.kept(f.ID) {
			calls = append(calls, f)
		}
	}
	slices.SortStableFunc(calls, finding.GravestFirst)
	return calls
}

// TagRepeat adds a tag to the view of a finding that is left from an earlier run.
func (b Briefing) TagRepeat(v View) View {
	if !b.kept(v.ID) {
		v.Tags = append(v.Tags, "still waiting from an earlier run")
	}
	return v
}

func (b Briefing) kept(id string) bool {
	return slices.ContainsFunc(b.Findings, func(j finding.Judged) bool { return j.ID == id && j.Verdict == finding.Kept })
}

// Backlog says how many earlier findings are waiting, apart from those in [Briefing.Calls]. It is empty if none is.
func (b Briefing) Backlog() string {
	n, noun := b.Waiting-len(b.Urgent)-len(b.Unmailed)-len(b.MovedUp), "earlier finding"
	if n < b.Waiting {
		noun = "other " + noun
	}
	if n <= 0 {
		return ""
	}
	return Count(n, noun+" is", noun+"s are") + " still waiting"
}

// Capped reports whether the run is incomplete only because it reached a cap after making progress.
func (b Briefing) Capped() bool {
	return len(b.IncompleteReasons) > 0 && !slices.ContainsFunc(b.IncompleteReasons, func(t IncompleteReason) bool { return !t.Progress })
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
func (b Briefing) ShortCommit() string { return fmt.Sprintf("%.7s", b.Commit) }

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

// AndMore stands for the items that a list leaves out.
func AndMore(n int) string { return fmt.Sprintf("and %d more", n) }

func (b Briefing) dropped() []finding.Judged {
	return slices.DeleteFunc(slices.Clone(b.Findings), func(j finding.Judged) bool { return j.Verdict == finding.Kept })
}

// List is a heading over short entries. Lists follow the findings in every medium.
type List struct {
	Heading string
	Entries []Entry
}

// Entry is one item of a list.
type Entry struct {
	Text  string
	Cites []Snippet
	// URL leads to a merged change. It is empty unless it is safe to link to.
	URL string
}

// String is the entry's text, with the places that it cites.
func (e Entry) String() string {
	if len(e.Cites) == 0 {
		return e.Text
	}
	return e.Text + " (" + strings.Join(each(e.Cites, func(s Snippet) string { return s.Label }), "; ") + ")"
}

// Lists returns what was merged, what was closed and the further sections, leaving out any that are empty.
func (b Briefing) Lists() []List {
	lists := []List{
		{"Fixed and merged", each(b.Shipped, Shipment.entry)},
		{"Closed as fixed; you can reopen any of them", b.closedEntries()},
		{"Still open, and in need of another look", each(b.InDoubt, Update.entry)},
	}
	for _, s := range b.Sections {
		lists = append(lists, List{s.Heading, each(s.Items, func(i Item) Entry { return Entry{Text: i.Text, Cites: each(i.Cites, quoteSnippet)} })})
	}
	return slices.DeleteFunc(lists, func(l List) bool { return len(l.Entries) == 0 })
}

func (b Briefing) closedEntries() []Entry {
	if len(b.Closings) > 0 {
		return each(b.Closings, Update.entry)
	}
	return each(b.Closed, func(title string) Entry { return Entry{Text: title} })
}

func (u Update) entry() Entry { return Entry{Text: u.Title + " (" + u.Finding + "). " + u.Text} }

func (s Shipment) entry() Entry { return Entry{Text: s.Title, URL: linkable(s.URL)} }

// linkable returns an address if it is safe to link to in every medium, and otherwise "".
func linkable(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil || len(address) >= 500 || strings.ContainsAny(address, "<> \\…") || escape.Line(address) != address {
		return ""
	}
	return address
}

// Provenance names the run, the commit that it read, and the model and prompts that it used.
func (b Briefing) Provenance() string {
	var parts []string
	for _, p := range [][2]string{{"run", b.Run}, {"commit", b.ShortCommit()}, {"model", b.Model}, {"harness", b.Harness}} {
		if p[1] != "" {
			parts = append(parts, p[0]+" "+p[1])
		}
	}
	return strings.Join(parts, " · ")
}

func each[From, To any](items []From, convert func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// News is the first item of the sections, or "" if there is none.
func (b Briefing) News() string {
	for _, s := range b.Sections {
		if len(s.Items) > 0 {
			return escape.Line(s.Items[0].Text)
		}
	}
	return ""
}
