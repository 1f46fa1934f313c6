package testrun

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// installFolders maps the name under which callers see each kind of package to where set-up installs it.
func installFolders() map[string]string {
	return map[string]string{
		"go": "downloads/go", "node_modules": "code/node_modules",
		"site-packages": "code/.venv/lib/python*/site-packages", "crates": "home/.cargo/registry/src/*",
	}
}

// installed reads packages' files. No link can lead out of root.
type installed struct {
	root  *os.Root
	paths map[string]string // by the path that callers see
	tree  snapshot.Tree
}

// Dependencies lists files below go/, node_modules/, site-packages/ and crates/. Its ids are not git's.
func (s *suite) Dependencies(ctx context.Context) (*snapshot.Snapshot, error) {
	root, err := os.OpenRoot(s.base.Root())
	if err != nil {
		return nil, err
	}
	in := &installed{root: root, paths: map[string]string{}, tree: snapshot.Tree{Commit: s.code.Commit()}}
	for name, pattern := range installFolders() {
		dirs, _ := fs.Glob(root.FS(), pattern) // fails only on a malformed pattern
		for _, dir := range dirs {
			if err := in.add(ctx, name, dir); err != nil {
				root.Close()
				return nil, err
			}
		}
	}
	return snapshot.New(in.tree, in), nil
}

func (in *installed) add(ctx context.Context, name, dir string) error {
	return fs.WalkDir(in.root.FS(), dir, func(file string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil || ctx.Err() != nil:
			return ctx.Err()
		case d.IsDir() && (d.Name() == "__pycache__" || file == "downloads/go/cache"):
			return fs.SkipDir
		case len(in.paths) >= snapshot.MaxFiles:
			in.tree.Truncated = true
			return fs.SkipAll
		}
		shown := path.Join(name, strings.TrimPrefix(file, dir))
		if info, err := d.Info(); err == nil && info.Mode().IsRegular() && in.paths[shown] == "" {
			in.paths[shown] = file
			id := fmt.Sprintf("%x", sha256.Sum256([]byte(in.root.Name()+"/"+file)))
			in.tree.Entries = append(in.tree.Entries, snapshot.Entry{Path: shown, ID: id, Size: info.Size()})
		}
		return nil
	})
}

func (in *installed) Read(ctx context.Context, entries []snapshot.Entry) ([][]byte, error) {
	contents := make([][]byte, len(entries))
	for i, e := range entries {
		contents[i], _ = in.root.ReadFile(in.paths[e.Path]) // nil tells the snapshot that the file is unavailable
	}
	return contents, ctx.Err()
}

func (in *installed) Close() error { return in.root.Close() }
