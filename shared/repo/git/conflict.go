package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Conflicts reports whether the changes that two commits make to base, in these files, cannot be merged.
// It merges file by file, because git's own merge may run a driver that the repository's configuration names.
func (r *Repo) Conflicts(ctx context.Context, base, ours, theirs string, paths []string) (bool, error) {
	dir, err := os.MkdirTemp("", "saturday-merge-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	for _, path := range paths {
		if conflict, err := r.conflictsIn(ctx, dir, path, []string{ours, base, theirs}); conflict || err != nil {
			return conflict, err
		}
	}
	return false, nil
}

// conflictsIn takes its commits in the order of git merge-file: ours, base, theirs.
func (r *Repo) conflictsIn(ctx context.Context, dir, path string, commits []string) (bool, error) {
	blobs := make([]string, len(commits))
	for i, commit := range commits {
		var err error
		if blobs[i], err = r.git.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+":"+path); err != nil && !exitedWith(err, 1) {
			return false, err
		}
	}
	if blobs[0] == blobs[1] || blobs[1] == blobs[2] || blobs[0] == blobs[2] {
		return false, nil
	}
	if slices.Contains(blobs, "") { // both added it, or one deleted what the other changed
		return true, nil
	}
	args := []string{"merge-file", "--quiet"}
	for _, blob := range blobs {
		data, err := r.git.run(ctx, nil, "cat-file", "blob", blob)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, blob), data, 0o600)
		}
		if err != nil {
			return false, err
		}
		args = append(args, filepath.Join(dir, blob))
	}
	_, err := r.git.run(ctx, nil, args...)
	if _, exited := errors.AsType[*exitError](err); exited { // it counts conflicts in its exit status, and refuses binary files
		return true, nil
	}
	return false, err
}
