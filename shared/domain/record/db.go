// Package record is Saturday's memory: typed, versioned records over any store back end.
//
// Each kind of record has a partition of its own, so a cloud role can be granted one kind and not another.
// The key of a record that belongs to a repository starts with that repository's Tag.
package record

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/store"
)

// ErrNotFound is returned by Get for a record that does not exist.
var ErrNotFound = store.ErrNotFound

// Record is any of the types in this package that embed Meta.
type Record interface {
	partition() string
	key() string
	meta() *Meta
}

// Meta remembers which version of a record was read. Writing it back succeeds only if that is still the latest,
// and writing a record that was never read succeeds only if there is none.
type Meta struct{ version int64 }

func (m *Meta) meta() *Meta { return m }

// Stored reports whether the record came from the store.
func (m *Meta) Stored() bool { return m.version > 0 }

type pointer[T any] interface {
	*T
	Record
}

// DB reads and writes records.
type DB struct{ backend store.Backend }

// Open puts records on top of a back end.
func Open(backend store.Backend) *DB { return &DB{backend} }

// Get reads one record by its key.
func Get[T any, P pointer[T]](ctx context.Context, db *DB, key string) (P, error) {
	partition := P(new(T)).partition()
	item, err := db.backend.Get(ctx, partition, key)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", partition, key, err)
	}
	return decode[T, P](item)
}

// Find is Get for a record that may well be absent. It then returns nil and no error.
func Find[T any, P pointer[T]](ctx context.Context, db *DB, key string) (P, error) {
	found, err := Get[T, P](ctx, db, key)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}

// List reads the records whose keys start with prefix, in key order.
func List[T any, P pointer[T]](ctx context.Context, db *DB, prefix string) ([]P, error) {
	partition := P(new(T)).partition()
	items, err := store.All(ctx, db.backend, partition, prefix)
	if err != nil {
		return nil, fmt.Errorf("listing %s records: %w", partition, err)
	}
	var all []P
	for _, item := range items {
		one, err := decode[T, P](item)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// Tx gathers writes that are committed together or not at all.
type Tx struct {
	changes []change
}

type change struct {
	record Record
	remove bool
}

// Put writes records as they stand when the transaction commits.
func (tx *Tx) Put(records ...Record) {
	for _, r := range records {
		tx.add(change{record: r})
	}
}

// Delete removes a record that was read.
func (tx *Tx) Delete(r Record) { tx.add(change{record: r, remove: true}) }

// Effects lists the effects that the transaction stores.
func (tx *Tx) Effects() []*Effect {
	var effects []*Effect
	for _, c := range tx.changes {
		if e, ok := c.record.(*Effect); ok && !c.remove {
			effects = append(effects, e)
		}
	}
	return effects
}

func (tx *Tx) add(next change) {
	for i, c := range tx.changes {
		if c.record == next.record {
			tx.changes[i] = next
			return
		}
	}
	tx.changes = append(tx.changes, next)
}

// Update runs change and commits what it put. If another writer got there first, change runs again,
// so it must read what it writes, and be right when it finds its own work already done.
func (db *DB) Update(ctx context.Context, change func(*Tx) error) error {
	// These tries are enough for fifty writers racing for one record.
	policy := retry.Policy{Tries: 64, FirstWait: 2 * time.Millisecond, LongestWait: 80 * time.Millisecond, Jitter: 1}
	return policy.Do(ctx, func() error {
		var tx Tx
		if err := change(&tx); err != nil {
			return err
		}
		err := db.commit(ctx, tx.changes)
		if errors.Is(err, store.ErrConflict) {
			return retry.Again(err)
		}
		return err
	})
}

func (db *DB) commit(ctx context.Context, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	indexes, err := db.indexChanges(ctx, changes)
	if err != nil {
		return err
	}
	changes = append(changes, indexes...)
	writes := make([]store.Write, len(changes))
	for i, c := range changes {
		r := c.record
		writes[i] = store.Write{Partition: r.partition(), Key: r.key(), Version: r.meta().version, Delete: c.remove}
		if !c.remove {
			if writes[i].Value, err = encode(r); err != nil {
				return err
			}
		}
	}
	if err := db.backend.Commit(ctx, writes); err != nil {
		return fmt.Errorf("storing %s %s: %w", writes[0].Partition, writes[0].Key, err)
	}
	for _, c := range changes {
		c.record.meta().version++
	}
	return nil
}
