package scout

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/repomap"
	"github.com/saturday/saturday/shared/stage/research"
)

// mapShare is how much of a run's dollar cap the map may take, in percent.
const mapShare = 10

func (q *researchRun) allFiles() coverage.Scope {
	return coverage.ScopeOf(q.Code, research.ChangesTopic(), q.Config.Ignore)
}

// survey brings the map of a large repository up to date, before any pass begins.
func (q *researchRun) survey(ctx context.Context, config agent.Config) error {
	if q.with.Unmapped || q.run.Digests || q.Passes[0].Research != nil {
		return nil
	}
	files := q.allFiles()
	if len(files) <= repomap.Listable {
		return nil
	}
	key, division := "runs/maps/"+record.Tag(q.run.Repo)+".json", repomap.Divide(files)
	if q.Survey == nil {
		data, err := q.Blobs.Get(ctx, key)
		if err != nil && !errors.Is(err, blob.ErrNotFound) {
			return err // trying again costs less than a new map
		}
		var last repomap.Map
		_ = json.Unmarshal(data, &last) // one that is missing or damaged is made again
		q.Survey = repomap.Begin(last, q.run.Commit, division)
	}
	q.admitted = func() { q.report("mapping the repository", 0) }
	surveyor := repomap.Surveyor{Code: q.Code, Division: division, Mask: q.with.Mask, Harness: q.Harness, Agent: agent.New(config)}
	if err := surveyor.Run(ctx, q.Survey); err != nil {
		return err
	}
	data, err := json.Marshal(q.Survey.Map)
	if err != nil {
		return err
	}
	return q.Blobs.Put(ctx, key, data)
}

// guide is the part of the map that bears on what a pass has to read.
func (q *researchRun) guide(g topicFiles) []string {
	if q.Survey == nil {
		return nil
	}
	wanted := g.unread()
	if len(wanted) == 0 {
		wanted = g.scope
	}
	return []string{q.Survey.Map.Guide(repomap.Divide(q.allFiles()), wanted)}
}
