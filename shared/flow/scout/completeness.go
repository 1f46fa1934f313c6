package scout

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/research"
)

// tally works out how far a run got with each topic. A topic is done only if every line that can be shown has been,
// in a conversation that ended soundly, and every claim was reviewed. Anything less makes the run incomplete.
type tally struct {
	*runState
	study flow.RepoContext
	// base is the commit of the run's own --base, if it has one.
	base    *snapshot.Snapshot
	unheard []finding.Finding
	// before is the repository's record as the run found it, and after as it leaves it.
	before, after *record.Repo

	// unread gives the reason for each file that is unread, and "" for each other file that the run was about.
	unread map[string]string
}

// account records the tally, and hands the run on to the next step.
func (b *runState) account(ctx context.Context, study flow.RepoContext, repo *record.Repo, base *snapshot.Snapshot, unheard []finding.Finding) error {
	after := *repo
	after.Topics = coverage.Sync(repo.Topics, study.Topics)
	t := &tally{runState: b, study: study, base: base, unheard: unheard, before: repo, after: &after, unread: map[string]string{}}
	if err := t.count(ctx); err != nil {
		return err
	}
	err := b.commit(ctx, func(tx *record.Tx, run *record.Run) error {
		latest, err := b.DB.Repo(ctx, run.Repo)
		if err != nil {
			return err
		}
		if latest.Unheard = after.Unheard; base == nil { // a branch under review changes nothing else
			t.update(latest)
		}
		tx.Put(latest)
		advance(run)
		return nil
	})
	if err == nil && base == nil {
		t.dropOldCoverage(ctx)
	}
	return err
}

func (t *tally) update(repo *record.Repo) {
	conf := t.study.Config
	repo.Topics, repo.Question, repo.Reviewed = t.after.Topics, t.after.Question, t.after.Reviewed
	repo.Protected, repo.Caps, repo.Voice = conf.Protected, conf.Caps, t.study.Voice
	if repo.AutoShip = 0; conf.AutoShip.Enabled {
		repo.AutoShip = conf.AutoShip.PerWeek
	}
	t.noteDoubts(repo)
	if t.HarnessLinted {
		repo.HarnessLinted = t.Now()
	}
}

func (t *tally) count(ctx context.Context) error {
	t.Reports, t.Coverage = nil, briefing.Coverage{}
	if t.Drift != nil {
		due := t.due(topic.Drift)
		due.Finish(t.Now())
		due.Read, due.Files = t.Drift.Documents, t.Drift.Documents
		t.Reports = append(t.Reports, briefing.Pass{Topic: topic.Drift, Read: due.Read, Files: due.Files, Whole: true})
	}
	for _, name := range t.Skipped {
		if len(t.run.Aim.Paths) == 0 && !t.hasUnheard(name) {
			t.due(name).Finish(t.Now())
		}
	}
	for _, p := range t.Passes {
		if err := t.pass(ctx, p); err != nil {
			return err
		}
	}
	t.Coverage.Count(t.unread)
	if err := t.pace(ctx); err != nil {
		return err
	}
	if err := t.storeUnheard(ctx); err != nil {
		return err
	}
	if err := t.digests(ctx); err != nil {
		return err
	}
	t.nameSources()
	return t.baseline(ctx)
}

func (t *tally) due(name string) *coverage.TopicDue {
	if t.run.Aim.Ask != "" && name == askedTopic {
		return &t.after.Question
	}
	return coverage.Find(t.after.Topics, name)
}

func (t *tally) hasUnheard(name string) bool {
	return slices.ContainsFunc(t.unheard, func(f finding.Finding) bool { return f.Topic == name })
}

// storeUnheard keeps the claims that the second pass did not reach, for the next run to review first.
func (t *tally) storeUnheard(ctx context.Context) (err error) {
	claims := t.unheard
	if len(claims) > 0 {
		t.incomplete(t.secondPassReason())
	}
	if t.Carried != nil {
		t.after.Unheard = ""
	} else if len(claims) > 0 && t.before.Unheard != "" { // this run did not take up the stored ones
		stored, err := record.Load[[]finding.Finding](ctx, t.Blobs, t.before.Unheard)
		if err == nil {
			claims = append(*stored, claims...)
		} else if !errors.Is(err, blob.ErrNotFound) {
			return err
		}
	}
	if len(claims) > 0 {
		t.after.Unheard, err = record.Add(ctx, t.Blobs, "coverage/"+record.NewID(t.run.Repo, "unheard claims"), claims)
	}
	return err
}

// baseline marks the first commit seen as the one that later changes are reviewed against.
func (t *tally) baseline(ctx context.Context) (err error) {
	if t.after.Reviewed.Coverage != "" || t.run.Asked == topic.Drift || t.base != nil {
		return nil
	}
	scope, _ := coverage.ScopeOf(t.study.Code, research.ChangesTopic(), t.study.Config.Ignore)
	t.after.Reviewed.Commit = t.run.Commit
	t.after.Reviewed.Coverage, err = t.store(ctx, topic.Changes, coverage.Whole(scope))
	return err
}

func (t *tally) store(ctx context.Context, name string, read coverage.Coverage) (string, error) {
	return record.Add(ctx, t.Blobs, "coverage/"+record.NewID(t.run.Repo, name), read)
}

func (t *tally) dropOldCoverage(ctx context.Context) {
	keys := func(repo *record.Repo) []string {
		all := []string{repo.Reviewed.Coverage, repo.Question.Coverage, repo.Unheard}
		for _, due := range repo.Topics {
			all = append(all, due.Coverage, due.Heard)
		}
		return all
	}
	current := keys(t.after)
	for _, key := range keys(t.before) {
		if key != "" && !slices.Contains(current, key) {
			_ = t.Blobs.Delete(ctx, key) // one left behind only takes space
		}
	}
}
