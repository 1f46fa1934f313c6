package briefing

import (
	"fmt"
	"strings"
)

// Text is the view's body and parts as plain text, with quotes exactly as they are in the files. It escapes nothing.
func (v View) Text() string {
	var out strings.Builder
	fmt.Fprintln(&out, v.Body)
	for _, p := range v.Parts {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(p.Name+": "+p.Text))
		for _, s := range p.Snippets {
			fmt.Fprintln(&out, s.Label)
			for line := range strings.Lines(s.Code) {
				fmt.Fprintln(&out, "  │", strings.TrimRight(line, "\r\n"))
			}
		}
	}
	return out.String()
}

// Prompt is the whole view, for a model to read.
func (v View) Prompt() string {
	return fmt.Sprintf("%s (severity: %s)\n\n%s", v.Title, v.Severity, v.Text())
}
