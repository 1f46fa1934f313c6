package eval

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
)

// ReadCandidate reads a folder whose files have the same names as the incumbent's. It refuses any other file, because a
// misspelt name would otherwise score the incumbent against itself.
func (s *Suite) ReadCandidate(dir string) ([]harness.File, error) {
	return s.readCandidate(&folder{FS: os.DirFS(dir), dir: dir})
}

func (s *Suite) readCandidate(f *folder) ([]harness.File, error) {
	var files []harness.File
	err := fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() != ".git" {
			return f.errorIn(name, err)
		}
		_, stray := s.harness([]harness.File{{Path: name}})
		if _, known := edit.Text(s.incumbent, name); !known && strings.HasPrefix(path.Base(name), ".") {
			return skip(entry)
		}
		text, err := readText(f, name)
		files = append(files, harness.File{Path: name, Text: text})
		return f.errorIn(name, errors.Join(stray, err))
	})
	if err == nil && len(files) == 0 {
		err = f.errorIn(".", errors.New("the candidate's folder is empty; fill it with saturday eval SUITE --export DIR"))
	}
	return files, err
}
