package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/research"
)

// tally works out how far a run got with each topic. A topic is done only if its pass was whole and
// every claim from it was heard; anything less is a trouble, so that silence always means clean.
type tally struct {
	*runState
	study    flow.RepoContext
	before   *record.Repo
	unheard  []finding.Finding
	turns    []coverage.TopicDue
	reviewed record.Review
}

// account records the tally, and hands the run on to the briefer.
func (b *runState) account(ctx context.Context, study flow.RepoContext, repo *record.Repo, unheard []finding.Finding) error {
	t := &tally{runState: b, study: study, before: repo, unheard: unheard, turns: coverage.Sync(repo.Topics, study.Topics), reviewed: repo.Reviewed}
	if err := t.count(ctx); err != nil {
		return err
	}
	err := b.commit(ctx, func(tx *record.Tx, run *record.Run) error {
		latest, err := b.DB.Repo(ctx, run.Repo)
		if err != nil {
			return err
		}
		latest.Topics, latest.Reviewed = t.turns, t.reviewed
		latest.Protected, latest.Caps, latest.Voice = study.Config.Protected, study.Config.Caps, study.Voice
		if latest.AutoShip = 0; study.Config.AutoShip.Enabled {
			latest.AutoShip = study.Config.AutoShip.PerWeek
		}
		if b.HarnessLinted {
			latest.HarnessLinted = b.Now()
		}
		tx.Put(latest)
		advance(run)
		return nil
	})
	if err == nil {
		t.dropOldCoverage(ctx)
	}
	return err
}

func (t *tally) count(ctx context.Context) error {
	t.Reports = nil
	if t.Drift != nil {
		turn := coverage.Find(t.turns, topic.Drift)
		turn.Finish("", t.Now())
		turn.Read, turn.Files = t.Drift.Documents, t.Drift.Documents
		t.Reports = append(t.Reports, briefing.Pass{Topic: topic.Drift, Read: turn.Read, Files: turn.Files, Whole: true})
	}
	for _, name := range t.Skipped {
		turn := coverage.Find(t.turns, name)
		turn.Finish(turn.Digest, t.Now())
	}
	for _, p := range t.Passes {
		if p.Research == nil || p.Research.Conversation.End == "" {
			continue // research gave up, and said why
		}
		if err := t.pass(ctx, p.Research); err != nil {
			return err
		}
	}
	if len(t.unheard) > 0 {
		t.incomplete(t.secondPassTrouble())
	}
	if err := t.digests(ctx); err != nil {
		return err
	}
	t.nameSources()
	return t.baseline(ctx)
}

func (t *tally) pass(ctx context.Context, p *research.Pass) error {
	subject, err := t.study.Topic(p.Topic)
	if err != nil {
		return err
	}
	g, err := ground(ctx, t.Env, t.study, t.before, subject)
	if err != nil {
		return err
	}
	parts := p.Conversation.Shown
	end := p.Conversation.End
	sound := len(parts) > 0 && (end == agent.Finished || end.Capped())
	pending := t.pending(p.Topic)
	complete := sound && end == agent.Finished && p.Complete
	counts := func(file string) bool { return sound && !pending[file] }
	after := g.read.Advance(g.scope, func(file string) bool {
		// A review that is complete has dealt with every change, opened or not.
		return counts(file) && complete && p.Topic == topic.Changes
	}, slices.DeleteFunc(slices.Clone(parts), func(s coverage.Read) bool { return !counts(s.Path) })...)
	left := len(after.Unread(g.scope))
	report := briefing.Pass{Topic: p.Topic, Turns: p.Conversation.Turns, Files: len(g.scope), Read: len(g.scope) - left}
	if p.Topic == topic.Changes {
		shown := g.read.Advance(g.scope, func(file string) bool { return false }, parts...)
		report.Files = len(g.unread())
		report.Read = report.Files - len(shown.Unread(g.scope))
	}
	// Capped passes that have between them read every file are as good as a whole one.
	done := sound && len(pending) == 0 && (complete || (left == 0 && len(g.unread()) > 0))
	report.Whole = complete && done
	t.Reports = append(t.Reports, report)
	if !complete {
		t.incomplete(passTrouble(p, report, len(parts) > 0, after.Ahead(g.read)))
	}
	if err := t.remember(ctx, subject, done, nil); err != nil {
		return err
	}
	key, err := t.store(ctx, p.Topic, after)
	t.mark(report, key, g.digest, done, sound && !t.secondPassBroke())
	return err
}

// pending is the files cited by a topic's claims that were never heard. They must be read again.
func (t *tally) pending(name string) map[string]bool {
	files := map[string]bool{}
	for _, f := range t.unheard {
		if f.Topic == name {
			files[""] = true // a claim may cite no file
			for _, file := range f.Paths() {
				files[file] = true
			}
		}
	}
	return files
}

func (t *tally) mark(report briefing.Pass, read, digest string, done, sound bool) {
	if report.Topic == topic.Changes {
		if t.reviewed.Coverage = read; done {
			t.reviewed.Commit = t.run.Commit
		}
		return
	}
	turn := coverage.Find(t.turns, report.Topic)
	turn.Coverage, turn.Read, turn.Files = read, report.Read, report.Files
	switch {
	case done:
		turn.Finish(digest, t.Now())
	case sound:
		turn.Yield(t.Now())
	default:
		turn.Fail(t.Now())
	}
}

// baseline marks the first commit seen as the one that later changes are reviewed against.
func (t *tally) baseline(ctx context.Context) (err error) {
	if t.reviewed.Coverage != "" || t.run.Asked == topic.Drift {
		return nil
	}
	scope := coverage.ScopeOf(t.study.Code, research.ChangesTopic(), t.study.Config.Ignore)
	t.reviewed.Commit = t.run.Commit
	t.reviewed.Coverage, err = t.store(ctx, topic.Changes, coverage.Coverage{}.Advance(scope, func(string) bool { return true }))
	return err
}

func (t *tally) store(ctx context.Context, name string, read coverage.Coverage) (string, error) {
	return record.Add(ctx, t.Blobs, "coverage/"+record.NewID(t.run.Repo, name), read)
}

func (t *tally) dropOldCoverage(ctx context.Context) {
	keys := func(turns []coverage.TopicDue, reviewed record.Review) []string {
		all := []string{reviewed.Coverage}
		for _, turn := range turns {
			all = append(all, turn.Coverage, turn.Heard)
		}
		return all
	}
	current := keys(t.turns, t.reviewed)
	for _, key := range keys(t.before.Topics, t.before.Reviewed) {
		if key != "" && !slices.Contains(current, key) {
			_ = t.Blobs.Delete(ctx, key) // one left behind only takes space
		}
	}
}
