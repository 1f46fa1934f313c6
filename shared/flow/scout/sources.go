package scout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/sourcetools"
)

// consult is a topic's view of the run's library.
func (q *researchRun) consult(t topic.Topic) sourcetools.Tools {
	return sourcetools.Tools{
		Stored: &q.Documents, Names: t.Sources, Sources: q.with.Sources, Mask: q.with.Mask,
		About: source.Subject{Repo: q.repo.ID, Code: q.Code, Now: q.Now()},
	}
}

// heard is what a topic has had from its sources in earlier runs.
func heard(ctx context.Context, d flow.Env, repo *record.Repo, name string) (source.Memory, error) {
	turn := coverage.Find(repo.Topics, name)
	if turn == nil || turn.Heard == "" {
		return source.Memory{}, nil
	}
	memory, err := record.Load[source.Memory](ctx, d.Blobs, turn.Heard)
	if errors.Is(err, blob.ErrNotFound) { // the sources' news is then heard again
		return source.Memory{}, nil
	} else if err != nil {
		return source.Memory{}, err
	}
	return *memory, nil
}

// gather reads a topic's sources, and reports whether they may hold something that the topic has not seen.
func (q *researchRun) gather(ctx context.Context, t topic.Topic) (news bool, err error) {
	if len(t.Sources) == 0 {
		return false, nil
	}
	q.report(flow.Progress{Doing: t.Name + ": reading " + strings.Join(t.Sources, ", ")})
	desk := q.consult(t)
	if err := desk.Gather(ctx); err != nil {
		return false, err
	}
	past, err := heard(ctx, q.Env, q.repo, t.Name)
	return desk.Live() || !past.Knows(desk.Documents()), err
}

// skip passes over a topic with nothing new. While one of its sources is down that is not known, and it stays due.
func (q *researchRun) skip(t topic.Topic) {
	if !slices.ContainsFunc(t.Sources, func(name string) bool { return q.Documents.Sources[name].Down != "" }) {
		q.Skipped = append(q.Skipped, t.Name)
	}
}

// search makes a topic's web searches, which have waited until the run holds its cap.
func (q *researchRun) search(ctx context.Context, t topic.Topic, config agent.Config) error {
	q.admitted = func() { q.report(flow.Progress{Doing: t.Name + ": searching the web", Turn: 1}) }
	return q.consult(t).Search(ctx, config, t.Brief)
}

// sourcesSay is what a researcher is shown of its topic's sources.
func (q *researchRun) sourcesSay(ctx context.Context, t topic.Topic, config agent.Config) (string, error) {
	if len(t.Sources) == 0 {
		return "", nil
	}
	if err := q.search(ctx, t, config); err != nil {
		return "", err
	}
	past, err := heard(ctx, q.Env, q.repo, t.Name)
	return q.consult(t).Opening(past.Seen), err
}

// remember stores what a topic told, and after a whole pass that it has dealt with its documents.
func (t *tally) remember(ctx context.Context, subject topic.Topic, whole bool, told []briefing.Item) error {
	if len(subject.Sources) == 0 {
		return nil
	}
	past, err := heard(ctx, t.Env, t.before, subject.Name)
	if err != nil {
		return err
	}
	var seen []source.Document
	if whole {
		seen = t.Documents.From(subject.Sources)
	}
	folder := "coverage/" + record.NewID(t.run.Repo, subject.Name, "sources")
	t.due(subject.Name).Heard, err = record.Add(ctx, t.Blobs, folder, past.With(seen, told))
	return err
}

// nameSources tells of each source that was down or too large, since silence would read as no news.
func (t *tally) nameSources() {
	for _, name := range slices.Sorted(maps.Keys(t.Documents.Sources)) {
		shelf := t.Documents.Sources[name]
		if shelf.Down != "" {
			t.incomplete(briefing.IncompleteReason{Cause: "source-" + name, Text: fmt.Sprintf("The source %s could not be read: %s.", name, strings.TrimSuffix(shelf.Down, "."))})
		}
		if shelf.LeftOut > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("The source %s returned too much, so its last %s left out.", name, briefing.Count(shelf.LeftOut, "item was", "items were")))
		}
	}
}
