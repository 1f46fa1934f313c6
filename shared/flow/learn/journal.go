package learn

import (
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// journal is all that a search has paid for. Given the same edits and scores a search takes the same steps,
// so one that was killed starts over, and pays only from where its journal ends.
type journal struct {
	// Spent includes what calls in flight have reserved.
	Spent    money.Amount           `json:"spent"`
	Proposed *proposed              `json:"proposed,omitempty"`
	Runs     map[string][]score.Run `json:"runs"`

	blobs blob.Store
	key   string
}

type proposed struct {
	Edits   []evolve.Edit  `json:"edits"`
	Refused []evolve.Trial `json:"refused,omitempty"`
}

func openJournal(ctx context.Context, blobs blob.Store, proposal string) (*journal, error) {
	key := "proposals/" + proposal + "/journal.json"
	j, err := record.Load[journal](ctx, blobs, key)
	if errors.Is(err, blob.ErrNotFound) {
		j, err = &journal{Runs: map[string][]score.Run{}}, nil
	}
	if err != nil {
		return nil, err
	}
	j.blobs, j.key = blobs, key
	return j, nil
}

// save outlives an interruption, so that what was paid for is kept.
func (j *journal) save(ctx context.Context) error {
	return record.Save(context.WithoutCancel(ctx), j.blobs, j.key, j)
}

// purse holds what is left of most, and keeps Spent up to date.
func (j *journal) purse(ctx context.Context, most money.Amount) *budget.Shared {
	purse := budget.NewShared(most)
	purse.Resume(j.Spent, func(total money.Amount) error {
		j.Spent = total
		return j.save(ctx)
	})
	return purse
}

func (j *journal) propose(ctx context.Context, ask func() ([]evolve.Edit, []evolve.Trial, error)) (proposed, error) {
	if j.Proposed != nil {
		return *j.Proposed, nil
	}
	edits, refused, err := ask()
	if err != nil {
		return proposed{}, err
	}
	j.Proposed = &proposed{edits, refused}
	return *j.Proposed, j.save(ctx)
}

// score keeps no traces: nothing reads them, and those of held-out cases are better off the disk.
func (j *journal) score(ctx context.Context, s score.Scorer, candidate []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	key := record.Fingerprint(harness.New(candidate...).Hash(), fmt.Sprint(cases, repeats))
	if runs, known := j.Runs[key]; known {
		return runs, nil
	}
	runs, err := s.Score(ctx, candidate, cases, repeats)
	if err != nil {
		return nil, err
	}
	for i := range runs {
		runs[i].Trace = nil
	}
	j.Runs[key] = runs
	return runs, j.save(ctx)
}
