package scout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/readplan"
)

// askedTopic names the one-off topic of scout --ask.
const askedTopic = "question"

// topicOf finds a topic by name, among the repository's and the run's own question.
func topicOf(study flow.RepoContext, run *record.Run, name string) (topic.Topic, error) {
	if run.Aim.Ask != "" && name == askedTopic {
		return topic.Topic{Name: name, Brief: "The owner asks this of the code. Report each defect that bears on it, and no others.\n\n" + run.Aim.Ask}, nil
	}
	return study.Topic(name)
}

// dueOf returns the record of how far a topic has come, which is empty for one that never ran.
func dueOf(repo *record.Repo, run *record.Run, name string) coverage.TopicDue {
	if run.Aim.Ask != "" && name == askedTopic {
		return repo.Question
	}
	if due := coverage.Find(repo.Topics, name); due != nil {
		return *due
	}
	return coverage.TopicDue{}
}

// passFiles is the files that a pass is about, and what had been read of them before the run.
type passFiles struct {
	scope   coverage.Scope
	leftOut []coverage.Unread
	// deleted are the files whose deletion a review of changes owes.
	deleted []string
	read    coverage.Coverage
}

// filesOf finds the files of a pass. Only a review against the run's own base needs that commit, as base.
func (b *runState) filesOf(ctx context.Context, study flow.RepoContext, repo *record.Repo, p *Pass, base *snapshot.Snapshot) (f passFiles, err error) {
	t, err := topicOf(study, b.run, p.Topic)
	if err != nil {
		return f, err
	}
	f.scope, f.leftOut = coverage.ScopeOf(study.Code, t, study.Config.Ignore)
	switch {
	case b.run.Aim.Base != "" && base == nil:
		return f, &config.Error{File: "--base", Message: "the commit " + flow.ShortCommit(b.run.Aim.Base) + " cannot be read"}
	case b.run.Aim.Base != "":
		old, _ := coverage.ScopeOf(base, t, study.Config.Ignore)
		f.read = coverage.Whole(old)
	case p.Topic == topic.Changes:
		f.read, err = b.loadCoverage(ctx, repo.Reviewed.Coverage)
	case !p.Afresh:
		f.read, err = b.loadCoverage(ctx, dueOf(repo, b.run, p.Topic).Coverage)
	}
	within := b.run.Aim.Filter()
	outside := func(file string) bool { return !within(file) }
	f.scope = slices.DeleteFunc(f.scope, func(e snapshot.Entry) bool { return outside(e.Path) })
	f.leftOut = slices.DeleteFunc(f.leftOut, func(u coverage.Unread) bool { return outside(u.Path) })
	if p.Base != "" {
		f.scope, f.leftOut, f.deleted = f.read.Unread(f.scope), nil, slices.DeleteFunc(f.read.Deleted(study.Code), outside)
	}
	return f, err
}

// loadCoverage takes coverage that has been lost for none: the files are then read again.
func (b *runState) loadCoverage(ctx context.Context, key string) (coverage.Coverage, error) {
	if key == "" {
		return nil, nil
	}
	read, err := record.Load[coverage.Coverage](ctx, b.Blobs, key)
	if errors.Is(err, blob.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return *read, nil
}

// waiting returns the slices of a pass that have not begun. They are planned again whenever a worker takes up the run,
// from what no session has been given, so the checkpoint need not hold them.
func (q *researchRun) waiting(ctx context.Context, p *Pass) ([]coverage.Slice, error) {
	if planned, ok := q.plans[p]; ok {
		return planned, nil
	}
	f, err := q.filesOf(ctx, q.RepoContext, q.repo, p, q.before(ctx, q.run.Aim.Base))
	if err != nil {
		return nil, err
	}
	var given []coverage.Read
	for _, s := range p.Slices {
		given = append(given, s.Slice.Reads()...)
	}
	read := f.read.With(q.Code, given)
	request := readplan.Request{Code: q.Code, Files: read.Unread(f.scope), Read: read, SliceBytes: cmp.Or(p.SliceBytes, maxSliceBytes)}
	deleted := slices.DeleteFunc(f.deleted, func(file string) bool { return read[file].ID == "" })
	if len(request.Files)+len(deleted) > 0 {
		request.Activity = q.recentActivity(ctx)
		if p.Base != "" {
			request.Changes = &readplan.Changes{Before: q.before(ctx, p.Base), Deleted: deleted}
		}
	}
	plan, err := readplan.Make(ctx, request)
	if err != nil {
		return nil, err
	}
	p.Unreadable = plan.Unreadable
	q.setWaiting(p, plan.Slices)
	return plan.Slices, nil
}

func (q *researchRun) setWaiting(p *Pass, waiting []coverage.Slice) {
	q.plans[p], p.Waiting, p.WaitingBytes = waiting, len(waiting), 0
	for _, s := range waiting {
		p.WaitingBytes += s.Bytes()
	}
}

// recentActivity only orders the slices, so a run does without it where there is no history.
func (q *researchRun) recentActivity(ctx context.Context) map[string]history.FileActivity {
	if q.activity == nil {
		q.activity = map[string]history.FileActivity{}
		if found, err := history.Activity(ctx, q.checker.History); err == nil {
			q.activity = found
		}
	}
	return q.activity
}
