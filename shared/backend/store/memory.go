package store

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
)

// Memory returns an empty back end that lives in this process.
func Memory() Backend { return &memory{items: map[address]Item{}} }

type address struct{ partition, key string }

type memory struct {
	mu    sync.Mutex
	items map[address]Item
}

func (m *memory) Get(ctx context.Context, partition, key string) (Item, error) {
	if err := cmp.Or(ctx.Err(), CheckKey(partition, key)); err != nil {
		return Item{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	item, ok := m.items[address{partition, key}]
	if !ok {
		return Item{}, ErrNotFound
	}
	item.Value = bytes.Clone(item.Value)
	return item, nil
}

func (m *memory) List(ctx context.Context, partition, prefix, after string) (Page, error) {
	if err := cmp.Or(ctx.Err(), CheckList(partition, prefix, after)); err != nil {
		return Page{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var items []Item
	for at, item := range m.items {
		if at.partition == partition && strings.HasPrefix(at.key, prefix) && at.key > after {
			item.Value = bytes.Clone(item.Value)
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Key, b.Key) })
	return PageOf(items), nil
}

func (m *memory) Commit(ctx context.Context, writes []Write) error {
	if err := cmp.Or(ctx.Err(), CheckWrites(writes)); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range writes {
		if m.items[address{w.Partition, w.Key}].Version != w.Version {
			return ErrConflict
		}
	}
	for _, w := range writes {
		at := address{w.Partition, w.Key}
		if w.Delete {
			delete(m.items, at)
			continue
		}
		m.items[at] = Item{Partition: w.Partition, Key: w.Key, Version: w.Version + 1, Value: bytes.Clone(w.Value)}
	}
	return nil
}
