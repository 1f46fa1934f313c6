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
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// The most bytes in a rule, and in a skill.
const (
	maxRule  = 500
	maxSkill = 1500
)

// MayEdit says why evolution may not change a file, if it may not.
func MayEdit(name string) error { return writepolicy.Rules{Profile: writepolicy.Evolve()}.Path(name) }

// Editable returns those of a repository's harness files that evolution may change.
func Editable(files []harness.File) []harness.File {
	return slices.DeleteFunc(slices.Clone(files), func(f harness.File) bool { return MayEdit(f.Path) != nil })
}

// Placed moves each edit of instructions or skills that are not among the files to the place for them, if there is one.
func Placed(files []harness.File, places harness.Places, edits ...edit.Edit) []edit.Edit {
	edits = slices.Clone(edits)
	for i, e := range edits {
		switch _, has := edit.Text(files, e.Path); {
		case has || places == (harness.Places{}):
		case slices.Contains([]string{harness.AgentsFile, harness.ClaudeFile, harness.InnerClaudeFile}, e.Path):
			edits[i].Path = places.Instructions
		case edit.IsSkill(e.Path) && MayEdit(e.Path) == nil:
			edits[i].Path = path.Join(places.Skills, path.Base(path.Dir(e.Path)), path.Base(e.Path))
		}
	}
	return edits
}

// Apply makes the edits, within the limits that keep evolution's changes small and inside its own files.
func Apply(files []harness.File, edits ...edit.Edit) ([]harness.File, error) {
	for _, e := range edits {
		old, _ := edit.Text(files, e.Path)
		err := cmp.Or(MayEdit(e.Path), checkLimits(e, old))
		if err != nil {
			return nil, err
		}
		if files, err = edit.Apply(files, e); err != nil {
			return nil, err
		}
		text, _ := edit.Text(files, e.Path)
		if text == old {
			return nil, errors.New("it changes nothing")
		}
		if err := edit.WellFormed(old, harness.File{Path: e.Path, Text: text}); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func checkLimits(e edit.Edit, old string) error {
	switch {
	case e.Kind == edit.Remove:
	case strings.TrimSpace(e.Text) == "":
		return errors.New("it has no text")
	case e.Kind == edit.Skill:
		if old != "" || !edit.IsSkill(e.Path) || len(e.Text) > maxSkill {
			return fmt.Errorf("a skill is a new NAME/SKILL.md in the folder of skills, of up to %d bytes", maxSkill)
		}
	case len(e.Text) > maxRule || len(e.Old) > maxRule:
		return fmt.Errorf("a rule has up to %d bytes; a file is never rewritten", maxRule)
	case e.Kind == edit.Replace && e.Old == "":
		return fmt.Errorf("quote a rule that occurs exactly once in %s", e.Path)
	}
	return nil
}
