// Package edit changes the text of a harness, and screens a change before anything is spent on it.
package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Kind says what an edit does.
type Kind string

// The kinds of edit.
const (
	Bullet  Kind = "bullet"  // adds Text as a list item under Heading
	Replace Kind = "sharpen" // replaces Old with Text, or appends Text if Old is empty
	Remove  Kind = "remove"  // removes the section under Heading, or empties a skill if there is no Heading
	Skill   Kind = "skill"   // writes Text as the whole file
)

// LearnedHeading is where a bullet goes if it names no heading.
const LearnedHeading = "Learned from corrections"

// Edit is one change to one file. Models read its jsonschema tags.
type Edit struct {
	Kind    Kind   `json:"kind" jsonschema:"bullet, sharpen, remove or skill"`
	Path    string `json:"path"`
	Heading string `json:"heading,omitempty" jsonschema:"the heading to put a bullet under, or of the section to remove"`
	Old     string `json:"old,omitempty" jsonschema:"the rule to sharpen, which must occur once"`
	Text    string `json:"text,omitempty" jsonschema:"the bullet, the sharper rule, or the whole skill"`
	Why     string `json:"why" jsonschema:"the idea, in a sentence"`
}

// Title says in a line what the edit does.
func (e Edit) Title() string {
	switch {
	case e.Kind == Remove && e.Heading != "":
		return fmt.Sprintf("Remove “%s” from %s", e.Heading, e.Path)
	case e.Kind == Remove:
		return "Remove " + e.Path
	case e.Kind == Replace:
		return "Sharpen a rule in " + e.Path
	case e.Kind == Skill:
		return "Add " + e.Path
	}
	return "Add a rule to " + e.Path
}

// IsSkill reports whether a path is a skill's file.
func IsSkill(name string) bool { return path.Base(name) == "SKILL.md" }

// Apply returns files with the edits made in order. Adding text to a path that does not exist creates the file.
func Apply(files []harness.File, edits ...Edit) ([]harness.File, error) {
	for _, e := range edits {
		old, _ := Text(files, e.Path)
		text, err := e.apply(old)
		if err != nil {
			return nil, err
		}
		files = harness.New(files...).With(harness.File{Path: e.Path, Text: text}).Files()
	}
	return files, nil
}

func (e Edit) apply(old string) (string, error) {
	switch e.Kind {
	case Bullet:
		return e.bullet(old), nil
	case Skill:
		return strings.TrimSpace(e.Text) + "\n", nil
	case Replace:
		if e.Old == "" {
			return old + e.Text, nil
		}
		if count := strings.Count(old, e.Old); count != 1 {
			return "", fmt.Errorf("%s contains %.60q %d times; quote a passage that occurs exactly once", e.Path, e.Old, count)
		}
		return strings.Replace(old, e.Old, e.Text, 1), nil
	case Remove:
		if e.Heading == "" && IsSkill(e.Path) {
			return "", nil
		}
		if s, found := findSection(old, e.Heading); found {
			return s.removeFrom(old), nil
		}
		return "", fmt.Errorf("%s has no section %q that may be removed", e.Path, e.Heading)
	}
	return "", fmt.Errorf("there is no kind %q", e.Kind)
}

func findSection(text, heading string) (Section, bool) {
	for _, s := range Sections([]harness.File{{Text: text}}) {
		if strings.EqualFold(s.Title(), strings.Trim(heading, "# ")) {
			return s, true
		}
	}
	return Section{}, false
}

// bullet adds the line at the end of its section, and adds the section if there is none.
func (e Edit) bullet(old string) string {
	line := "- " + strings.TrimPrefix(escape.Line(e.Text), "- ")
	if strings.Contains(old, line) {
		return old
	}
	heading := cmp.Or(strings.Trim(escape.Line(e.Heading), "# "), LearnedHeading)
	if s, found := findSection(old, heading); found {
		body := strings.TrimRight(s.Text, "\n")
		if last := body[strings.LastIndex(body, "\n")+1:]; !strings.HasPrefix(strings.TrimSpace(last), "- ") {
			line = "\n" + line
		}
		return strings.Replace(old, s.Text, body+"\n"+line+cmp.Or(s.Text[len(body):], "\n"), 1)
	}
	if old != "" {
		old = strings.TrimSuffix(old, "\n") + "\n\n"
	}
	return old + "## " + heading + "\n\n" + line + "\n"
}

// Made reports whether the files already contain every one of the edits.
func Made(files []harness.File, edits []Edit) bool {
	return !slices.ContainsFunc(edits, func(e Edit) bool {
		text, _ := Text(files, e.Path)
		if e.Kind != Remove {
			return !strings.Contains(escape.Line(text), escape.Line(e.Text)) || (strings.Contains(e.Old, e.Text) && strings.Contains(text, e.Old))
		}
		_, found := findSection(text, e.Heading)
		return found || (e.Heading == "" && text != "")
	})
}
