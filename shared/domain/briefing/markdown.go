package briefing

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Markdown is the whole record of the run, a quiet one too. It alone shows the dropped claims.
func (b Briefing) Markdown() string {
	var d document
	d.add("# %s, %s", phrase(b.Name), b.At.Format("2 January 2006"))
	d.add("%s", escape.Markdown(b.Summary))
	if backlog := b.Backlog(); backlog != "" {
		d.add("%s.", backlog)
	}
	d.list("This run is incomplete", each(b.Troubles, func(t IncompleteReason) string { return phrase(t.Text) }))
	for i, f := range b.Calls() {
		if i == 0 {
			d.add("## Needs your call")
		}
		d.call(i+1, f, b.tags(f))
	}
	d.list("Fixed and merged", each(b.Shipped, shipmentItem))
	d.list("Closed, because the fix is merged or the evidence has gone", each(b.Closed, phrase))
	for _, s := range b.Sections {
		d.list(phrase(s.Heading), each(s.Items, sectionItem))
	}

	foot := []string{"status: " + phrase(string(b.Status))}
	foot = append(foot, each(b.Passes, func(p Pass) string { return phrase(p.String()) })...)
	foot = append(foot, each(b.Notes, phrase)...)
	d.list("About this run", append(foot, phrase(b.Provenance()), b.Cost()))

	for i, j := range b.dropped() {
		if i == 0 {
			d.add("## Appendix: dropped claims")
			d.add("These were considered and set aside. They need no answer.")
		}
		d.dropped(j)
	}
	return strings.Join(d, "\n\n") + "\n"
}

// document is Markdown, a block at a time.
type document []string

func (d *document) add(format string, values ...any) {
	if block := strings.Trim(fmt.Sprintf(format, values...), "\n"); block != "" {
		*d = append(*d, block)
	}
}

func (d *document) list(heading string, items []string) {
	if len(items) > 0 {
		d.add("## %s", heading)
		d.add("- %s", strings.Join(items, "\n- "))
	}
}

func (d *document) call(number int, f finding.Finding, tags []string) {
	d.add("### %d. %s", number, phrase(Headline(f)))
	facts := each(tags, phrase)
	if f.Severity.Rank() > 0 {
		facts = append([]string{"**" + string(f.Severity) + "**"}, facts...)
	}
	d.add("%s", strings.Join(append(facts, "id "+escape.Inline(f.ID)), " · "))
	d.add("%s", escape.Markdown(f.Body))
	for _, e := range f.Evidence {
		d.add("**Evidence:** %s", cite(e))
		if quote := Quote(e); len(quote) > 0 {
			d.add("%s", escape.Code(strings.Join(quote, "\n")))
		}
	}
	if f.Fix != "" {
		d.add("**Proposed fix:** %s", escape.Markdown(f.Fix))
	}
	for _, e := range f.Edits {
		d.add("%s", escape.Diff("@@ "+escape.Line(place(e))+"\n"+strings.Join(Diff(e), "\n")))
	}
}

func (d *document) dropped(j finding.Judged) {
	d.add("### %s", phrase(Headline(j.Finding)))
	d.add("**Dropped** (%s): %s", phrase(string(j.Verdict)), escape.Markdown(j.Reason))
	d.add("%s", escape.Markdown(j.Body))
	if len(j.Evidence) > 0 {
		d.add("Cited: %s", strings.Join(each(j.Evidence, cite), "; "))
	}
}

func shipmentItem(s Shipment) string {
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "https" || strings.ContainsAny(u.String(), "<> \\") {
		return phrase(s.Title)
	}
	return fmt.Sprintf("%s ([what changed](<%s>))", phrase(s.Title), u)
}

func sectionItem(item Item) string {
	if len(item.Cites) == 0 {
		return phrase(item.Text)
	}
	return phrase(item.Text) + " (" + strings.Join(each(item.Cites, cite), "; ") + ")"
}

func cite(e finding.Evidence) string {
	switch {
	case e.NoFile != "":
		return "there is no file at " + escape.Inline(e.NoFile)
	case e.Absent != "":
		return "nothing in " + escape.Inline(e.In) + " matches " + escape.Inline(e.Absent)
	default:
		return escape.Inline(e.Where())
	}
}

// phrase is untrusted text within a line.
func phrase(s string) string { return escape.Markdown(escape.Line(s)) }

func each[T any](items []T, write func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = write(item)
	}
	return lines
}
