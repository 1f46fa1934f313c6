package decide

import (
	"fmt"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// GitHub refuses longer titles and bodies.
const (
	maxTitle = 200
	maxBody  = 60_000
)

// Marker is a hidden line in a finding's issue. If a request to open the issue gets no reply, the retry searches for it.
func Marker(id string) string { return "<!-- saturday:" + id + " -->" }

// Issue writes the issue for a finding seen at a commit, with the owner's note if there is one.
func Issue(f finding.Finding, commit, note string) (title, body string) {
	view := briefing.FullView(f)
	body = Marker(f.ID) + "\n\n"
	if note != "" {
		body += "### The owner's note\n\n" + escape.Markdown(note) + "\n\n"
	}
	body += fmt.Sprintf("### What goes wrong\n\n%s\n\n---\nFound by Saturday at commit %s.\n", view.Markdown(), commit)
	return escape.Cut(escape.Line(escape.Commit(view.Title)), maxTitle), escape.Cut(body, maxBody)
}

// WithheldIssue writes the issue for a finding that must not be described in public. It leaves out the owner's note too.
func WithheldIssue(id string) (title, body string) {
	return "Follow up Saturday's finding " + id, Marker(id) + "\n\n" + Withheld(id) + "\n"
}

// Withheld stands in place of a finding's description in a public repository.
func Withheld(id string) string {
	return "This repository is public, so the details are not given here. The owner can read them on Saturday's dashboard, or with `saturday show " + id + "`."
}
