package snapshot

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
)

// Change writes or deletes one file.
type Change struct {
	Path   string
	Data   []byte
	Delete bool
}

// With returns the snapshot as it would be after the changes, which apply in order. The result
// keeps the commit id and borrows the source: closing it does nothing.
func (s *Snapshot) With(changes ...Change) *Snapshot {
	added := make(map[string][]byte, len(s.added)+len(changes))
	maps.Copy(added, s.added)
	touched := make(map[string]bool, len(changes))
	for _, c := range changes {
		touched[c.Path] = true
		if c.Delete {
			delete(added, c.Path)
		} else {
			added[c.Path] = append([]byte{}, c.Data...)
		}
	}

	tree := s.tree
	tree.Entries = make([]Entry, 0, len(s.tree.Entries)+len(touched))
	for _, e := range s.tree.Entries {
		if !touched[e.Path] {
			tree.Entries = append(tree.Entries, e)
		}
	}
	for path := range touched {
		data, written := added[path]
		if !written {
			continue
		}
		id := BlobHash(tree.Commit, int64(len(data)))
		id.Write(data)
		e := Entry{Path: path, ID: hex.EncodeToString(id.Sum(nil)), Size: int64(len(data))}
		if old, _ := s.Stat(path); old.Mode == Executable {
			e.Mode = Executable
		}
		tree.Entries = append(tree.Entries, e)
	}
	next := New(tree, borrowed{s.source})
	next.added, next.changed = added, s.changed || len(changes) > 0
	for i, e := range s.tree.Entries { // searches need not load again what did not change
		if f := s.index.files[i].Load(); f != nil && !touched[e.Path] {
			j, _ := next.position(e.Path)
			next.index.files[j].Store(f)
		}
	}
	next.index.room.Store(s.index.room.Load())
	return next
}

// FromFiles returns a snapshot of files held in memory, by path. Its commit id is a hash of them.
func FromFiles(files map[string]string) *Snapshot {
	changes := make([]Change, 0, len(files))
	for path, text := range files {
		changes = append(changes, Change{Path: path, Data: []byte(text)})
	}
	s := New(Tree{}, empty{}).With(changes...)
	id := sha1.New()
	for _, e := range s.tree.Entries {
		fmt.Fprintf(id, "%s %s\x00", e.ID, e.Path)
	}
	s.tree.Commit = hex.EncodeToString(id.Sum(nil))
	s.changed = false
	return s
}

// Changed reports whether With has laid changes over the commit.
func (s *Snapshot) Changed() bool { return s.changed }

// BlobHash returns a hash that, given size bytes, sums to their blob id in the repository of commit.
func BlobHash(commit string, size int64) hash.Hash {
	h := sha1.New()
	if len(commit) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// borrowed wraps a source so that Close does nothing, since its owner closes it.
type borrowed struct{ Source }

func (borrowed) Close() error { return nil }

// empty is a source that holds nothing.
type empty struct{}

func (empty) Read(_ context.Context, entries []Entry) ([][]byte, error) {
	return make([][]byte, len(entries)), nil
}

func (empty) Close() error { return nil }
