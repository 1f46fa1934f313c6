package holdout

import (
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/score"
)

// Rotations counts the held-out sets that have been spent. It does not depend on the cases' splits.
func (b Usage) Rotations(ctx context.Context) (int, error) {
	if len(b.Cases) == 0 {
		return 0, nil
	}
	h, err := b.find(ctx)
	return h.Rotations, err
}

// Peek returns every case under the split that a search would now find it in. It records nothing.
func (b Usage) Peek(ctx context.Context) (Splits, error) {
	if len(b.Cases) == 0 {
		return Splits{}, nil
	}
	h, err := b.find(ctx)
	if err == nil {
		err = b.rotateIfSpent(h)
	}
	return b.splits(h), err
}

// MarkSeen is Deal for a caller that has picked its own tune cases from Peek.
func (b Usage) MarkSeen(ctx context.Context, cases []score.Case) error {
	return b.update(ctx, func(h *record.Heldout) error {
		err := b.rotateIfSpent(h)
		h.Seen = union(h.Seen, fingerprints(cases))
		return err
	})
}
