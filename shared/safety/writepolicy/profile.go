package writepolicy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Profile is one of three fixed sets of rules. The zero value is Build.
type Profile struct{ kind kind }

type kind int

const (
	build kind = iota
	autoShip
	evolve
)

// Auto-ship's caps, which no setting and no extension raises.
const (
	autoShipFiles = 5
	autoShipLines = 50
)

// Build is the profile of a change that the owner said Yes to.
func Build() Profile { return Profile{build} }

// AutoShip is the profile of a change that nobody was asked about: a few lines of documentation,
// or white space at the ends of lines, in files that exist and stay.
func AutoShip() Profile { return Profile{autoShip} }

// Evolve is the profile of a change to the harness: AGENTS.md, CLAUDE.md, topics and skills, and nothing else.
func Evolve() Profile { return Profile{evolve} }

// String returns the profile's name.
func (p Profile) String() string { return [...]string{"build", "autoship", "evolve"}[p.kind] }

func (p Profile) pathFault(name string) string {
	switch p.kind {
	case evolve:
		if !doublestar.MatchUnvalidated("{AGENTS.md,CLAUDE.md,.claude/CLAUDE.md,.saturday/topics/*.md,.agents/skills/*/SKILL.md,.claude/skills/*/SKILL.md}", name) ||
			strings.Contains(fold(name), "/.git/") {
			return "evolution changes only AGENTS.md, CLAUDE.md, .saturday/topics/*.md and a skill's SKILL.md"
		}
		return ""
	case autoShip:
		if what := cmp.Or(firstMet(steering(), name), firstMet(tests(), name)); what != "" {
			return cmp.Or(neverFault(name), "auto-ship never changes "+what)
		}
	}
	return neverFault(name)
}

func (p Profile) changeFault(base *snapshot.Snapshot, f patch.File) string {
	switch {
	case p.kind != autoShip:
		return ""
	case f.From != f.To:
		return "auto-ship never adds, deletes or renames a file"
	case !isDocument(f.To) && !isMechanical(f):
		return "auto-ship changes only documentation, or white space at the ends of lines"
	}
	if what := needsPerson(base, f, f.To); what != "" {
		return "auto-ship never changes " + what
	}
	return ""
}

// isDocument leaves out MDX and HTML, which run code.
func isDocument(name string) bool {
	return doublestar.MatchUnvalidated(
		"**/{*.md,*.markdown,*.rst,*.adoc,*.asciidoc,{readme,changelog,contributing}{,.txt},{doc,docs}/**/*.txt}", fold(name))
}

// isMechanical reports whether every hunk reads the same before and after, but for white space at the ends of lines.
func isMechanical(f patch.File) bool {
	return !slices.ContainsFunc(f.Hunks, func(hunk patch.Hunk) bool {
		return !slices.Equal(trimmed(hunk, patch.Add), trimmed(hunk, patch.Remove))
	})
}

func trimmed(hunk patch.Hunk, without patch.Op) (lines []string) {
	for _, line := range hunk {
		text := strings.TrimRight(line.Text, " \t\r\n")
		if strings.HasSuffix(text, `\`) { // a space after it decides whether the line is continued
			text = line.Text
		}
		if line.Op != without {
			lines = append(lines, text)
		}
	}
	return lines
}
