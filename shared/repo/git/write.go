package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// ErrBranchExists is the error for a branch that is already there, at another commit.
var ErrBranchExists = errors.New("the branch exists already")

// The author of Saturday's commits. The address is in a domain that can never exist.
const (
	authorName  = "Saturday"
	authorEmail = "saturday@saturday.invalid"
)

// Commit writes a commit on top of base and returns its id and its tree's. The same arguments always
// give the same commit. It only adds objects: no file, index or ref changes, and no hook or filter runs.
func (r *Repo) Commit(ctx context.Context, base string, changes []snapshot.Change, message string, at time.Time) (commit, tree string, err error) {
	if base, err = r.Resolve(ctx, base); err != nil {
		return "", "", err
	}
	if tree, err = r.writeTree(ctx, base, changes); err != nil {
		return "", "", err
	}
	// The object is written directly, since commit-tree would take an identity, an encoding and a signer from git's
	// config.
	who := fmt.Sprintf("%s <%s> %d +0000", authorName, authorEmail, at.Unix())
	object := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %s\n\n%s\n", tree, base, who, who, strings.TrimRight(message, "\n"))
	commit, err = r.writeObject(ctx, "commit", []byte(object))
	return commit, tree, err
}

func (r *Repo) writeTree(ctx context.Context, base string, changes []snapshot.Change) (string, error) {
	scratch, err := os.MkdirTemp("", "saturday-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	git := r.git.with("GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_LITERAL_PATHSPECS=1",
		// A split index would leave a file in the repository, and a sparse one would hide paths.
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=core.splitIndex", "GIT_CONFIG_VALUE_0=false",
		"GIT_CONFIG_KEY_1=core.sparseCheckout", "GIT_CONFIG_VALUE_1=false")
	if _, err := git.run(ctx, nil, "read-tree", base); err != nil {
		return "", err
	}
	last := map[string]snapshot.Change{}
	for _, c := range changes {
		last[c.Path] = c
	}
	for _, deletions := range []bool{true, false} { // first, so that a file can take a folder's place
		for _, c := range last {
			if c.Delete != deletions {
				continue
			}
			if err := r.stage(ctx, git, base, c); err != nil {
				return "", fmt.Errorf("write %q: %w", c.Path, err)
			}
		}
	}
	return git.line(ctx, "write-tree", "--missing-ok") // a partial clone lacks blobs that did not change
}

// stage puts one change into the index of git. An executable file stays executable.
func (r *Repo) stage(ctx context.Context, git runner, base string, c snapshot.Change) error {
	if c.Delete {
		removal := "0 " + strings.Repeat("0", len(base)) + "\t" + c.Path + "\x00"
		_, err := git.run(ctx, strings.NewReader(removal), "update-index", "-z", "--index-info")
		return err
	}
	old, err := git.line(ctx, "ls-tree", "--full-tree", base, "--", c.Path)
	if err != nil {
		return err
	}
	mode := "100644"
	if strings.HasPrefix(old, "100755 ") {
		mode = "100755"
	}
	blob, err := r.writeObject(ctx, "blob", c.Data)
	if err != nil {
		return err
	}
	// Unlike --index-info, this fails on a path that git will not hold, or that clashes with a folder.
	_, err = git.run(ctx, nil, "update-index", "--add", "--cacheinfo", mode+","+blob+","+c.Path)
	return err
}

func (r *Repo) writeObject(ctx context.Context, kind string, data []byte) (string, error) {
	id, err := r.git.run(ctx, bytes.NewReader(data), "hash-object", "-w", "--no-filters", "-t", kind, "--stdin")
	return strings.TrimSpace(string(id)), err
}

// Branch creates a branch at commit. It never moves one; asking again for the same commit is fine.
func (r *Repo) Branch(ctx context.Context, name, commit string) error {
	commit, err := r.Resolve(ctx, commit)
	if err != nil {
		return err
	}
	ref := "refs/heads/" + name
	git := r.git.with("GIT_COMMITTER_NAME="+authorName, "GIT_COMMITTER_EMAIL="+authorEmail) // for the reflog
	if _, err = git.run(ctx, nil, "update-ref", "--no-deref", ref, commit, ""); err == nil {
		return nil
	}
	switch at, unknown := r.Resolve(ctx, ref); {
	case unknown != nil:
		return err
	case at != commit:
		return fmt.Errorf("%w: %s is at another commit; rename or delete it", ErrBranchExists, name)
	}
	return nil
}
