package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	code "modernc.org/sqlite/lib"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// busyTimeout is how long a call waits for another process to finish writing.
const busyTimeout = 30 * time.Second

// Open opens the database at path, creating it for this user alone if it is absent, and brings
// its schema up to date. A database from a later release gives ErrNewer.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := open(ctx, path)
	if isCode(err, code.SQLITE_NOTADB) || isCode(err, code.SQLITE_CORRUPT) {
		return nil, fmt.Errorf("open %s: %w; restore it from a backup, or move it and the briefings folder away to start afresh", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return s, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all. Its side files copy the mode given here.
	err = privatefile.Create(filepath.Dir(path), filepath.Base(path), nil)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(path))
	if err != nil {
		return nil, err
	}
	// Goroutines queue for one connection in order, where SQLite's lock would have them poll.
	db.SetMaxOpenConns(1)
	s := &Store{db: db}
	if err = s.useWAL(ctx); err == nil {
		err = s.migrate(ctx, migrations())
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// address writes an absolute path as a URI, in which "?", "#" and "%" must be escaped.
func address(path string) string {
	options := url.Values{
		"_txlock": {"immediate"},
		// A record must survive a power cut, or the email or merge that it records could be repeated.
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "synchronous(FULL)"},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: options.Encode()}).String()
}

// useWAL lets readers and a writer work at once. When two processes make this change together,
// SQLite fails one without waiting, so the waiting is done here.
func (s *Store) useWAL(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, busyTimeout)
	defer cancel()
	for {
		_, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if !isCode(err, code.SQLITE_BUSY) {
			return err
		}
		if ended := retry.Sleep(ctx, 10*time.Millisecond); ended != nil {
			return errors.Join(err, ended)
		}
	}
}

func isCode(err error, primary int) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xff == primary
}
