package holdout

import (
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/score"
)

// Rotations counts the held-out sets that have been spent. It does not depend on the cases' splits.
func (u Usage) Rotations(ctx context.Context) (int, error) {
	if len(u.Cases) == 0 {
		return 0, nil
	}
	h, err := u.find(ctx)
	return h.Rotations, err
}

// Peek returns every case under the split that a search would now find it in. It records nothing.
func (u Usage) Peek(ctx context.Context) (Splits, error) {
	if len(u.Cases) == 0 {
		return Splits{}, nil
	}
	h, err := u.find(ctx)
	if err == nil {
		err = u.rotateIfSpent(h)
	}
	return u.splits(h), err
}

// MarkSeen records tune cases as used. It replaces Assign for a caller that picks its own cases from Peek.
func (u Usage) MarkSeen(ctx context.Context, cases []score.Case) error {
	return u.update(ctx, func(h *record.Heldout) error {
		err := u.rotateIfSpent(h)
		h.Seen = union(h.Seen, fingerprints(cases))
		return err
	})
}
