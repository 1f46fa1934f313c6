// Package dir is the blob.Store of a laptop: each blob is a private file below one folder.
package dir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Store keeps blobs below a folder.
type Store struct{ root string }

// New returns the store at root, which the first Put creates.
func New(root string) *Store { return &Store{root: root} }

// Path says where a blob is kept, for showing to the owner.
func (s *Store) Path(key string) string { return filepath.Join(s.root, filepath.FromSlash(key)) }

// Get implements blob.Store.
func (s *Store) Get(ctx context.Context, key string) (data []byte, err error) {
	err = s.withFile(ctx, key, func(root *os.Root) error {
		data, err = root.ReadFile(key)
		return err
	})
	return data, err
}

// Put implements blob.Store.
func (s *Store) Put(ctx context.Context, key string, data []byte) error {
	if err := cmp.Or(ctx.Err(), blob.CheckKey(key)); err != nil {
		return err
	}
	if err := privatefile.Replace(s.root, filepath.FromSlash(key), data); err != nil {
		return fmt.Errorf("write %s: %w", s.Path(key), err)
	}
	return nil
}

// Delete implements blob.Store.
func (s *Store) Delete(ctx context.Context, key string) error {
	err := s.withFile(ctx, key, func(root *os.Root) error { return root.Remove(key) })
	if errors.Is(err, blob.ErrNotFound) {
		return nil
	}
	return err
}

// withFile calls use if key names a file, and otherwise returns blob.ErrNotFound.
func (s *Store) withFile(ctx context.Context, key string, use func(*os.Root) error) error {
	if err := cmp.Or(ctx.Err(), blob.CheckKey(key)); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return s.explain(key, err)
	}
	defer root.Close()
	if info, err := root.Stat(key); err == nil && info.IsDir() {
		return blob.ErrNotFound
	}
	return s.explain(key, use(root))
}

func (s *Store) explain(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return blob.ErrNotFound
	}
	return fmt.Errorf("%s: %w", s.Path(key), err)
}
