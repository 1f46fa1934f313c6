package scout

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/record"
)

// transcriptLife is how long a run's conversations are kept. Its briefing and its findings are kept for good.
const transcriptLife = 90 * 24 * time.Hour

// pruneTranscripts deletes the checkpoints and conversations of the repository's old runs.
func (b *runState) pruneTranscripts(ctx context.Context) error {
	const mostRuns = 200
	runs, err := b.DB.Runs(ctx, b.run.Repo)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r *record.Run) bool {
		return r.Step != record.Ended || r.Checkpoint == "" || b.Now().Sub(r.Finished) < transcriptLife
	})
	for _, run := range runs[:min(len(runs), mostRuns)] {
		if err := b.pruneTranscript(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

// pruneTranscript deletes the checkpoint last, since only it names the conversations.
func (b *runState) pruneTranscript(ctx context.Context, old *record.Run) error {
	data, err := b.Blobs.Get(ctx, old.Checkpoint)
	if err != nil && !errors.Is(err, blob.ErrNotFound) {
		return err
	}
	for _, key := range append(storedApart(data, old.ID), old.Checkpoint) {
		if err := b.Blobs.Delete(ctx, key); err != nil {
			return err
		}
	}
	return b.DB.Update(ctx, func(tx *record.Tx) error {
		run, err := record.Get[record.Run](ctx, b.DB, old.ID)
		if err == nil {
			run.Checkpoint = ""
			tx.Put(run)
		}
		return err
	})
}

// storedApart finds the keys of a run's other documents in its stored checkpoint, whichever field names them.
func storedApart(checkpoint []byte, run string) []string {
	return regexp.MustCompile(regexp.QuoteMeta("runs/"+run+"/")+`\w+\.json`).FindAllString(string(checkpoint), -1)
}
