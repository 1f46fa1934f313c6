package snapshot

import (
	"context"
	"math/bits"
	"runtime/debug"
	"strings"
	"sync/atomic"
)

// keptBytes bounds the text that searches keep in memory. Past it a file keeps only its filter,
// and is read again when that cannot rule it out.
// Under a memory limit it takes a fifth at most, which leaves room for the filters of the largest repository.
func keptBytes() int64 { return min(320<<20, debug.SetMemoryLimit(-1)/5) }

// index is what searches have learned about the files of a snapshot.
type index struct {
	files []atomic.Pointer[file] // by position in the tree; nil until loaded
	room  *atomic.Int64          // what is left of keptBytes
}

func newIndex(files int) index {
	x := index{make([]atomic.Pointer[file], files), new(atomic.Int64)}
	x.room.Store(keptBytes())
	return x
}

// file is an entry that is ready to search.
type file struct {
	err     error // why it has no text
	text    string
	dropped bool // text was not kept, to stay within keptBytes
	grams   grams
	// oddCase is set if the text has the Kelvin sign or the long s, the two non-ASCII letters that fold to ASCII ones.
	oddCase bool
}

// indexed returns the files at these positions, loading those that are new. It reloads dropped text if wanted says so.
func (s *Snapshot) indexed(ctx context.Context, positions []int, wanted func(*file) bool) ([]*file, error) {
	files := make([]*file, len(positions))
	var entries []Entry
	var places []int
	for j, i := range positions {
		files[j] = s.index.files[i].Load()
		if f := files[j]; f == nil || f.dropped && wanted(f) {
			entries, places = append(entries, s.tree.Entries[i]), append(places, j)
		}
	}
	contents, err := s.read(ctx, entries)
	if err != nil {
		return nil, err
	}
	for k, j := range places {
		f := &file{}
		f.text, f.err = contents[k].text(entries[k])
		if known := files[j]; known != nil {
			f.grams, f.oddCase = known.grams, known.oddCase
		} else {
			f.grams = newGrams(f.text)
			f.oddCase = strings.Contains(f.text, "\u212a") || strings.Contains(f.text, "\u017f")
			s.index.keep(positions[j], f)
		}
		files[j] = f
	}
	return files, nil
}

func (x index) keep(position int, f *file) {
	size := int64(len(f.text))
	if size > 0 && x.room.Add(-size) < 0 {
		x.room.Add(size)
		f, size = &file{dropped: true, grams: f.grams, oddCase: f.oddCase}, 0
	}
	if !x.files[position].CompareAndSwap(nil, f) {
		x.room.Add(size) // another search was first
	}
}

// grams is a Bloom filter of the four-byte runs in a text, blind to ASCII case. It takes about a
// tenth of the text's size, and spares a search most of the files that cannot match.
type grams []uint64

const gramBytes = 4

func newGrams(text string) grams {
	g := make(grams, 1<<bits.Len(uint(len(text)/128)))
	mask := uint32(len(g)*64 - 1)
	var run uint32
	for i := range len(text) {
		run = run<<8 | uint32(text[i]|0x20)
		bit := hashGram(run) & mask
		g[bit/64] |= 1 << (bit % 64)
	}
	return g
}

// hashGrams returns what mayHold needs to know of a literal: nothing if it is shorter than a run.
func hashGrams(literal string) []uint32 {
	var hashes []uint32
	var run uint32
	for i := range len(literal) {
		if run = run<<8 | uint32(literal[i]|0x20); i >= gramBytes-1 {
			hashes = append(hashes, hashGram(run))
		}
	}
	return hashes
}

func hashGram(run uint32) uint32 { return uint32(uint64(run) * 0x9e3779b97f4a7c15 >> 32) }

func (g grams) mayHold(hashes []uint32) bool {
	mask := uint32(len(g)*64 - 1)
	for _, hash := range hashes {
		if bit := hash & mask; g[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}
