package scout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const addModel = "name one with --model or SATURDAY_MODEL, such as anthropic/claude-opus-5-6"

// topicFiles is a topic's files in a commit, and which of them earlier runs have read.
type topicFiles struct {
	scope  coverage.Scope
	read   coverage.Coverage
	digest string
}

func (g topicFiles) unread() coverage.Scope { return g.read.Unread(g.scope) }

func ground(ctx context.Context, d flow.Env, s flow.RepoContext, repo *record.Repo, t topic.Topic) (topicFiles, error) {
	g := topicFiles{scope: coverage.ScopeOf(s.Code, t, s.Config.Ignore)}
	g.digest = g.scope.Digest(t.Brief)
	key := repo.Reviewed.Coverage
	if t.Name != topic.Changes {
		key = coverage.Find(coverage.Sync(repo.Topics, s.Topics), t.Name).Coverage
	}
	if key == "" {
		return g, nil
	}
	read, err := record.Load[coverage.Coverage](ctx, d.Blobs, key)
	if err == nil {
		g.read = *read
	}
	return g, err
}

// plan decides what the model will study, and holds the run's cap in the month's ledger.
func (q *researchRun) plan(ctx context.Context, researcher *model.Choice) error {
	q.Planned, q.Hash, q.Checkpoint.Voice = true, q.Harness.Hash(), q.Voice
	wanted, err := q.wanted()
	checked := "only drift was checked"
	if q.Skips(topic.Drift) {
		checked = "nothing was checked"
	}
	switch {
	case err != nil:
		return err
	case researcher == nil && q.Skips(topic.Drift) && !q.run.Digests:
		q.incomplete(briefing.IncompleteReason{Cause: "no-model", Text: fmt.Sprintf("%s skips drift and every other topic needs a model, so %s; %s.", repoconfig.File, checked, addModel)})
		return nil
	case researcher == nil && q.run.Asked == "":
		q.Notes = append(q.Notes, "No model is named, so only drift was checked and no other topic counts as done. To audit the code too, "+addModel+".")
		return nil
	case researcher == nil && len(wanted) > 0:
		q.incomplete(briefing.IncompleteReason{Cause: "no-model", Text: fmt.Sprintf("The topic %s needs a model, so %s; %s.", wanted[0].Name, checked, addModel)})
		return nil
	}
	if err := q.choose(ctx, wanted); err != nil || len(q.Passes)+len(q.Digests) == 0 {
		return err
	}
	q.Model = researcher.Name
	if err := q.hold(ctx); err != nil {
		return err
	}
	if free := researcher.Price == (model.Price{}); q.run.Cap == 0 && !free {
		q.Passes, q.Digests = nil, nil
		q.incomplete(briefing.IncompleteReason{Cause: "month-cap", Text: fmt.Sprintf(
			"This month's cap of %s is used up, so %s. Raise caps.month in the settings, or wait for next month.", q.with.Caps.Month, checked)})
	}
	return nil
}

// wanted lists what the run might study, in order: the topic asked for, or else recent changes and the topics that are due.
func (q *researchRun) wanted() ([]topic.Topic, error) {
	names := []string{q.run.Asked}
	if q.run.Asked == "" {
		names = []string{topic.Changes}
		for _, turn := range coverage.Queue(coverage.Sync(q.repo.Topics, q.Topics), q.Now()) {
			names = append(names, turn.Topic)
		}
	}
	var topics []topic.Topic
	for _, name := range names {
		t, err := q.Topic(name)
		if err != nil {
			return nil, &config.Error{File: "--topic", Message: err.Error()}
		}
		if t.Name != topic.Drift {
			topics = append(topics, t)
		}
	}
	return topics, nil
}

// choose takes the digests with news, the review of changes if there are any, and the first topic with something new to read.
func (q *researchRun) choose(ctx context.Context, wanted []topic.Topic) error {
	audits, err := q.chooseDigests(ctx, wanted)
	if err != nil {
		return err
	}
	for _, t := range audits {
		g, err := ground(ctx, q.Env, q.RepoContext, q.repo, t)
		if err != nil {
			return err
		}
		if t.Name == topic.Changes {
			if g.read != nil && anyText(ctx, q.Code, g.unread()) {
				q.Passes = append(q.Passes, &Pass{Topic: t.Name})
			}
			continue
		}
		news, err := q.gather(ctx, t)
		if err != nil {
			return err
		}
		last := coverage.Find(q.repo.Topics, t.Name)
		if (last != nil && last.Digest == g.digest && !news && !q.run.Again) || !anyText(ctx, q.Code, g.scope) {
			q.skip(t)
			continue
		}
		q.Passes = append(q.Passes, &Pass{Topic: t.Name})
		break
	}
	if len(q.Skipped) > 0 {
		q.Notes = append(q.Notes, "Skipped at no cost, with nothing new to read: "+strings.Join(q.Skipped, ", ")+".")
	}
	return nil
}

// anyText reports whether a model would find something to read. A pass over binary files alone could only
// end as one that read nothing, every week. A file that cannot be fetched counts, so that the failure shows.
func anyText(ctx context.Context, code *snapshot.Snapshot, files coverage.Scope) bool {
	return slices.ContainsFunc(files, func(e snapshot.Entry) bool {
		if _, err := code.Text(ctx, e.Path); err == nil {
			return true
		}
		_, err := code.Bytes(ctx, e.Path)
		return err != nil
	})
}

func (q *researchRun) hold(ctx context.Context) error {
	return q.update(ctx, func(tx *record.Tx, run *record.Run) error {
		if run.Month == "" {
			run.Month = record.Month(q.Now())
		}
		ledger, err := q.DB.Ledger(ctx, run.Month)
		if err != nil {
			return err
		}
		run.Cap = ledger.Hold(run.ID, q.caps.Scout, q.with.Caps.Month)
		tx.Put(ledger)
		return nil
	})
}
