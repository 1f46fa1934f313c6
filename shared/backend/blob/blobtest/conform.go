// Package blobtest has the suite that every blob.Store passes.
package blobtest

import (
	"bytes"
	"testing"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/testenv"
)

// Conform checks an empty store against the contract of blob.Store.
func Conform(t *testing.T, s blob.Store) {
	ctx := t.Context()
	for _, key := range []string{"a", "runs/1/é #%41+&.md"} {
		for _, data := range []string{"\x00\xff\r\n", ""} {
			testenv.Want(t, s.Put(ctx, key, []byte(data)), nil)
			if got, err := s.Get(ctx, key); err != nil || string(got) != data {
				t.Errorf("%q holds %q, %v; want %q", key, got, err, data)
			}
		}
		testenv.Want(t, s.Delete(ctx, key), nil)
		testenv.Want(t, s.Delete(ctx, key), nil)
		_, err := s.Get(ctx, key)
		testenv.Want(t, err, blob.ErrNotFound)
	}
	for _, key := range []string{"", ".", "../a", "a/../../b", "a//b", "a/", "..\\a", "c:a", "a\n"} {
		_, err := s.Get(ctx, key)
		testenv.Want(t, err, blob.ErrBadKey)
		testenv.Want(t, s.Put(ctx, key, nil), blob.ErrBadKey)
		testenv.Want(t, s.Delete(ctx, key), blob.ErrBadKey)
	}
	const size = 64 << 10
	testenv.Race(t, 50, nil, func(i int) error {
		if err := s.Put(ctx, "raced", bytes.Repeat([]byte{byte(i)}, size)); err != nil {
			return err
		}
		got, err := s.Get(ctx, "raced")
		if err == nil && (len(got) != size || bytes.Count(got, got[:1]) != size) {
			t.Error("read a mixture of writes")
		}
		return err
	})
}
