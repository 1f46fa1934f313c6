// Package store is the contract between Saturday's records and the database under them: get,
// a paged list and an atomic conditional commit. The adapters are store/sqlite and store/dynamo;
// Memory is a third back end, and store/storetest has the suite that all three pass.
package store

import (
	"context"
	"errors"
)

var (
	// ErrNotFound means that no item has the key.
	ErrNotFound = errors.New("no such record")
	// ErrConflict means that an item was not at the version a write named. Nothing was written.
	ErrConflict = errors.New("a record changed since it was read")
	// ErrInvalid means that a key or a commit breaks a limit, so repeating the call cannot help.
	ErrInvalid = errors.New("the store cannot take this")
)

// Item is a stored value. Version starts at 1, and does so again after a delete.
type Item struct {
	Partition, Key string
	Version        int64
	Value          []byte
}

// Write changes one item, provided that it is still as it was read.
type Write struct {
	Partition, Key string
	// Version is the version that was read, or 0 if the item must be absent. The write stores Version+1.
	Version int64
	Value   []byte
	// Delete removes the item. With Version 0 it only asserts that the item is absent.
	Delete bool
}

// Page is part of a listing.
type Page struct {
	Items []Item
	// Next is the "after" of the following page, which may be empty. It is "" at the end.
	Next string
}

// Backend is a database. It is safe for concurrent use, and a read sees every finished commit.
type Backend interface {
	// Get returns one item, or ErrNotFound.
	Get(ctx context.Context, partition, key string) (Item, error)
	// List returns, in byte order, up to PageSize items whose keys start with prefix and sort after after.
	List(ctx context.Context, partition, prefix, after string) (Page, error)
	// Commit makes all the writes or none. After an error other than ErrConflict or ErrInvalid,
	// the caller cannot know whether they were made.
	Commit(ctx context.Context, writes []Write) error
}

// All follows a listing to its end.
func All(ctx context.Context, backend Backend, partition, prefix string) ([]Item, error) {
	var items []Item
	for after := ""; ; {
		page, err := backend.List(ctx, partition, prefix, after)
		if err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		if after = page.Next; after == "" {
			return items, nil
		}
	}
}

// PageOf makes a page from sorted items. Pass more than PageSize of them to show that the listing continues.
func PageOf(items []Item) Page {
	if len(items) <= PageSize {
		return Page{Items: items}
	}
	return Page{Items: items[:PageSize], Next: items[PageSize-1].Key}
}
