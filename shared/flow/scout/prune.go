package scout

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// forgetAfter outlasts a revert, or a spell on another branch.
const forgetAfter = 28 * 24 * time.Hour

// prune forgets each No whose code has been gone for forgetAfter. For drift, that code is the document's claim.
func (s Scout) prune(ctx context.Context, b *runState, checker evidence.Checker) error {
	rejections, err := s.DB.Findings(ctx, b.run.Repo, finding.Declined)
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	var changed []string
	for _, f := range rejections {
		if gone[f.ID], err = checker.Vanished(ctx, f.Evidence); err != nil {
			return err
		}
		if noted := !f.Vanished.IsZero(); gone[f.ID] != noted || (noted && s.Now().Sub(f.Vanished) >= forgetAfter) {
			changed = append(changed, f.ID)
		}
	}
	return inBatches(ctx, b, changed, func(tx *record.Tx, id string) error {
		f, err := record.Get[record.Finding](ctx, s.DB, id)
		switch {
		case err != nil || f.State != finding.Declined:
			return err
		case !gone[id]:
			f.Vanished = time.Time{}
		case f.Vanished.IsZero():
			f.Vanished = s.Now()
		case s.Now().Sub(f.Vanished) >= forgetAfter:
			f.State, f.Outcome = finding.Outdated, "Its code has been gone since "+f.Vanished.Format("2 January 2006")+", so the No is no longer kept."
		}
		tx.Put(f)
		return nil
	})
}
