package briefing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Markdown is the whole record of the run, a quiet one too. It ends with the dropped claims.
func (b Briefing) Markdown() string {
	var d document
	d.add("# %s, %s", phrase(b.Name), b.At.Format("2 January 2006"))
	d.add("%s", escape.Markdown(b.Summary))
	if backlog := b.Backlog(); backlog != "" {
		d.add("%s.", backlog)
	}
	d.list("This run is incomplete", each(b.IncompleteReasons, func(t IncompleteReason) string { return phrase(t.Text) }))
	for i, f := range b.Calls() {
		if i == 0 {
			d.add("## Needs your call")
		}
		v := b.TagRepeat(FullView(f))
		d.add("### %d. %s\n\n%s", i+1, phrase(v.Title), v.Markdown())
	}
	for _, l := range b.Lists() {
		d.list(phrase(l.Heading), each(l.Entries, Entry.markdown))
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
	d.list("Appendix: files that no model has read", b.Coverage.markdown())
	return strings.Join(d, "\n\n") + "\n"
}

// Markdown is all of the view but its title, safe to post on GitHub. The caller writes the heading.
func (v View) Markdown() string {
	var d document
	facts := append(each(v.Tags, phrase), "id "+escape.Inline(v.ID))
	if v.Severity != "" {
		facts = slices.Insert(facts, 0, "**"+string(v.Severity)+"**")
	}
	d.add("%s", strings.Join(facts, " · "))
	d.add("%s", escape.Markdown(v.Body))
	for _, p := range v.Parts {
		d.add("%s", strings.TrimSpace("**"+p.Name+":** "+escape.Markdown(p.Text)))
		for _, s := range p.Snippets {
			d.add("%s", escape.Inline(s.Label))
			switch code := strings.Join(each(s.Lines(), func(l Line) string { return l.Text }), "\n"); {
			case s.Diff:
				d.add("%s", escape.Diff(code))
			case code != "":
				d.add("%s", escape.Code(code))
			}
		}
	}
	return strings.Join(d, "\n\n")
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

func (d *document) dropped(j finding.Judged) {
	d.add("### %s", phrase(Headline(j.Finding)))
	d.add("**Dropped** (%s): %s", phrase(string(j.Verdict)), escape.Markdown(j.Reason))
	d.add("%s", escape.Markdown(j.Body))
	if len(j.Evidence) > 0 {
		d.add("Cited: %s", labels(each(j.Evidence, quoteSnippet)))
	}
}

func (e Entry) markdown() string {
	switch {
	case e.URL != "":
		return fmt.Sprintf("%s ([what changed](<%s>))", phrase(e.Text), e.URL)
	case len(e.Cites) > 0:
		return fmt.Sprintf("%s (%s)", phrase(e.Text), labels(e.Cites))
	}
	return phrase(e.Text)
}

func labels(snippets []Snippet) string {
	return strings.Join(each(snippets, func(s Snippet) string {
		if s.URL != "" {
			return "<" + s.URL + ">"
		}
		return escape.Inline(s.Label)
	}), "; ")
}

// phrase is untrusted text within a line.
func phrase(s string) string { return escape.Markdown(escape.Line(s)) }
