package edit

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/domain/harness"
)

// Text finds a file by its path.
func Text(files []harness.File, path string) (text string, ok bool) {
	i := slices.IndexFunc(files, func(f harness.File) bool { return f.Path == path })
	if i < 0 {
		return "", false
	}
	return files[i].Text, true
}

// WriteFiles writes files into a folder, which it creates if necessary. No path or link can lead outside it.
func WriteFiles(dir string, files []harness.File) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		if err := errors.Join(root.MkdirAll(path.Dir(f.Path), 0o700), root.WriteFile(f.Path, []byte(f.Text), 0o600)); err != nil {
			return err
		}
	}
	return nil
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

// Emptied returns the files with all their text removed. A topic keeps just enough to parse.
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

// Within reports whether a file is in one of the folders, each of which ends in a slash.
func Within(folders []string, name string) bool {
	return fs.ValidPath(name) && slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(name, dir) })
}

// MarkDeleted gives a candidate an empty file for each of the incumbent's that it lacks in one of the folders. That is
// how a deletion is recorded, because a file that a candidate leaves out is scored as the incumbent has it.
func MarkDeleted(incumbent, candidate []harness.File, folders []string) []harness.File {
	var marks []harness.File
	for _, f := range incumbent {
		if Within(folders, f.Path) {
			marks = append(marks, harness.File{Path: f.Path})
		}
	}
	return harness.New(marks...).With(candidate...).Files()
}

// SplitDeleted separates the files that a candidate has from the paths of those that it has deleted.
func SplitDeleted(incumbent, candidate []harness.File, folders []string) (kept []harness.File, deleted []string) {
	for _, f := range candidate {
		if old, _ := Text(incumbent, f.Path); f.Text == "" && old != "" && Within(folders, f.Path) {
			deleted = append(deleted, f.Path)
		} else {
			kept = append(kept, f)
		}
	}
	return kept, deleted
}
