// Package snapshot is an immutable view of a repository at one commit.
//
// Everything that reads code reads it here, so a run sees the same files from start to end whether
// they come from a checkout (package git) or an archive (package tarball). Opening a snapshot costs
// only its list of files; contents are loaded when they are asked for.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The sizes past which a repository, or one file of it, is not read.
const (
	MaxFiles     = 250_000
	MaxBytes     = 2 << 30
	MaxFileBytes = 8 << 20
)

// Reasons why a repository or a file cannot be read.
var (
	ErrTooLarge    = errors.New("the repository is too large")
	ErrNotFound    = errors.New("no such file")
	ErrNotText     = errors.New("not a text file")
	ErrUnavailable = errors.New("contents unavailable")
)

// Unreadable reports whether err concerns a single file, rather than a failure of the whole source.
func Unreadable(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrNotText) || errors.Is(err, ErrUnavailable)
}

// Mode is the kind of an entry.
type Mode int

// The kinds of entry that git records.
const (
	Regular Mode = iota
	Executable
	Symlink
	Submodule
)

// ParseMode reads a git file mode such as "100644". It reports false for a folder.
func ParseMode(octal string) (Mode, bool) {
	switch octal {
	case "100755":
		return Executable, true
	case "120000":
		return Symlink, true
	case "160000":
		return Submodule, true
	}
	return Regular, strings.HasPrefix(octal, "100")
}

// Entry is a file, a symbolic link or a submodule. Folders are implied by paths.
type Entry struct {
	Path string // from the root, with forward slashes
	ID   string // the git blob id; for a submodule, its commit
	Mode Mode
	Size int64
}

// Source holds the contents of a snapshot. It must be safe for concurrent use.
type Source interface {
	// Read returns the contents of each entry, in order: nil for one that the source lacks, and
	// an empty slice for an empty file. The caller may keep and change what it gets.
	Read(ctx context.Context, entries []Entry) ([][]byte, error)
	Close() error
}

// Tree lists the files of a commit.
type Tree struct {
	Commit  string
	Entries []Entry
	// Truncated says that the commit may hold files that Entries does not list.
	Truncated bool
}

// Snapshot is a repository at one commit. It is safe for concurrent use.
type Snapshot struct {
	tree    Tree
	source  Source
	added   map[string][]byte // by path: contents laid over the source
	changed bool
	index   index
	// vendorFolders remembers the answers of holdsDependencies.
	vendorFolders sync.Map
}

// New returns a snapshot of tree that reads from source, and closes it on Close.
// The snapshot takes ownership of tree.Entries.
func New(tree Tree, source Source) *Snapshot {
	slices.SortFunc(tree.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return &Snapshot{tree: tree, source: source, index: newIndex(len(tree.Entries))}
}

// CheckSize returns ErrTooLarge, with the limit that was passed, unless a repository of this size can be read.
func CheckSize(files int, bytes int64) error {
	const remedy = "scout a smaller repository, or split this one"
	switch {
	case files > MaxFiles:
		return fmt.Errorf("%w: it has more than %d files; %s", ErrTooLarge, MaxFiles, remedy)
	case bytes > MaxBytes:
		return fmt.Errorf("%w: its files hold more than %d GB; %s", ErrTooLarge, MaxBytes>>30, remedy)
	}
	return nil
}

// Commit returns the id of the commit.
func (s *Snapshot) Commit() string { return s.tree.Commit }

// Truncated reports whether the commit may hold files that the snapshot does not list.
func (s *Snapshot) Truncated() bool { return s.tree.Truncated }

// Entries returns every entry, sorted by path.
func (s *Snapshot) Entries() []Entry { return slices.Clone(s.tree.Entries) }

// Stat returns the entry at exactly this path. It follows no link.
func (s *Snapshot) Stat(path string) (Entry, bool) {
	if i, ok := s.position(path); ok {
		return s.tree.Entries[i], true
	}
	return Entry{}, false
}

// IsDir reports whether path is the root ("" or ".") or a folder with something in it.
func (s *Snapshot) IsDir(path string) bool {
	path = strings.TrimSuffix(path, "/")
	if path == "" || path == "." {
		return true
	}
	i, _ := s.position(path + "/")
	return i < len(s.tree.Entries) && strings.HasPrefix(s.tree.Entries[i].Path, path+"/")
}

// Above returns the symbolic link or submodule that path lies below, if there is one.
// The snapshot cannot say what exists there.
func (s *Snapshot) Above(path string) (Entry, bool) {
	for i := range len(path) {
		if path[i] != '/' {
			continue
		}
		if e, ok := s.Stat(path[:i]); ok && (e.Mode == Symlink || e.Mode == Submodule) {
			return e, true
		}
	}
	return Entry{}, false
}

// Close releases the source. Snapshots made by With share it, and end with it.
func (s *Snapshot) Close() error { return s.source.Close() }

func (s *Snapshot) position(path string) (int, bool) {
	return slices.BinarySearchFunc(s.tree.Entries, path, func(e Entry, path string) int {
		return strings.Compare(e.Path, path)
	})
}
