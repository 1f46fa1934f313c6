// Package storetest has the suite that every back end passes.
package storetest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/testenv"
)

// Conform checks an empty back end against the contract of store.Backend.
func Conform(t *testing.T, backend store.Backend) {
	for name, check := range map[string]func(suite){
		"versions": suite.versions, "atomicity": suite.atomicity, "prefixes": suite.prefixes,
		"paging": suite.paging, "race": suite.race, "limits": suite.limits,
	} {
		t.Run(name, func(t *testing.T) { check(suite{t, backend, name}) })
	}
}

// suite is one check, in a partition of its own.
type suite struct {
	t         *testing.T
	backend   store.Backend
	partition string
}

func (s suite) put(key string, version int64, value string) store.Write {
	return store.Write{Partition: s.partition, Key: key, Version: version, Value: []byte(value)}
}

func (s suite) remove(key string, version int64) store.Write {
	return store.Write{Partition: s.partition, Key: key, Version: version, Delete: true}
}

func (s suite) many(n int, value string) (writes []store.Write) {
	for i := range n {
		writes = append(writes, s.put(fmt.Sprintf("k%03d", i), 0, value))
	}
	return writes
}

func (s suite) commit(want error, writes ...store.Write) {
	s.t.Helper()
	testenv.Want(s.t, s.backend.Commit(s.t.Context(), writes), want)
}

// holds checks an item; version 0 means that it is absent.
func (s suite) holds(key string, version int64, value string) {
	s.t.Helper()
	item, err := s.backend.Get(s.t.Context(), s.partition, key)
	if version == 0 {
		testenv.Want(s.t, err, store.ErrNotFound)
	} else if err != nil || item.Key != key || item.Version != version || !bytes.Equal(item.Value, []byte(value)) {
		s.t.Fatalf("%.20q is version %d, %.20q, %v; want version %d, %.20q", key, item.Version, item.Value, err, version, value)
	}
}

func (s suite) versions() {
	s.commit(nil)
	s.commit(store.ErrConflict, s.put("a", 1, "x"))
	s.commit(nil, s.put("a", 0, "\x00\xff"), s.put("empty", 0, ""), s.remove("absent", 0))
	s.holds("a", 1, "\x00\xff")
	s.holds("empty", 1, "")
	s.commit(nil, s.put("a", 1, "two"))
	for _, stale := range []int64{0, 1, 3} {
		s.commit(store.ErrConflict, s.put("a", stale, "x"))
		s.commit(store.ErrConflict, s.remove("a", stale))
	}
	s.holds("a", 2, "two")
	s.commit(nil, s.remove("a", 2))
	s.holds("a", 0, "")
}

func (s suite) atomicity() {
	s.commit(nil, s.put("a", 0, "a"), s.put("z", 0, "z"))
	s.commit(store.ErrConflict, s.remove("a", 1), s.put("b", 0, "b"), s.put("z", 0, "x"))
	s.holds("a", 1, "a")
	s.holds("b", 0, "")
}

func (s suite) prefixes() {
	keys := []string{"A", "a", "a b", "a#1", "a%", "a%b", "a'", "a*", "a/1", "a[", "a\\", "a_", "ab", "aé", "a\uffff", "a\U0010ffffz", "b"}
	for _, key := range keys {
		s.commit(nil, s.put(key, 0, key), store.Write{Partition: s.partition + "2", Key: key})
	}
	for _, prefix := range append(keys, "", "c") {
		for _, after := range []string{"", "a%", "b"} {
			page, err := s.backend.List(s.t.Context(), s.partition, prefix, after)
			want := slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return !strings.HasPrefix(k, prefix) || k <= after })
			if err != nil || !slices.EqualFunc(page.Items, want, func(i store.Item, k string) bool { return i.Key == k && string(i.Value) == k }) {
				s.t.Errorf("prefix %q after %q: got %v, %v; want %q", prefix, after, page.Items, err, want)
			}
		}
	}
}

func (s suite) paging() {
	writes := s.many(store.PageSize+5, "v")
	for batch := range slices.Chunk(writes, store.MaxWrites) {
		s.commit(nil, batch...)
	}
	page, err := s.backend.List(s.t.Context(), s.partition, "k", "")
	if err != nil || len(page.Items) != store.PageSize || page.Next == "" {
		s.t.Errorf("first page: %d items, next %q, %v", len(page.Items), page.Next, err)
	}
	all, err := store.All(s.t.Context(), s.backend, s.partition, "k")
	if err != nil || !slices.EqualFunc(all, writes, func(i store.Item, w store.Write) bool { return i.Key == w.Key }) {
		s.t.Errorf("listed %d items, %v; want %d in order", len(all), err, len(writes))
	}
}

func (s suite) race() {
	for version := range int64(2) {
		winners := testenv.Race(s.t, 50, store.ErrConflict, func(i int) error {
			return s.backend.Commit(s.t.Context(), []store.Write{s.put("a", version, fmt.Sprint(i))})
		})
		if len(winners) != 1 {
			s.t.Fatalf("winners: %v", winners)
		}
		s.holds("a", version+1, fmt.Sprint(winners[0]))
	}
}

func (s suite) limits() {
	key, value := strings.Repeat("k", store.MaxKey), strings.Repeat("v", store.MaxValue)
	for _, bad := range []store.Write{
		s.put("", 0, ""), s.put(key+"k", 0, ""), s.put("\xff", 0, ""), s.put("b", -1, ""),
		s.put("b", 0, value+"v"), s.put("a", 0, "twice"), {Key: "b"},
	} {
		s.commit(store.ErrInvalid, s.put("a", 0, ""), bad)
	}
	s.commit(store.ErrInvalid, s.many(store.MaxWrites+1, "")...)
	s.commit(store.ErrInvalid, s.many(store.MaxCommit/store.MaxValue+1, value)...)
	s.holds("a", 0, "")
	s.commit(nil, s.put(key, 0, value))
	s.holds(key, 1, value)
}
