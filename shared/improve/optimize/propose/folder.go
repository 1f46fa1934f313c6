package propose

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
)

// The layout of the folder in which one proposal is made.
const (
	filesDir     = "files"
	briefFile    = "BRIEF.md"
	failuresFile = "failures.json"
	noteFile     = "NOTE.md"
)

const howTo = "\nEdit the files under `" + filesDir + "/` in place, then write your idea in a sentence or two to `" + noteFile + "`.\n" +
	"`" + failuresFile + "` has the traces below in full. Read nothing of the suite itself: a case that you have seen proves nothing.\n\n"

// Folder writes a folder for each proposal, and waits for a person or a coding agent to edit it and add a note.
type Folder struct {
	Dir string
	// Waiting is told of each folder that has no note yet. It is called concurrently.
	Waiting func(dir string)
}

// Name implements optimize.Proposer.
func (Folder) Name() string { return "workspace" }

// Propose lays the folder out the first time, and reads it back once it has a note.
func (f Folder) Propose(_ context.Context, b optimize.Brief) (optimize.Proposal, error) {
	dir := filepath.Join(f.Dir, b.Search, fmt.Sprintf("%d.%d", b.Round, b.Slot))
	if _, err := os.Stat(filepath.Join(dir, noteFile)); err == nil {
		return collect(dir, b)
	}
	if _, err := os.Stat(filepath.Join(dir, briefFile)); err != nil {
		if err := layOut(dir, b); err != nil {
			return optimize.Proposal{}, err
		}
	}
	f.Waiting(dir)
	return optimize.Proposal{}, optimize.ErrWaiting
}

func instructions(b optimize.Brief) string { return task + howTo + describeRound(b) }

// layOut writes the brief last, so that its presence shows that the folder is complete.
func layOut(dir string, b optimize.Brief) error {
	failures, err := json.MarshalIndent(append([]optimize.Failure{}, b.Parent.Failures...), "", " ")
	if err != nil {
		return err
	}
	var files []harness.File
	for _, f := range b.Files() {
		files = append(files, harness.File{Path: path.Join(filesDir, f.Path), Text: f.Text})
	}
	return edit.WriteFiles(dir, append(files, harness.File{Path: failuresFile, Text: string(failures)}, harness.File{Path: briefFile, Text: instructions(b)}))
}

// collect reads back every file, so that the screen can judge an added or deleted one.
func collect(dir string, b optimize.Brief) (p optimize.Proposal, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return p, err
	}
	defer root.Close()
	if note, err := root.ReadFile(noteFile); err == nil {
		p.Note = strings.TrimSpace(plain(note))
	}
	err = fs.WalkDir(root.FS(), filesDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := strings.TrimPrefix(name, filesDir+"/")
		if _, named := edit.Text(b.Parent.Files, file); !named && isEditorFile(entry.Name()) {
			return nil
		}
		data, err := root.ReadFile(name)
		p.Files = append(p.Files, harness.File{Path: file, Text: plain(data)})
		return err
	})
	if p.Files = edit.MarkDeleted(b.Incumbent.Files, p.Files, b.Folders); err == nil && slices.Equal(p.Files, b.Parent.Files) {
		err = optimize.ErrNoIdea
	}
	return p, err
}

// isEditorFile reports whether a file is a backup or hidden file, as editors and file managers leave behind.
func isEditorFile(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

func plain(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
}
