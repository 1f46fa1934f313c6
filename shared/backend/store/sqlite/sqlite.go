// Package sqlite is the store.Backend of a laptop: one file, which several processes may share.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/store"
)

// Store is an open database.
type Store struct{ db *sql.DB }

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

// Get implements store.Backend.
func (s *Store) Get(ctx context.Context, partition, key string) (store.Item, error) {
	if err := store.CheckKey(partition, key); err != nil {
		return store.Item{}, err
	}
	item := store.Item{Partition: partition, Key: key}
	row := s.db.QueryRowContext(ctx, "SELECT version, value FROM items WHERE pk = ? AND sk = ?", partition, key)
	switch err := row.Scan(&item.Version, &item.Value); {
	case errors.Is(err, sql.ErrNoRows):
		return store.Item{}, store.ErrNotFound
	case err != nil:
		return store.Item{}, fmt.Errorf("read %s %s: %w", partition, key, err)
	}
	return item, nil
}

// List implements store.Backend.
func (s *Store) List(ctx context.Context, partition, prefix, after string) (store.Page, error) {
	if err := store.CheckList(partition, prefix, after); err != nil {
		return store.Page{}, err
	}
	// A range uses the index and has no wildcards. No UTF-8 holds the byte 0xff, and the least key
	// above after is after with a zero byte.
	items, err := s.between(ctx, partition, max(prefix, after+"\x00"), prefix+"\xff")
	if err != nil {
		return store.Page{}, fmt.Errorf("list %s: %w", partition, err)
	}
	return store.PageOf(items), nil
}

func (s *Store) between(ctx context.Context, partition, from, below string) ([]store.Item, error) {
	rows, err := s.db.QueryContext(ctx,
		"SELECT sk, version, value FROM items WHERE pk = ? AND sk >= ? AND sk < ? ORDER BY sk LIMIT ?",
		partition, from, below, store.PageSize+1)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []store.Item
	for rows.Next() {
		item := store.Item{Partition: partition}
		if err := rows.Scan(&item.Key, &item.Version, &item.Value); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// Commit implements store.Backend.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.CheckWrites(writes); err != nil {
		return err
	}
	err := s.transact(ctx, func(tx *sql.Tx) error {
		for _, w := range writes {
			if err := apply(ctx, tx, w); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("save records: %w", err)
	}
	return nil
}

func apply(ctx context.Context, tx *sql.Tx, w store.Write) error {
	var version int64
	err := tx.QueryRowContext(ctx, "SELECT version FROM items WHERE pk = ? AND sk = ?", w.Partition, w.Key).Scan(&version)
	switch {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return err
	case version != w.Version:
		return store.ErrConflict
	case w.Delete:
		_, err = tx.ExecContext(ctx, "DELETE FROM items WHERE pk = ? AND sk = ?", w.Partition, w.Key)
	default:
		_, err = tx.ExecContext(ctx, "INSERT OR REPLACE INTO items (pk, sk, version, value) VALUES (?, ?, ?, ?)",
			w.Partition, w.Key, w.Version+1, w.Value)
	}
	return err
}

// transact runs work while holding the database's write lock.
func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit, and work's error matters more.
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
