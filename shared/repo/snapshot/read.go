package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\n"

var (
	errOversize = fmt.Errorf("%w: larger than %d MB", ErrUnavailable, MaxFileBytes>>20)
	errLeftOut  = fmt.Errorf("%w: left out of this copy of the repository", ErrUnavailable)
	errLFS      = fmt.Errorf("%w: stored in Git LFS", ErrUnavailable)
)

// Bytes returns a file exactly as it is stored; for a symbolic link, that is its target.
func (s *Snapshot) Bytes(ctx context.Context, path string) ([]byte, error) {
	_, c, err := s.readOne(ctx, path)
	if err != nil {
		return nil, err
	}
	if c.err != nil {
		return nil, fmt.Errorf("%s: %w", path, c.err)
	}
	return c.data, nil
}

// Text returns a text file as Decode reads it, with LF line ends.
func (s *Snapshot) Text(ctx context.Context, path string) (string, error) {
	e, c, err := s.readOne(ctx, path)
	if err != nil {
		return "", err
	}
	text, err := c.text(e)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Each calls visit with the text of each entry, in order and one at a time, while it reads ahead.
// It skips entries that Text would refuse, and stops at the first error.
func (s *Snapshot) Each(ctx context.Context, entries []Entry, visit func(Entry, string) error) error {
	type file struct {
		entry Entry
		text  string
	}
	load := func(ctx context.Context, batch []Entry) ([]file, error) {
		contents, err := s.read(ctx, batch)
		files := make([]file, 0, len(contents))
		for i, c := range contents {
			if text, err := c.text(batch[i]); err == nil {
				files = append(files, file{batch[i], text})
			}
		}
		return files, err
	}
	size := func(e Entry) int64 { return e.Size }
	return inOrder(ctx, batches(entries, size), load, func(files []file) error {
		for _, f := range files {
			if err := visit(f.entry, f.text); err != nil {
				return err
			}
		}
		return nil
	})
}

// content is an entry's bytes, or the reason why they cannot be read.
type content struct {
	data []byte
	err  error
}

func (c content) text(e Entry) (string, error) {
	switch {
	case e.Mode == Symlink:
		return "", fmt.Errorf("%w: it is a symbolic link", ErrNotText)
	case c.err != nil:
		return "", c.err
	}
	text := Decode(c.data)
	// Like git, take a NUL near the start as the sign of a binary file.
	if strings.IndexByte(text[:min(len(text), 8000)], 0) >= 0 {
		return "", ErrNotText
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.HasPrefix(text, lfsPointer) {
		return "", errLFS
	}
	return text, nil
}

func (s *Snapshot) readOne(ctx context.Context, path string) (Entry, content, error) {
	e, ok := s.Stat(path)
	if !ok {
		return e, content{}, fmt.Errorf("%s: %w", path, ErrNotFound)
	}
	contents, err := s.read(ctx, []Entry{e})
	if err != nil {
		return e, content{}, err
	}
	return e, contents[0], nil
}

// read fails only when the source does; what is wrong with one entry is in its content.
func (s *Snapshot) read(ctx context.Context, entries []Entry) ([]content, error) {
	contents := make([]content, len(entries))
	var wanted []Entry
	var places []int
	for i, e := range entries {
		data, added := s.added[e.Path]
		switch {
		case e.Mode == Submodule:
			contents[i].err = fmt.Errorf("%w: it is a submodule", ErrNotText)
		case e.Size > MaxFileBytes:
			contents[i].err = errOversize
		case added:
			contents[i].data = bytes.Clone(data)
		default:
			wanted, places = append(wanted, e), append(places, i)
		}
	}
	if len(wanted) == 0 {
		return contents, nil
	}
	blobs, err := s.source.Read(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("read files of commit %s: %w", s.tree.Commit, err)
	}
	for j, data := range blobs {
		contents[places[j]].data = data
		if data == nil {
			contents[places[j]].err = errLeftOut
		}
	}
	return contents, nil
}
