package search

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
)

// Journal stores what a search has spent and the results that it paid for. An interrupted search repeats
// its steps, reads their results from the journal, and pays only for the steps that it had not finished.
type Journal struct {
	mu    sync.Mutex
	saved journalFile
	write func(journalFile) error
}

type journalFile struct {
	// Spent includes what unfinished calls have reserved.
	Spent    money.Amount           `json:"spent"`
	Proposed json.RawMessage        `json:"proposed,omitempty"`
	Runs     map[string][]score.Run `json:"runs"`
}

// UnmarshalJSON also reads the first format of optimize's file, which was only the amount spent.
func (f *journalFile) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &f.Spent)
	}
	type fields journalFile
	return json.Unmarshal(data, (*fields)(f))
}

// OpenJournal loads the journal at key, or starts one. It charges funds with what was spent before, and
// from then on saves every change to their total, even after ctx is cancelled.
func OpenJournal(ctx context.Context, blobs blob.Store, key string, funds *budget.Shared) (*Journal, error) {
	ctx = context.WithoutCancel(ctx)
	j := &Journal{write: func(f journalFile) error { return record.Save(ctx, blobs, key, f) }}
	if saved, err := record.Load[journalFile](ctx, blobs, key); err == nil {
		j.saved = *saved
	} else if !errors.Is(err, blob.ErrNotFound) {
		return nil, err
	}
	if j.saved.Runs == nil {
		j.saved.Runs = map[string][]score.Run{}
	}
	funds.Resume(j.saved.Spent, func(total money.Amount) error {
		return j.update(func() { j.saved.Spent = total })
	})
	return j, nil
}

func (j *Journal) update(change func()) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	return j.write(j.saved)
}

// RunCount is the number of runs that the journal holds.
func (j *Journal) RunCount() (n int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, runs := range j.saved.Runs {
		n += len(runs)
	}
	return n
}

// ProposeOnce returns the proposals in the journal. If it has none, it calls propose and saves the result.
func ProposeOnce[T any](j *Journal, propose func() (T, error)) (proposed T, err error) {
	if j.saved.Proposed != nil {
		err = json.Unmarshal(j.saved.Proposed, &proposed)
		return proposed, err
	}
	if proposed, err = propose(); err != nil {
		return proposed, err
	}
	data, err := json.Marshal(proposed)
	if err != nil {
		return proposed, err
	}
	return proposed, j.update(func() { j.saved.Proposed = data })
}

// scoreOnce is ProposeOnce for runs. It drops their traces, which could quote a held-out case.
func (j *Journal) scoreOnce(key string, run func() ([]score.Run, error)) ([]score.Run, error) {
	j.mu.Lock()
	runs, known := j.saved.Runs[key]
	j.mu.Unlock()
	if known {
		return runs, nil
	}
	runs, err := run()
	if err != nil {
		return nil, err
	}
	for i := range runs {
		runs[i].Trace = nil
	}
	return runs, j.update(func() { j.saved.Runs[key] = runs })
}
