package decide

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// GitHub refuses longer titles and bodies.
const (
	maxTitle = 200
	maxBody  = 60_000
)

// Marker is the hidden line by which a finding's issue is found again after an attempt whose outcome is unknown.
func Marker(id string) string { return "<!-- saturday:" + id + " -->" }

// Issue words the issue for a finding seen at a commit, with the owner's note if there is one.
func Issue(f finding.Finding, commit, note string) (title, body string) {
	var out strings.Builder
	out.WriteString(Marker(f.ID) + "\n\n")
	if note != "" {
		fmt.Fprintf(&out, "### The owner's note\n\n%s\n\n", escape.Markdown(note))
	}
	fmt.Fprintf(&out, "### What goes wrong\n\n%s\n\n### Evidence\n\n", escape.Markdown(f.Body))
	for _, e := range f.Evidence {
		fmt.Fprintf(&out, "%s\n\n", escape.Inline(e.Where()))
		if e.Quote != "" {
			fmt.Fprintf(&out, "%s\n\n", escape.Code(e.Quote))
		}
	}
	if f.Fix != "" {
		fmt.Fprintf(&out, "### Proposed fix\n\n%s\n\n", escape.Markdown(f.Fix))
	}
	fmt.Fprintf(&out, "---\nSeverity: %s. Found by Saturday at commit %s.\n", f.Severity, commit)
	return escape.Cut(escape.Line(escape.Commit(briefing.Headline(f))), maxTitle), escape.Cut(out.String(), maxBody)
}
