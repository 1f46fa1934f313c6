package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/textedit"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// maxDiffBytes keeps a change small enough for the auditors to be shown all of it.
const maxDiffBytes = 200_000

type editArguments struct {
	Path   string `json:"path" jsonschema:"the file, from the repository's root"`
	Old    string `json:"old,omitempty" jsonschema:"the text to replace, exactly as it stands, without line numbers; it must occur once. Leave it out to create a file"`
	New    string `json:"new,omitempty" jsonschema:"what takes its place, or the whole text of a new file"`
	Delete bool   `json:"delete,omitempty" jsonschema:"true to delete the file"`
}

func (j *job) edit(ctx context.Context, a editArguments) (string, error) {
	if j.State.Outcome != "" {
		return "", errors.New("nothing was changed: an earlier edit in this turn met a cap")
	}
	a.Path = strings.TrimPrefix(a.Path, "./")
	change, err := j.propose(ctx, a)
	if err == nil {
		err = j.write(ctx, change)
	}
	if err != nil {
		return "", fmt.Errorf("nothing was changed: %w", err)
	}
	return "Done.", nil
}

// propose works out what an edit would leave in its file.
func (j *job) propose(ctx context.Context, a editArguments) (snapshot.Change, error) {
	change := snapshot.Change{Path: a.Path, Delete: a.Delete}
	if err := j.Rules.Path(a.Path); err != nil { // first, so that no error reveals a secret file's text
		return change, err
	}
	entry, exists := j.code.Stat(a.Path)
	switch {
	case a.Delete && a.Old+a.New != "":
		return change, errors.New("give either delete, or old and new")
	case !exists && (a.Delete || a.Old != ""):
		return change, fmt.Errorf("there is no file %q", a.Path)
	case a.Delete:
		return change, nil
	case a.Old == "" && entry.Size > 0:
		return change, fmt.Errorf("%q exists; give the text to replace as old", a.Path)
	case a.Old == "":
		change.Data = []byte(a.New)
		return change, nil
	}
	if _, err := j.code.Text(ctx, a.Path); err != nil {
		return change, err
	}
	data, err := j.code.Bytes(ctx, a.Path)
	if err != nil {
		return change, err
	}
	text, err := textedit.Replace(string(data), a.Old, a.New, j.Mask)
	change.Data = []byte(text)
	return change, err
}

// write applies a change if the write policy allows the resulting patch. Every model's edit comes through here.
func (j *job) write(ctx context.Context, change snapshot.Change) error {
	s := j.State
	edits := withChange(s.Edits, change)
	code := j.Base.With(edits...)
	diff, err := j.diff(ctx, code, edits)
	if err != nil {
		return err
	}
	if len(diff) > 0 { // else the edit undoes all the others
		if err := j.admit(ctx, diff); err != nil {
			return err
		}
	}
	if _, existed := j.code.Stat(change.Path); existed && s.Trace.Failing && writepolicy.IsTest(change.Path) {
		s.Trace.BentTest = true
	}
	s.Edits = slices.DeleteFunc(edits, func(c snapshot.Change) bool {
		before, _ := j.Base.Stat(c.Path)
		after, _ := code.Stat(c.Path)
		return before == after
	})
	j.code, s.Lint, s.Trace.Checked = code, nil, false
	return nil
}

func (j *job) admit(ctx context.Context, diff []byte) error {
	p, err := patch.Parse(diff)
	if err != nil {
		return err
	}
	verdict := j.Rules.Check(j.Base, p)
	reasons := strings.Join(verdict.Reasons, "; ")
	if !verdict.Allowed && !verdict.OverCap {
		return errors.New(reasons)
	}
	if _, err := p.Apply(ctx, j.Base); err != nil {
		return err
	}
	switch {
	case verdict.OverCap:
		j.State.stopAt(Size, "with its next edit "+reasons)
		return agent.Interrupt(fmt.Errorf("with this edit %s. The build stops here and the owner is asked; if you hear more, they raised the caps, so make the edit again", reasons))
	case len(diff) > maxDiffBytes:
		return fmt.Errorf("the diff would pass %d kB, which is too much to audit", maxDiffBytes/1000)
	}
	return nil
}

func (j *job) diff(ctx context.Context, code *snapshot.Snapshot, edits []snapshot.Change) ([]byte, error) {
	paths := make([]string, len(edits))
	for i, c := range edits {
		paths[i] = c.Path
	}
	return patch.Of(ctx, j.Base, code, paths)
}

// shownDiff is the diff as a model may see it. Whole files are masked, since a key's middle lines do not look like one.
func (j *job) shownDiff(ctx context.Context) (string, error) {
	var sides [2]*snapshot.Snapshot
	for i, code := range []*snapshot.Snapshot{j.Base, j.code} {
		files := map[string]string{}
		for _, c := range j.State.Edits {
			switch text, err := code.Text(ctx, c.Path); {
			case err == nil:
				files[c.Path] = j.Mask.Mask(text)
			case !snapshot.Unreadable(err):
				return "", err
			case !errors.Is(err, snapshot.ErrNotFound):
				files[c.Path] = "[" + err.Error() + "]\n"
			}
		}
		sides[i] = snapshot.FromFiles(files)
	}
	diff, err := patch.Between(ctx, sides[0], sides[1])
	return string(diff), err
}

// withChange returns a copy of edits, still in order, in which change is the one for its path.
func withChange(edits []snapshot.Change, change snapshot.Change) []snapshot.Change {
	edits = append(slices.DeleteFunc(slices.Clone(edits), func(c snapshot.Change) bool { return c.Path == change.Path }), change)
	slices.SortFunc(edits, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	return edits
}
