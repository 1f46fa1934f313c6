// Package holdout limits how often held-out cases are used, so that searches cannot overfit them. Each query is stored before it
// runs. After ten, the held-out cases become tune cases, and cases that no search has run replace them.
package holdout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
)

// ErrSpent means that the held-out set has answered all its queries, and too few fresh cases can replace it.
var ErrSpent = errors.New("the held-out set is spent")

// Usage tracks which of a suite's cases have been used for tuning, and how often the held-out ones were queried.
type Usage struct {
	DB    *record.DB
	Cases []score.Case
}

// Splits is the cases of one search, under the splits that they have now.
type Splits struct {
	Tune, Heldout, Test []score.Case
	// Left is how many more queries the held-out set will answer.
	Left int
}

// Assign picks up to most tune cases for a search, and records that they are seen. It prefers those
// seen before, which leaves the others fresh for a rotation.
func (u Usage) Assign(ctx context.Context, most int) (splits Splits, err error) {
	err = u.update(ctx, func(h *record.Heldout) error {
		if err := u.rotateIfSpent(h); err != nil {
			return err
		}
		splits = u.splits(h)
		seen, fresh := partition(splits.Tune, h.Seen)
		splits.Tune = append(seen, fresh...)[:min(most, len(splits.Tune))]
		h.Seen = union(h.Seen, fingerprints(splits.Tune))
		return nil
	})
	return splits, err
}

// Ask records a query and returns the cases to run it on. Repeating a key, as after a kill, counts once.
func (u Usage) Ask(ctx context.Context, key string) (splits Splits, err error) {
	err = u.update(ctx, func(h *record.Heldout) error {
		if !slices.Contains(h.Queries, key) {
			if err := u.rotateIfSpent(h); err != nil {
				return err
			}
			h.Queries = append(h.Queries, key)
		}
		splits = u.splits(h)
		splits.Tune = nil // only Assign returns tune cases, because it records them as seen
		h.Asked = union(h.Asked, fingerprints(splits.Heldout))
		return nil
	})
	return splits, err
}

func (u Usage) update(ctx context.Context, change func(*record.Heldout) error) error {
	if len(u.Cases) == 0 {
		return errors.New("the suite has no cases")
	}
	return u.DB.Update(ctx, func(tx *record.Tx) error {
		h, err := u.find(ctx)
		if err != nil {
			return err
		}
		tx.Put(h)
		return change(h)
	})
}

// find returns the stored record that shares most cases with the suite, so that editing a few cases does not reset the
// count.
func (u Usage) find(ctx context.Context) (*record.Heldout, error) {
	all, err := record.List[record.Heldout](ctx, u.DB, "")
	best, most := &record.Heldout{ID: slices.Min(fingerprints(u.Cases))}, 0
	for _, h := range all {
		if known, _ := partition(u.Cases, union(h.Seen, h.Asked, h.Promoted, []string{h.ID})); len(known) > most {
			best, most = h, len(known)
		}
	}
	return best, err
}

// splits assigns each case to its current split. It orders them by fingerprint, which is stable and unrelated to their
// names.
func (u Usage) splits(h *record.Heldout) Splits {
	cases := slices.Clone(u.Cases)
	slices.SortFunc(cases, func(a, b score.Case) int { return cmp.Compare(fingerprint(a), fingerprint(b)) })
	for i, c := range cases {
		switch {
		case has(h.Seen, c):
			cases[i].Split = score.Tune
		case has(h.Promoted, c) || has(h.Asked, c):
			cases[i].Split = score.Heldout
		}
	}
	return Splits{
		Tune: score.Only(score.Tune, cases), Heldout: score.Only(score.Heldout, cases), Test: score.Only(score.Test, cases),
		Left: gate.Queries - len(h.Queries),
	}
}

func (u Usage) rotateIfSpent(h *record.Heldout) error {
	if len(h.Queries) < gate.Queries {
		return nil
	}
	splits := u.splits(h)
	_, added := partition(splits.Heldout, h.Asked)
	_, fresh := partition(splits.Tune, h.Seen)
	if have := len(added) + len(fresh); have < gate.Fewest {
		return fmt.Errorf("%w: it has answered %d queries, and only %d cases that no search has run could replace it; add at least %d new held-out cases",
			ErrSpent, gate.Queries, have, gate.Fewest-have)
	}
	wanted := max(max(len(h.Asked), gate.Fewest)-len(added), 0)
	h.Promoted = union(fingerprints(added), fingerprints(fresh[:min(wanted, len(fresh))]))
	h.Seen, h.Asked, h.Queries = union(h.Seen, h.Asked), nil, nil
	h.Rotations++
	return nil
}

func fingerprint(c score.Case) string { return record.Fingerprint(c.ID, c.Text) }

func fingerprints(cases []score.Case) []string {
	prints := make([]string, len(cases))
	for i, c := range cases {
		prints[i] = fingerprint(c)
	}
	return prints
}

// union makes a sorted set, which has can search.
func union(sets ...[]string) []string {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

func has(set []string, c score.Case) bool {
	_, found := slices.BinarySearch(set, fingerprint(c))
	return found
}

func partition(cases []score.Case, set []string) (in, out []score.Case) {
	for _, c := range cases {
		if has(set, c) {
			in = append(in, c)
		} else {
			out = append(out, c)
		}
	}
	return in, out
}
