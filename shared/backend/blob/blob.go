// Package blob is the contract for what is too large for a record: transcripts, briefings and
// patches. The adapters are blob/dir and blob/s3; blob/blobtest has the suite they pass.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
)

var (
	// ErrNotFound means that no blob has the key.
	ErrNotFound = errors.New("no such blob")
	// ErrBadKey means that CheckKey refused the key.
	ErrBadKey = errors.New("not a blob key")
)

// Store keeps bytes by key, and is safe for concurrent use. Keys are like file paths: one key
// must not be a folder of another.
type Store interface {
	// Get returns a blob, or ErrNotFound.
	Get(ctx context.Context, key string) ([]byte, error)
	// Put stores or replaces a blob. A reader sees the old bytes or the new, never a mixture.
	Put(ctx context.Context, key string, data []byte) error
	// Delete removes a blob if there is one.
	Delete(ctx context.Context, key string) error
}

const (
	maxKey  = 1024 // S3's limit
	maxName = 255  // a file system's
)

// CheckKey accepts a relative, slash-separated path that S3 and every file system can hold.
func CheckKey(key string) error {
	unportable := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`\:*?"<>|`, r) }
	if !fs.ValidPath(key) || key == "." || len(key) > maxKey || strings.ContainsFunc(key, unportable) {
		return fmt.Errorf("%w: %.80q must be a plain relative path like runs/42/brief.md", ErrBadKey, key)
	}
	for name := range strings.SplitSeq(key, "/") {
		if len(name) > maxName {
			return fmt.Errorf("%w: a name in %.80q is over %d bytes", ErrBadKey, key, maxName)
		}
	}
	return nil
}
