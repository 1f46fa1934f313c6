package docdrift

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// tree answers questions about the repository for the length of one check. It is safe for concurrent use.
type tree struct {
	ctx  context.Context
	code *snapshot.Snapshot
	// ignored applies the repository's ignore globs. A bare folder means all below it.
	ignored func(name string) bool

	// byName maps a lower-cased last name to the files and folders that have it.
	byName    func() map[string][]string
	siteRoots func() []string
	// byStem maps a folder and a name, without its punctuation or extension, to the files that have them.
	byStem    func() map[string][]string
	targets   memo[*document]
	lengths   memo[int]
	ignores   memo[[]ignoreRule]
	makefiles memo[*makefile]
	manifests memo[*manifest]

	mu      sync.Mutex
	failure error
}

func newTree(ctx context.Context, code *snapshot.Snapshot, ignore []string) *tree {
	t := &tree{ctx: ctx, code: code, ignored: pathglob.Filter(ignore)}
	t.byName = sync.OnceValue(t.indexNames)
	t.siteRoots = sync.OnceValue(t.findSites)
	t.byStem = sync.OnceValue(t.indexStems)
	return t
}

func (t *tree) indexNames() map[string][]string {
	entries := t.code.Entries()
	names := make(map[string][]string, len(entries))
	folders := map[string]bool{}
	for _, e := range entries {
		for p := e.Path; p != "" && !folders[p]; {
			folder, name := path.Split(p)
			name = strings.ToLower(name)
			names[name] = append(names[name], p)
			if p != e.Path {
				folders[p] = true
			}
			p = strings.TrimSuffix(folder, "/")
		}
	}
	return names
}

// named lists the files and folders with this last name, in any case.
func (t *tree) named(name string) []string { return t.byName()[strings.ToLower(name)] }

// text reads a file, if there is one and it holds text.
func (t *tree) text(name string) (string, bool) {
	text, err := t.code.Text(t.ctx, name)
	if !snapshot.Unreadable(err) {
		t.record(err)
	}
	return text, err == nil
}

// absence is a search that the owner can read and repeat. The parsers decide what is missing, so where a search this
// plain would match something else, the finding goes without it.
func (t *tree) absence(search, file string) finding.Evidence {
	if text, _ := t.text(file); regexp.MustCompile("(?m)" + search).MatchString(text) {
		return finding.Evidence{}
	}
	return finding.Evidence{Absent: search, In: file}
}

// record keeps the first fault in reading, so that it fails the check instead of passing for an absence.
func (t *tree) record(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = cmp.Or(t.failure, err)
}

func (t *tree) err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return cmp.Or(t.failure, t.ctx.Err())
}

func (t *tree) isFile(name string) bool {
	_, ok := t.code.Stat(name)
	return ok
}

func (t *tree) isDir(name string) bool { return name == "." || t.code.IsDir(name) }

// mayExist is also true below a symlink or a submodule, where the snapshot cannot see.
func (t *tree) mayExist(name string) bool {
	_, hidden := t.code.Above(name)
	return hidden || t.isFile(name) || t.isDir(name)
}

// excused reports whether a path may rightly be absent: git ignores it, a tool fetches it or the owner said so.
func (t *tree) excused(name string) bool {
	return t.gitIgnores(name) || t.code.Vendored(name) || t.ignored(name)
}

// above lists the folders that hold a path, nearest first, ending with ".".
func above(name string) []string {
	var folders []string
	for name != "." && name != "/" {
		name = path.Dir(name)
		folders = append(folders, name)
	}
	return folders
}

// outside reports whether a clean relative path climbs out of the repository.
func outside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

// clamp reads a path from the repository's top, and drops the steps that would climb out of it.
func clamp(name string) string { return path.Join(".", path.Clean("/"+name)) }

// memo computes each key's value once.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
