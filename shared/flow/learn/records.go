package learn

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/record"
)

type pointer[T any] interface {
	*T
	record.Record
}

// addNew stores the records that the repository does not have yet, calling prepare on each, and returns how many it
// added.
func addNew[T any, P pointer[T]](ctx context.Context, db *record.DB, repo string, all []P, id func(P) string, prepare func(P)) (added int, err error) {
	stored, err := record.List[T, P](ctx, db, record.Prefix(repo))
	if err != nil {
		return 0, err
	}
	known := map[string]bool{}
	for _, r := range stored {
		known[id(r)] = true
	}
	var fresh []P
	for _, r := range all {
		if !known[id(r)] {
			prepare(r)
			known[id(r)], fresh = true, append(fresh, r)
		}
	}
	for some := range slices.Chunk(fresh, perCommit) {
		var count int
		err := db.Update(ctx, func(tx *record.Tx) error {
			count = 0
			for _, r := range some {
				if raced, err := record.Find[T, P](ctx, db, id(r)); err != nil {
					return err
				} else if raced == nil {
					count++
					tx.Put(r)
				}
			}
			return nil
		})
		if err != nil {
			return added, err
		}
		added += count
	}
	return added, nil
}

// deleteStale deletes as many of a repository's stale records as fit in one commit. The next call deletes more.
func deleteStale[T any, P pointer[T]](ctx context.Context, db *record.DB, repo string, stale func(P) bool) error {
	return db.Update(ctx, func(tx *record.Tx) error {
		all, err := record.List[T, P](ctx, db, record.Prefix(repo))
		all = slices.DeleteFunc(all, func(r P) bool { return !stale(r) })
		for _, r := range all[:min(len(all), perCommit)] {
			tx.Delete(r)
		}
		return err
	})
}
