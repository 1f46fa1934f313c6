// Package tarball makes a snapshot from a commit's archive, as GitHub serves it.
//
// An archive is not the commit: attributes can leave files out (export-ignore) or rewrite them
// (export-subst). So the git tree says what exists, and the archive only supplies contents whose
// blob id the tree names. Anything else is snapshot.ErrUnavailable, and proves nothing absent.
// Nothing is extracted: contents go into one spool file, and no path in the archive reaches the disk.
package tarball

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// maxHeaders leaves room for the folders around the largest number of files.
const maxHeaders = 4 * snapshot.MaxFiles

// Load reads a gzipped archive of commit. The tree lists its files, links and submodules. If that
// list was truncated, the archive adds to it and the snapshot stays marked as truncated.
// Contents are kept in scratchDir until the snapshot is closed.
func Load(ctx context.Context, commit string, tree []snapshot.Entry, treeTruncated bool, archive io.Reader, scratchDir string) (*snapshot.Snapshot, error) {
	l := loader{
		tree:   snapshot.Tree{Commit: commit, Entries: slices.Clone(tree), Truncated: treeTruncated},
		listed: make(map[string]string, len(tree)),
	}
	for _, e := range tree {
		l.listed[e.Path] = e.ID
		l.treeBytes += e.Size
	}
	err := snapshot.CheckSize(len(tree), l.treeBytes)
	if err != nil {
		return nil, err
	}
	if l.spool, err = newSpool(scratchDir); err != nil {
		return nil, err
	}
	if err := l.read(ctx, archive); err != nil {
		return nil, errors.Join(fmt.Errorf("read the archive of %s: %w", commit, err), l.spool.Close())
	}
	return snapshot.New(l.tree, l.spool), nil
}

type loader struct {
	tree      snapshot.Tree
	listed    map[string]string // blob ids by path
	treeBytes int64
	spool     *spool
	buffer    bytes.Buffer
}

func (l *loader) read(ctx context.Context, archive io.Reader) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	// Headers take space too, so the stream as a whole has a bound.
	stream := io.LimitReader(unzipped, 2*snapshot.MaxBytes)
	files := tar.NewReader(stream)
	var size int64
	for range maxHeaders {
		if err := ctx.Err(); err != nil {
			return err
		}
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // the checksum at the end shows a download that was cut
			return err
		}
		if err != nil {
			return err
		}
		size += min(max(header.Size, 0), snapshot.MaxBytes+1)
		if err := snapshot.CheckSize(len(l.tree.Entries), size); err != nil {
			return err
		}
		if err := l.member(header, files); err != nil {
			return err
		}
	}
	return snapshot.CheckSize(maxHeaders, size)
}

func (l *loader) member(header *tar.Header, body io.Reader) error {
	e := snapshot.Entry{Size: header.Size}
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		if made := header.PAXRecords["comment"]; made != "" && made != l.tree.Commit {
			return fmt.Errorf("it was made from another commit, %q", made)
		}
		return nil
	case tar.TypeSymlink:
		e.Mode, e.Size, body = snapshot.Symlink, int64(len(header.Linkname)), strings.NewReader(header.Linkname)
	case tar.TypeReg:
		if header.Mode&0o100 != 0 {
			e.Mode = snapshot.Executable
		}
	default:
		return nil
	}

	_, e.Path, _ = strings.Cut(header.Name, "/") // below one top folder, whatever its name
	want, listed := l.listed[e.Path]
	switch {
	case listed && e.Size <= snapshot.MaxFileBytes:
		return l.supply(want, body)
	case !listed && l.tree.Truncated && validPath(e.Path):
		return l.add(e, body)
	}
	return nil
}

// supply keeps the contents of a listed file if they are the ones that were committed.
func (l *loader) supply(want string, body io.Reader) error {
	data, err := l.readAll(body)
	if err != nil {
		return err
	}
	if l.blobID(data) != want {
		// The attribute eol=crlf changes line ends on the way into an archive.
		if data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")); l.blobID(data) != want {
			return nil
		}
	}
	return l.spool.put(want, data)
}

// add lists a file that a truncated tree left out.
func (l *loader) add(e snapshot.Entry, body io.Reader) error {
	if e.Size > snapshot.MaxFileBytes {
		id := snapshot.BlobHash(l.tree.Commit, e.Size)
		if _, err := io.Copy(id, body); err != nil {
			return err
		}
		e.ID = hex.EncodeToString(id.Sum(nil))
	} else {
		data, err := l.readAll(body)
		if err != nil {
			return err
		}
		e.ID = l.blobID(data)
		if err := l.spool.put(e.ID, data); err != nil {
			return err
		}
	}
	l.tree.Entries, l.listed[e.Path] = append(l.tree.Entries, e), e.ID
	l.treeBytes += e.Size
	return snapshot.CheckSize(len(l.tree.Entries), l.treeBytes)
}

// readAll returns a buffer that is valid until the next call.
func (l *loader) readAll(body io.Reader) ([]byte, error) {
	l.buffer.Reset()
	_, err := l.buffer.ReadFrom(body)
	return l.buffer.Bytes(), err
}

func (l *loader) blobID(data []byte) string {
	id := snapshot.BlobHash(l.tree.Commit, int64(len(data)))
	id.Write(data)
	return hex.EncodeToString(id.Sum(nil))
}

// validPath reports whether a commit could hold this path.
func validPath(path string) bool {
	return path != "." && fs.ValidPath(path) && !slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
}
