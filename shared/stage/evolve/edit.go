package evolve

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// Kind is a kind of edit. None can rewrite a file.
type Kind string

// The kinds.
const (
	Bullet  Kind = "bullet"
	Sharpen Kind = "sharpen"
	Remove  Kind = "remove"
	Skill   Kind = "skill"
)

// The most bytes in a rule, and in a skill.
const (
	maxRule  = 500
	maxSkill = 1500
)

// Edit is one small change to one file.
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
	case e.Kind == Sharpen:
		return "Sharpen a rule in " + e.Path
	case e.Kind == Skill:
		return "Add " + e.Path
	}
	return "Add a rule to " + e.Path
}

func mayEdit(name string) error { return writepolicy.Rules{Profile: writepolicy.Evolve()}.Path(name) }

func isSkill(name string) bool { return path.Base(name) == "SKILL.md" }

// Editable returns those of a repository's harness files that evolution may change.
func Editable(files []harness.File) []harness.File {
	return slices.DeleteFunc(slices.Clone(files), func(f harness.File) bool { return mayEdit(f.Path) != nil })
}

// Apply returns files with the edits made. A skill that is removed is left empty.
func Apply(files []harness.File, edits ...Edit) ([]harness.File, error) {
	for _, e := range edits {
		if err := mayEdit(e.Path); err != nil {
			return nil, err
		}
		old, _ := edit.Text(files, e.Path)
		text, err := e.apply(old)
		changed := harness.File{Path: e.Path, Text: text}
		if err = cmp.Or(err, edit.WellFormed(old, changed)); err != nil {
			return nil, err
		}
		if text == old {
			return nil, errors.New("it changes nothing")
		}
		files = harness.New(files...).With(changed).Files()
	}
	return files, nil
}

func (e Edit) apply(old string) (string, error) {
	switch {
	case e.Kind == Remove && e.Heading == "" && isSkill(e.Path):
		return "", nil
	case e.Kind == Remove:
		s, found := section(old, e.Heading)
		if !found {
			return "", fmt.Errorf("%s has no section %q that may be removed", e.Path, e.Heading)
		}
		return edit.Without([]harness.File{{Text: old}}, s)[0].Text, nil
	case strings.TrimSpace(e.Text) == "":
		return "", errors.New("it has no text")
	case e.Kind == Skill && (old != "" || !isSkill(e.Path) || len(e.Text) > maxSkill):
		return "", fmt.Errorf("a skill is a new .agents/skills/NAME/SKILL.md of up to %d bytes", maxSkill)
	case e.Kind == Skill:
		return strings.TrimSpace(e.Text) + "\n", nil
	case len(e.Text) > maxRule || len(e.Old) > maxRule:
		return "", fmt.Errorf("a rule has up to %d bytes; a file is never rewritten", maxRule)
	case e.Kind == Sharpen && (e.Old == "" || strings.Count(old, e.Old) != 1):
		return "", fmt.Errorf("quote a rule that %s holds exactly once", e.Path)
	case e.Kind == Sharpen:
		return strings.Replace(old, e.Old, e.Text, 1), nil
	case e.Kind == Bullet:
		return e.bullet(old), nil
	}
	return "", fmt.Errorf("there is no kind %q", e.Kind)
}

func section(text, heading string) (edit.Section, bool) {
	for _, s := range edit.Sections([]harness.File{{Text: text}}) {
		if strings.EqualFold(s.Title(), strings.Trim(heading, "# ")) {
			return s, true
		}
	}
	return edit.Section{}, false
}

// bullet goes at the end of its section, which is added if there is none.
func (e Edit) bullet(old string) string {
	line := "- " + strings.TrimPrefix(escape.Line(e.Text), "- ")
	if strings.Contains(old, line) {
		return old
	}
	heading := cmp.Or(strings.Trim(escape.Line(e.Heading), "# "), learned)
	if s, found := section(old, heading); found {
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

// Made reports whether files show every one of the edits.
func Made(files []harness.File, edits []Edit) bool {
	return !slices.ContainsFunc(edits, func(e Edit) bool {
		text, _ := edit.Text(files, e.Path)
		if e.Kind != Remove {
			return !strings.Contains(escape.Line(text), escape.Line(e.Text)) || (strings.Contains(e.Old, e.Text) && strings.Contains(text, e.Old))
		}
		_, found := section(text, e.Heading)
		return found || (e.Heading == "" && text != "")
	})
}
