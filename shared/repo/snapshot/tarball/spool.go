package tarball

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// spool is a snapshot.Source over one temporary file that holds the blobs end to end.
type spool struct {
	file    *os.File
	removed bool
	extents map[string]extent // by blob id
	size    int64
}

type extent struct{ offset, size int64 }

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "snapshot-*")
	if err != nil {
		return nil, fmt.Errorf("make room for the archive: %w", err)
	}
	// Removing the file while it is open, where the system allows it, leaves nothing behind if the process is killed.
	return &spool{file: file, removed: os.Remove(file.Name()) == nil, extents: map[string]extent{}}, nil
}

func (s *spool) put(id string, data []byte) error {
	if _, held := s.extents[id]; held {
		return nil
	}
	s.extents[id] = extent{s.size, int64(len(data))}
	s.size += int64(len(data))
	_, err := s.file.Write(data)
	return err
}

func (s *spool) Read(ctx context.Context, entries []snapshot.Entry) ([][]byte, error) {
	contents := make([][]byte, len(entries))
	for i, e := range entries {
		at, held := s.extents[e.ID]
		if !held {
			continue
		}
		contents[i] = make([]byte, at.size)
		if _, err := s.file.ReadAt(contents[i], at.offset); err != nil {
			return nil, err
		}
	}
	return contents, ctx.Err()
}

func (s *spool) Close() error {
	err := s.file.Close()
	if err != nil || s.removed {
		return ignoreClosed(err)
	}
	return os.Remove(s.file.Name())
}

// ignoreClosed lets a snapshot be closed twice.
func ignoreClosed(err error) error {
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	return err
}
