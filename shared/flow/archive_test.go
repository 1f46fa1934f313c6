package flow_test

import (
	"context"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
)

// countingShelf counts the commits to each private repository.
type countingShelf map[string]int

func (countingShelf) Repository(context.Context, string) (codehost.Repository, error) {
	return codehost.Repository{Private: true}, nil
}

func (c countingShelf) CommitBrief(_ context.Context, repo, _ string, _ []byte) (string, error) {
	c[repo]++
	return "", nil
}

func TestAFleetsBriefsAreSpreadOverSweeps(t *testing.T) {
	s, ctx, shelf := onSchedule(t, 20, oneWeek), t.Context(), countingShelf{}
	s.Blobs = blob.Memory()
	s.must(s.Tick(ctx, s.now))
	for _, w := range s.Fleet {
		run := record.RunID(w.Repo, s.now)
		s.must(s.Blobs.Put(ctx, flow.MarkdownKey(run), []byte("# Quiet\n")))
		s.must(s.DB.Update(ctx, func(tx *record.Tx) error {
			tx.Put(record.NewEffect(record.CommitBrief, w.Repo, run, s.now))
			return nil
		}))
	}
	for _, want := range []int{8, 16, 20} {
		archivist := notify.BriefCommitter{Env: s.Env, Store: shelf, Fleet: s.Fleet}
		s.must(flow.Sweep(ctx, flow.Effects{Env: s.Env, Handlers: map[record.EffectKind]flow.EffectHandler{record.CommitBrief: archivist.Handler()}}))
		if stuck, _, err := s.Stuck(ctx); len(shelf) != want || stuck != 0 || err != nil {
			t.Errorf("%d briefs are committed, want %d; stuck for %v, %v", len(shelf), want, stuck, err)
		}
		s.now = s.now.Add(5 * time.Minute)
	}
}
