// Package privatefile writes files that only their owner can read and that appear whole or not at
// all. A name is relative to a folder and cannot lead out of it, even through a symbolic link.
package privatefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a file, over any that is there.
func Replace(dir, name string, data []byte) error {
	return publish(dir, name, data, (*os.Root).Rename)
}

// Create writes a file only if there is none. Of racing callers, all but one get fs.ErrExist.
func Create(dir, name string, data []byte) error {
	if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
		return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
	}
	return publish(dir, name, data, (*os.Root).Link)
}

func publish(dir, name string, data []byte, place func(root *os.Root, draft, name string) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), ".draft-"+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer root.Remove(draft) //nolint:errcheck // After a rename there is nothing to remove.
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return place(root, draft, name)
}
