package briefing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// View is what is shown of a finding, in any medium. Renderers lay out a View and never read the finding,
// so showing a new field takes only a change to this file. Its text is untrusted: each medium escapes it.
type View struct {
	ID, Title string
	// Severity is empty if the finding has no valid one.
	Severity finding.Severity
	// Tags are short facts that stand beside the severity, such as the topic.
	Tags  []string
	Body  string
	Parts []Part
}

// EvidencePart is the name of the part that quotes the code.
const EvidencePart = "Evidence"

// Part is a named section of a view. It has text, snippets or both.
type Part struct {
	Name, Text string
	Snippets   []Snippet
}

// Snippet is a label, usually a place in a file, and any code that goes with it.
type Snippet struct {
	Label, Code string
	// URL opens the outside document that Code quotes. It is empty unless it is safe to link to.
	URL string
	// Diff is set if a line of Code that begins with - or + is removed or added.
	Diff bool
}

// Line is one line of a snippet.
type Line struct {
	Text           string
	Added, Removed bool
}

// FullView shows all of a finding: on its pages, in Markdown, in `findings --full` and to a model.
func FullView(f finding.Finding) View {
	return view(f, Part{Name: proofName(f.Proof), Text: proofText(f.Proof), Snippets: proofSnippets(f.Proof)})
}

func view(f finding.Finding, proof Part) View {
	v := View{ID: f.ID, Title: Headline(f), Body: f.Body}
	if f.Severity.Rank() > 0 {
		v.Severity = f.Severity
	}
	if f.Topic != "" {
		v.Tags = append(v.Tags, f.Topic)
	}
	if f.Reach != "" {
		v.Tags = append(v.Tags, "affects "+string(f.Reach)+" users")
	}
	v.Parts = slices.DeleteFunc([]Part{
		proof,
		{Name: "Only a run can settle", Text: f.Doubt},
		{Name: EvidencePart, Snippets: each(f.Evidence, quoteSnippet)},
		{Name: "Introduced in", Text: strings.TrimSpace(fmt.Sprintf("%.7s %s", f.Introduced.ID, f.Introduced.Subject))},
		{Name: "Proposed fix", Text: f.Fix, Snippets: each(f.Edits, editSnippet)},
	}, func(p Part) bool { return p.Text == "" && len(p.Snippets) == 0 })
	return v
}

// ShortView is for an email or a briefing in the terminal. Each part keeps that many snippets, and counts the rest.
// The proof takes one line. Why no test was tried is left out, since the briefing says that once.
func ShortView(f finding.Finding, snippets int) View {
	proof := Part{Name: proofName(f.Proof), Text: proofText(f.Proof)}
	if f.Proof.State == finding.NotAttempted {
		proof = Part{}
	}
	v := view(f, proof)
	if f.Proof.State == finding.NotAttempted {
		v.Tags = append(v.Tags, "confirmed by reading")
	}
	for i, p := range v.Parts {
		if more := len(p.Snippets) - snippets; more > 0 {
			v.Parts[i].Snippets = append(p.Snippets[:snippets], Snippet{Label: AndMore(more)})
		}
	}
	return v
}

// Headline is a finding's title on one line or, if it has none, the start of its body.
func Headline(f finding.Finding) string {
	return cmp.Or(escape.Line(f.Title), escape.Cut(escape.Line(f.Body), 80))
}

func proofName(p finding.Proof) string {
	if p.State == finding.Reproduced {
		return "Reproduced"
	}
	return "Confirmed by reading"
}

func proofText(p finding.Proof) string {
	switch p.State {
	case finding.Reproduced:
		if p.Expected == "" || p.Got == "" {
			return "A test fails on this code, and passes with a trial edit."
		}
		return fmt.Sprintf("A test expected %s, and got %s.", p.Expected, p.Got)
	case finding.NotReproduced:
		return "No test reproduced it: " + strings.TrimSuffix(p.Reason, ".") + "."
	case finding.NotAttempted:
		return "No test was tried: " + strings.TrimSuffix(p.Reason, ".") + "."
	}
	return ""
}

func proofSnippets(p finding.Proof) []Snippet {
	if p.Test == "" {
		return nil
	}
	snippets := []Snippet{{Label: "The test, " + p.Path, Code: p.Test}, {Label: fmt.Sprintf("Its output at commit %.7s", p.Commit), Code: p.Output}}
	trials := each(p.Diffs, func(d finding.FileDiff) Snippet { return Snippet{Label: d.Path, Code: d.Hunks, Diff: true} })
	if len(trials) == 0 {
		trials = each(p.Edits, func(e finding.Replacement) Snippet {
			return editSnippet(finding.Edit{Path: e.Path, Old: e.Old, New: e.New})
		})
	}
	for _, trial := range trials {
		trial.Label = "The trial edit that makes it pass, " + trial.Label
		snippets = append(snippets, trial)
	}
	return snippets
}

func quoteSnippet(e finding.Evidence) Snippet {
	if e.Absent != "" && e.Quote == "" {
		return absenceSnippet(e)
	}
	_, address, _ := strings.Cut(e.Source, ":") // a document's id is its source's name, a colon and its key
	return Snippet{Label: e.Where(), Code: e.Quote, URL: linkable(address)}
}

func editSnippet(e finding.Edit) Snippet {
	where := finding.Evidence{Path: e.Path, Line: e.Line}.Where()
	return Snippet{Label: where, Code: prefixLines("- ", e.Old) + prefixLines("+ ", e.New), Diff: true}
}

func prefixLines(prefix, text string) (out string) {
	for line := range strings.Lines(escape.Text(text)) {
		out += prefix + strings.TrimSuffix(line, "\n") + "\n"
	}
	return out
}

// Lines is the code as people see it: with hidden characters spelled out, and without the indent that all lines share.
func (s Snippet) Lines() []Line {
	text := strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(escape.Text(s.Code), "\t", "    "), "\n"), " \n")
	if text == "" {
		return nil
	}
	lines, indent := strings.Split(text, "\n"), len(text)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " "); rest != "" {
			indent = min(indent, len(line)-len(rest))
		}
	}
	return each(lines, func(line string) Line {
		return Line{Text: line[min(indent, len(line)):], Added: s.Diff && strings.HasPrefix(line, "+"), Removed: s.Diff && strings.HasPrefix(line, "-")}
	})
}
