// Package edit changes the text of a harness, and screens a change before anything is spent on it.
package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/domain/harness"
)

// Edit replaces one passage of a file.
type Edit struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"text that occurs exactly once in the file; empty to append"`
	New  string `json:"new" jsonschema:"what takes its place; empty to remove it"`
}

// Apply returns files with the edits made in order. Appending to a path that is not there adds a file.
func Apply(files []harness.File, edits ...Edit) ([]harness.File, error) {
	for _, e := range edits {
		text, _ := Text(files, e.Path)
		switch count := strings.Count(text, e.Old); {
		case e.Old == "":
			text += e.New
		case count == 1:
			text = strings.Replace(text, e.Old, e.New, 1)
		default:
			return nil, fmt.Errorf("%s holds %.60q %d times; quote a passage that it holds exactly once", e.Path, e.Old, count)
		}
		files = harness.New(files...).With(harness.File{Path: e.Path, Text: text}).Files()
	}
	return files, nil
}

// Text finds a file by its path.
func Text(files []harness.File, path string) (text string, ok bool) {
	i := slices.IndexFunc(files, func(f harness.File) bool { return f.Path == path })
	if i < 0 {
		return "", false
	}
	return files[i].Text, true
}

// Changed returns the files of after that differ from before.
func Changed(before, after []harness.File) []harness.File {
	return slices.DeleteFunc(slices.Clone(after), func(f harness.File) bool { return slices.Contains(before, f) })
}

// Diff is the change as a unified diff.
func Diff(before, after []harness.File) string {
	var out strings.Builder
	for _, f := range Changed(before, after) {
		old, existed := Text(before, f.Path)
		label := "a/" + f.Path
		if !existed {
			label = "/dev/null"
		}
		out.WriteString(udiff.Unified(label, "b/"+f.Path, old, f.Text))
	}
	return out.String()
}

// Emptied returns files with nothing left to steer by. A topic keeps just enough to parse.
func Emptied(files []harness.File) []harness.File {
	emptied := make([]harness.File, len(files))
	for i, f := range files {
		emptied[i].Path = f.Path
		if isTopic(f.Path) {
			emptied[i].Text = frontMatter(f.Text) + "Nothing.\n"
		}
	}
	return emptied
}
