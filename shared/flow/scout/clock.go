package scout

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
)

// forgetFutureDates makes due each topic whose last run is dated in the future, and warns the owner.
func (q *researchRun) forgetFutureDates(ctx context.Context) error {
	if !slices.ContainsFunc(q.repo.Topics, func(t coverage.TopicDue) bool { return t.Misdated(q.Now()) }) {
		return nil
	}
	q.Notes = append(q.Notes, "Warning: earlier runs are dated in the future, so the clock was or is wrong. Their topics are taken to be due.")
	return q.update(ctx, func(tx *record.Tx, _ *record.Run) (err error) {
		if q.repo, err = q.DB.Repo(ctx, q.run.Repo); err != nil {
			return err
		}
		for i, t := range q.repo.Topics {
			if t.Misdated(q.Now()) {
				q.repo.Topics[i].Done, q.repo.Topics[i].Yielded = time.Time{}, time.Time{}
			}
		}
		if q.repo.HarnessLinted.After(q.Now()) {
			q.repo.HarnessLinted = time.Time{}
		}
		tx.Put(q.repo)
		return nil
	})
}
