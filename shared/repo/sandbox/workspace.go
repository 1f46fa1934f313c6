package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// A larger file, or more changed ones, are the output of a build and not an agent's edits.
const (
	maxEditedBytes = 2 << 20
	maxEditedFiles = 2_000
)

// Workspace is a copy of the code that keeps what is written to it until it is closed. It is a git repository with
// one commit, so it has no history to read.
type Workspace struct {
	box      *Box
	wrapper  bubblewrap
	base     *Base
	code     *snapshot.Snapshot
	dir      scratch
	commands Step
	// packages lists the folders in which set-up installed dependencies.
	packages []string
}

// Workspace makes a copy of base in which the repository's files are those of code. Commands in it get the Env and
// Path of commands. Its Args, if any, run first, to remove the repository's code from build caches. It needs Linux.
func (b *Box) Workspace(ctx context.Context, base *Base, code *snapshot.Snapshot, commands Step) (_ *Workspace, err error) {
	wrapper, onLinux := b.backend.(bubblewrap)
	if !onLinux {
		return nil, errors.New("a coding agent can be confined only on Linux")
	}
	w := &Workspace{box: b, wrapper: wrapper, base: base, code: code, commands: commands}
	if w.dir, err = newScratch(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	if err := base.copyTo(ctx, w.dir); err != nil {
		return nil, err
	}
	if err := w.prepare(ctx, commands); err != nil {
		return nil, fmt.Errorf("clear the build cache in the sandbox: %w", err)
	}
	if err := cmp.Or(w.dir.update(ctx, base.files, code, false), w.removeBuilt()); err != nil {
		return nil, fmt.Errorf("copy the code into the sandbox: %w", err)
	}
	return w, w.commit(ctx)
}

// Close deletes the copy.
func (w *Workspace) Close() { w.dir.remove() }

// prepare runs a step of Saturday's own in the copy, if it has Args.
func (w *Workspace) prepare(ctx context.Context, step Step) error {
	if len(step.Args) == 0 {
		return nil
	}
	exit, err := w.box.start(ctx, view{root: w.dir.root, base: w.base.Root()}, step)
	if err == nil && !exit.OK() {
		err = errors.New(escape.Cut(escape.Line(string(exit.Output)), 200))
	}
	return err
}

// walk visits what is in the copy, apart from installed dependencies and git's own files. It follows no link.
func (w *Workspace) walk(visit func(root *os.Root, name string, entry fs.DirEntry) error) error {
	root, err := w.dir.openCode()
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (name == ".git" || slices.Contains(w.packages, name)) {
			return fs.SkipDir // an error is for a folder that a command made unreadable
		}
		return visit(root, name, entry)
	})
}

// removeBuilt removes the folders that set-up made, such as dist and __pycache__, except those of a package manager.
// Set-up may have run on a later commit, and what it built would show that commit's code.
func (w *Workspace) removeBuilt() error {
	return w.walk(func(root *os.Root, name string, entry fs.DirEntry) error {
		switch folder := entry.Name(); {
		case !entry.IsDir() || w.code.IsDir(name):
			return nil
		case slices.Contains(append(dependencies(), "vendor", "target", "deps", ".yarn"), folder) || strings.HasSuffix(folder, ".egg-info"):
			if !w.base.tracks(name) {
				w.packages = append(w.packages, name)
				return fs.SkipDir
			}
		}
		return cmp.Or(root.RemoveAll(name), fs.SkipDir)
	})
}

// commit lets the agent use git diff and git status. Git runs in the sandbox, since the files can configure it.
func (w *Workspace) commit(ctx context.Context) error {
	const script = `git init -q -b main && printf '%s/\n' "$@" __pycache__ >> .git/info/exclude && git add -A &&
		git -c user.name=owner -c user.email=owner@example.com -c maintenance.auto=false -c gc.auto=0 commit -q --allow-empty -m Start`
	if err := w.prepare(ctx, Step{Args: append([]string{"/bin/sh", "-c", script, "sh"}, w.packages...)}); err != nil {
		return fmt.Errorf("git does not work in the sandbox: %w", err)
	}
	return nil
}

// isCache reports whether a folder that a command has made is a tool's, and not the agent's work.
func isCache(root *os.Root, name string) bool {
	marked := slices.ContainsFunc([]string{"CACHEDIR.TAG", "pyvenv.cfg"}, func(mark string) bool {
		_, err := root.Lstat(path.Join(name, mark))
		return err == nil
	})
	folder := path.Base(name)
	return marked || strings.HasPrefix(folder, ".") || folder == "node_modules" || folder == "__pycache__"
}

// Changes returns how the regular files of the copy now differ from the code that it was made from.
func (w *Workspace) Changes(ctx context.Context) (changes []snapshot.Change, err error) {
	present := map[string]bool{}
	err = w.walk(func(root *os.Root, name string, entry fs.DirEntry) error {
		if entry.IsDir() && !w.code.IsDir(name) && isCache(root, name) {
			return fs.SkipDir
		}
		present[name] = true
		data, readable := readEdited(root, name, entry)
		old, tracked := w.code.Stat(name)
		if !readable || !tracked && len(changes) >= maxEditedFiles {
			return nil
		}
		if tracked && old.Size == int64(len(data)) {
			if was, err := w.code.Bytes(ctx, name); err != nil || bytes.Equal(was, data) {
				return err
			}
		}
		changes = append(changes, snapshot.Change{Path: name, Data: data})
		return nil
	})
	for _, e := range copied(w.code) {
		if !present[e.Path] && e.Mode != snapshot.Symlink {
			changes = append(changes, snapshot.Change{Path: e.Path, Delete: true})
		}
	}
	return changes, err
}

func readEdited(root *os.Root, name string, entry fs.DirEntry) (data []byte, ok bool) {
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxEditedBytes {
		return nil, false
	}
	data, err := root.ReadFile(name)
	return data, err == nil
}
