package store

import (
	"fmt"
	"unicode/utf8"
)

// The limits fit inside DynamoDB's. Every back end applies them, so what works on a laptop works on AWS.
const (
	MaxWrites = 100       // writes in a commit
	MaxValue  = 384 << 10 // bytes in a value
	MaxCommit = 3 << 20   // bytes in all the values of a commit
	MaxKey    = 1024      // bytes in a partition's name, and in a key
	PageSize  = 100       // items in a page
)

// CheckKey refuses, with ErrInvalid, a partition or key that is empty, too long or not UTF-8.
func CheckKey(partition, key string) error {
	if key == "" {
		return fmt.Errorf("%w: the key is empty", ErrInvalid)
	}
	return CheckList(partition, key, "")
}

// CheckList is CheckKey for a listing, whose prefix and starting point may be empty.
func CheckList(partition, prefix, after string) error {
	if partition == "" {
		return fmt.Errorf("%w: the partition is empty", ErrInvalid)
	}
	for _, name := range []string{partition, prefix, after} {
		if len(name) > MaxKey || !utf8.ValidString(name) {
			return fmt.Errorf("%w: %.60q is not UTF-8 of at most %d bytes", ErrInvalid, name, MaxKey)
		}
	}
	return nil
}

// CheckWrites refuses, with ErrInvalid, a commit that breaks a limit or names an item twice.
func CheckWrites(writes []Write) error {
	if len(writes) > MaxWrites {
		return fmt.Errorf("%w: %d writes in one commit; the limit is %d", ErrInvalid, len(writes), MaxWrites)
	}
	seen := make(map[[2]string]bool, len(writes))
	size := 0
	for _, w := range writes {
		if err := CheckKey(w.Partition, w.Key); err != nil {
			return err
		}
		id := [2]string{w.Partition, w.Key}
		switch {
		case seen[id]:
			return fmt.Errorf("%w: %q is written twice in one commit", ErrInvalid, id)
		case w.Version < 0:
			return fmt.Errorf("%w: %q has a negative version", ErrInvalid, id)
		case len(w.Value) > MaxValue:
			return fmt.Errorf("%w: %q holds %d bytes; the limit is %d", ErrInvalid, id, len(w.Value), MaxValue)
		}
		seen[id] = true
		size += len(w.Value)
	}
	if size > MaxCommit {
		return fmt.Errorf("%w: %d bytes in one commit; the limit is %d", ErrInvalid, size, MaxCommit)
	}
	return nil
}
