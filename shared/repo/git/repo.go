// Package git reads repositories with the git program.
//
// It uses only commands that read the object database, so opening a stranger's clone runs none of
// its hooks, filters or helpers, fetches nothing, and writes nothing into it.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Reasons why a folder has nothing to read.
var (
	ErrNotRepository = errors.New("not a git repository")
	ErrNoCommits     = errors.New("the repository has no commits")
	ErrUnknownCommit = errors.New("no such commit")
)

// Repo is a repository on disk.
type Repo struct {
	git    runner
	common string // the git directory that all worktrees share
	origin string // normalised; "" if there is none on another host
}

// Open finds the repository that dir belongs to. It may be a checkout or a folder inside one, a
// linked worktree, or bare.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: %w: there is no such folder", dir, ErrNotRepository)
	}
	git := runner{dir: dir}.with("LC_ALL=C") // one error is recognised by its English text
	out, err := git.line(ctx, "rev-parse", "--is-inside-work-tree", "--path-format=absolute", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s: %w; name a checkout, or run git init there and commit", dir, ErrNotRepository)
	}
	if err != nil {
		return nil, err
	}
	inside, common, _ := strings.Cut(out, "\n")
	root := common
	if inside == "true" {
		if root, err = git.line(ctx, "rev-parse", "--show-toplevel"); err != nil {
			return nil, err
		}
	}
	remote, err := git.line(ctx, "config", "--get", "remote.origin.url")
	if err != nil && !exitedWith(err, 1) { // 1: not set
		return nil, err
	}
	return &Repo{git: runner{dir: filepath.Clean(root)}, common: filepath.Clean(common), origin: normalise(remote)}, nil
}

// Root returns the top folder of the checkout, or the git directory if there is no checkout.
func (r *Repo) Root() string { return r.git.dir }

// Bare reports whether the repository was opened where it has no checkout.
func (r *Repo) Bare() bool { return r.git.dir == r.common }

// ID returns what identifies the repository: its origin, such as "github.com/owner/name", or else
// its git directory. Worktrees share an ID, and so do clones of one origin.
func (r *Repo) ID() string {
	if r.origin != "" {
		return r.origin
	}
	return r.common
}

// Name returns a short name for people: "owner/name", or else the name of the folder.
func (r *Repo) Name() string {
	if _, name, ok := strings.Cut(r.origin, "/"); ok {
		return name
	}
	return path.Base(strings.TrimSuffix(filepath.ToSlash(r.common), ".git"))
}

// Head returns the id of the commit that is checked out.
func (r *Repo) Head(ctx context.Context) (string, error) {
	id, err := r.Resolve(ctx, "HEAD")
	if errors.Is(err, ErrUnknownCommit) {
		return "", fmt.Errorf("%s: %w; only committed files are read, so commit them first", r.Root(), ErrNoCommits)
	}
	return id, err
}

// Resolve returns the full id of the commit that revision names, or ErrUnknownCommit.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.git.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if exitedWith(err, 1) {
		return "", fmt.Errorf("%w in %s: %q", ErrUnknownCommit, r.Root(), revision)
	}
	return id, err
}
