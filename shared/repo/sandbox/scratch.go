package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// scratch is the only place where a command may write. It is removed after each run.
type scratch struct{ root, code, home, temp string }

func newScratch() (scratch, error) {
	root, err := os.MkdirTemp("", "saturday-sandbox-")
	if err != nil {
		return scratch{}, err
	}
	s := scratch{root, filepath.Join(root, "code"), filepath.Join(root, "home"), filepath.Join(root, "tmp")}
	if err := errors.Join(os.Mkdir(s.code, 0o700), os.Mkdir(s.home, 0o700), os.Mkdir(s.temp, 0o700)); err != nil {
		s.remove()
		return scratch{}, err
	}
	return s, nil
}

func (s scratch) remove() {
	// Some tools, Go among them, leave folders that cannot be written to.
	_ = filepath.WalkDir(s.root, func(name string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.root)
}

// fill copies the code, leaving out secret files, submodules, links that lead outside, and files that the snapshot lacks.
func (s scratch) fill(ctx context.Context, code *snapshot.Snapshot) error {
	root, err := os.OpenRoot(s.code) // no path in a repository can lead out of it
	if err != nil {
		return err
	}
	defer root.Close()
	for _, e := range code.Entries() {
		inGit := slices.Contains(strings.Split(strings.ToLower(e.Path), "/"), ".git")
		if inGit || e.Mode == snapshot.Submodule || redact.IsFile(e.Path) || !filepath.IsLocal(e.Path) {
			continue
		}
		data, err := code.Bytes(ctx, e.Path)
		if errors.Is(err, snapshot.ErrUnavailable) {
			continue
		}
		if err != nil {
			return err
		}
		if err := write(root, e, data); err != nil {
			return err
		}
	}
	return nil
}

func write(root *os.Root, e snapshot.Entry, data []byte) error {
	if err := root.MkdirAll(path.Dir(e.Path), 0o700); err != nil {
		return err
	}
	switch target := string(data); e.Mode {
	case snapshot.Symlink:
		if !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(e.Path), target)) {
			_ = root.Symlink(target, e.Path) // Windows may refuse; the command then reports the missing file
		}
		return nil
	case snapshot.Executable:
		return root.WriteFile(e.Path, data, 0o700)
	}
	return root.WriteFile(e.Path, data, 0o600)
}
