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
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// scratch is the only place where a command may write. It is removed after each run.
type scratch struct{ root, code, home, temp string }

func scratchAt(root string) scratch {
	return scratch{root, filepath.Join(root, "code"), filepath.Join(root, "home"), filepath.Join(root, "tmp")}
}

func newScratch() (scratch, error) {
	root, err := os.MkdirTemp("", "saturday-sandbox-")
	if err != nil {
		return scratch{}, err
	}
	return emptyScratch(root)
}

// emptyScratch makes a scratch at root, in place of whatever an interrupted run left there.
func emptyScratch(root string) (scratch, error) {
	s := scratchAt(root)
	left, _ := os.ReadDir(root)
	if len(left) > 0 {
		s.remove()
	}
	for _, dir := range []string{s.code, s.home, s.temp, filepath.Join(root, downloads)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			s.remove()
			return scratch{}, err
		}
	}
	return s, nil
}

func (s scratch) remove() { Remove(s.root) }

// Remove deletes a folder that commands have written to, as far as it can.
func Remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// Some tools, Go among them, leave folders that cannot be written to.
	_ = filepath.WalkDir(dir, func(name string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// copied lists the entries that a copy holds. Secret files and submodules are left out.
func copied(code *snapshot.Snapshot) []snapshot.Entry {
	return slices.DeleteFunc(code.Entries(), func(e snapshot.Entry) bool {
		inGit := slices.Contains(strings.Split(strings.ToLower(e.Path), "/"), ".git")
		return inGit || e.Mode == snapshot.Submodule || redact.IsFile(e.Path) || !filepath.IsLocal(e.Path)
	})
}

func (s scratch) fill(ctx context.Context, code *snapshot.Snapshot) error {
	return s.update(ctx, nil, code, false)
}

// update turns the files listed in have into those of code. With overlay, s is an empty layer above those files.
// Links that lead outside and files that the snapshot lacks are left out.
func (s scratch) update(ctx context.Context, have manifest, code *snapshot.Snapshot, overlay bool) error {
	root, err := s.openCode()
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range have {
		if _, kept := code.Stat(name); kept {
			continue
		}
		if overlay {
			err = errors.Join(root.MkdirAll(path.Dir(name), 0o700), whiteout(filepath.Join(s.code, name)))
		} else {
			err = root.RemoveAll(name)
		}
		if err != nil {
			return err
		}
	}
	for _, e := range copied(code) {
		if have[e.Path] == version(e) {
			continue
		}
		data, err := code.Bytes(ctx, e.Path)
		if errors.Is(err, snapshot.ErrUnavailable) {
			continue
		}
		if err != nil {
			return err
		}
		if have != nil {
			makeRoom(root, e.Path)
		}
		if err := write(root, e, data); err != nil {
			return err
		}
	}
	return nil
}

// openCode opens the code's folder so that no path or link can lead out of the scratch.
func (s scratch) openCode() (*os.Root, error) {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenRoot("code")
}

// makeRoom removes what is at name, and any file that stands where name needs a folder.
func makeRoom(root *os.Root, name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			_ = root.Remove(dir)
		}
	}
	_ = root.RemoveAll(name) // if this fails, so does the write that follows
}

func (s scratch) setTimes(code *snapshot.Snapshot, to time.Time) {
	for _, e := range copied(code) {
		if e.Mode != snapshot.Symlink {
			_ = os.Chtimes(filepath.Join(s.code, e.Path), to, to) // a file that keeps its time is copied anew for each run
		}
	}
}

// unchangedSince lists the files of code, with the version of each that still has the time given to setTimes.
func (s scratch) unchangedSince(code *snapshot.Snapshot, written time.Time) manifest {
	files := manifest{}
	for _, e := range copied(code) {
		files[e.Path] = ""
		if info, err := os.Lstat(filepath.Join(s.code, e.Path)); err == nil && info.ModTime().Equal(written) {
			files[e.Path] = version(e)
		}
	}
	return files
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
