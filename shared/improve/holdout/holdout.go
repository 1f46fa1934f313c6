// Package holdout keeps a held-out set honest. Each query is stored before it runs. After ten, the set's cases
// join the tune cases, and tune cases that no search has run take their place.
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

// Usage counts the use of one suite's cases.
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
func (b Usage) Assign(ctx context.Context, most int) (hand Splits, err error) {
	err = b.update(ctx, func(h *record.Heldout) error {
		if err := b.rotateIfSpent(h); err != nil {
			return err
		}
		hand = b.splits(h)
		seen, fresh := partition(hand.Tune, h.Seen)
		hand.Tune = append(seen, fresh...)[:min(most, len(hand.Tune))]
		h.Seen = union(h.Seen, fingerprints(hand.Tune))
		return nil
	})
	return hand, err
}

// Ask records a query and returns the cases to run it on. Repeating a key, as after a kill, counts once.
func (b Usage) Ask(ctx context.Context, key string) (hand Splits, err error) {
	err = b.update(ctx, func(h *record.Heldout) error {
		if !slices.Contains(h.Queries, key) {
			if err := b.rotateIfSpent(h); err != nil {
				return err
			}
			h.Queries = append(h.Queries, key)
		}
		hand = b.splits(h)
		hand.Tune = nil // only Deal hands these out
		h.Asked = union(h.Asked, fingerprints(hand.Heldout))
		return nil
	})
	return hand, err
}

func (b Usage) update(ctx context.Context, change func(*record.Heldout) error) error {
	if len(b.Cases) == 0 {
		return errors.New("the suite has no cases")
	}
	return b.DB.Update(ctx, func(tx *record.Tx) error {
		h, err := b.find(ctx)
		if err != nil {
			return err
		}
		tx.Put(h)
		return change(h)
	})
}

// find picks the record that knows most of these cases, so that adding or editing a few resets nothing.
func (b Usage) find(ctx context.Context) (*record.Heldout, error) {
	all, err := record.List[record.Heldout](ctx, b.DB, "")
	best, most := &record.Heldout{ID: slices.Min(fingerprints(b.Cases))}, 0
	for _, h := range all {
		if known, _ := partition(b.Cases, union(h.Seen, h.Asked, h.Promoted, []string{h.ID})); len(known) > most {
			best, most = h, len(known)
		}
	}
	return best, err
}

// splits lists cases by fingerprint, an order that is fixed but has nothing to do with their names.
func (b Usage) splits(h *record.Heldout) Splits {
	cases := slices.Clone(b.Cases)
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

func (b Usage) rotateIfSpent(h *record.Heldout) error {
	if len(h.Queries) < gate.Queries {
		return nil
	}
	hand := b.splits(h)
	_, added := partition(hand.Heldout, h.Asked)
	_, fresh := partition(hand.Tune, h.Seen)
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
