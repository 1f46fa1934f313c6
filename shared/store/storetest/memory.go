// Package storetest has an in-memory store.Backend and the suite that every back end passes.
package storetest

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/store"
)

// Memory returns an empty back end that lives in this process.
func Memory() store.Backend { return &memory{items: map[address]store.Item{}} }

type address struct{ partition, key string }

type memory struct {
	mu    sync.Mutex
	items map[address]store.Item
}

func (m *memory) Get(ctx context.Context, partition, key string) (store.Item, error) {
	if err := cmp.Or(ctx.Err(), store.CheckKey(partition, key)); err != nil {
		return store.Item{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	item, ok := m.items[address{partition, key}]
	if !ok {
		return store.Item{}, store.ErrNotFound
	}
	item.Value = bytes.Clone(item.Value)
	return item, nil
}

func (m *memory) List(ctx context.Context, partition, prefix, after string) (store.Page, error) {
	if err := cmp.Or(ctx.Err(), store.CheckList(partition, prefix, after)); err != nil {
		return store.Page{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var items []store.Item
	for at, item := range m.items {
		if at.partition == partition && strings.HasPrefix(at.key, prefix) && at.key > after {
			item.Value = bytes.Clone(item.Value)
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b store.Item) int { return strings.Compare(a.Key, b.Key) })
	return store.PageOf(items), nil
}

func (m *memory) Commit(ctx context.Context, writes []store.Write) error {
	if err := cmp.Or(ctx.Err(), store.CheckWrites(writes)); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range writes {
		if m.items[address{w.Partition, w.Key}].Version != w.Version {
			return store.ErrConflict
		}
	}
	for _, w := range writes {
		at := address{w.Partition, w.Key}
		if w.Delete {
			delete(m.items, at)
			continue
		}
		m.items[at] = store.Item{Partition: w.Partition, Key: w.Key, Version: w.Version + 1, Value: bytes.Clone(w.Value)}
	}
	return nil
}
