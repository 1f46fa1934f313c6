package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Subfolder returns where dir lies in its checkout, such as "app/api". It is empty at the top.
func Subfolder(ctx context.Context, dir string) (string, error) {
	prefix, err := runner{dir: dir}.line(ctx, "rev-parse", "--show-prefix")
	return strings.TrimSuffix(prefix, "/"), err
}

// Uncommitted counts the files that are staged, edited, deleted or new since a commit. It only serves a remark, so a
// failure counts nothing. It does not use git status, which runs the filters that a repository's own settings name.
func (r *Repo) Uncommitted(ctx context.Context, code *snapshot.Snapshot) int {
	if r.Bare() {
		return 0
	}
	changed := map[string]bool{}
	for _, name := range r.names(ctx, "diff-index", "--cached", "--name-only", "-z", code.Commit()) {
		changed[name] = true
	}
	for _, name := range r.names(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "--deleted") {
		changed[name] = true
	}
	index, err := r.git.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	written, missing := os.Stat(index)
	if err != nil || missing != nil {
		return len(changed)
	}
	for _, e := range code.Entries() {
		file := filepath.Join(r.Root(), filepath.FromSlash(e.Path))
		info, err := os.Lstat(file)
		touched := err == nil && info.Mode().IsRegular() && (info.Size() != e.Size || !info.ModTime().Before(written.ModTime()))
		if touched && differs(ctx, code, e, file) {
			changed[e.Path] = true
		}
	}
	return len(changed)
}

func (r *Repo) names(ctx context.Context, args ...string) []string {
	out, _ := r.git.run(ctx, nil, args...)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
}

// differs compares a file on disk with the commit's, line ends aside.
func differs(ctx context.Context, code *snapshot.Snapshot, e snapshot.Entry, file string) bool {
	committed, err := code.Bytes(ctx, e.Path)
	if err != nil || bytes.HasPrefix(committed, []byte("version https://git-lfs")) {
		return false
	}
	data, err := os.ReadFile(file)
	return err == nil && !bytes.Equal(bytes.ReplaceAll(data, []byte("\r"), nil), bytes.ReplaceAll(committed, []byte("\r"), nil))
}
