package notify

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
)

// A brief takes four writes, and GitHub allows about 500 an hour.
const (
	briefsPerSweep = 8
	sweepEvery     = 5 * time.Minute
)

// BriefStore keeps briefs in a repository, apart from its code.
type BriefStore interface {
	Repository(ctx context.Context, repo string) (codehost.Repository, error)
	// CommitBrief commits one file. Repeating it commits nothing more.
	CommitBrief(ctx context.Context, repo, path string, text []byte) (url string, err error)
}

// BriefCommitter commits the brief of every run, quiet ones too, as the audit trail.
type BriefCommitter struct {
	flow.Env
	Store BriefStore
	Fleet schedule.Fleet
}

// Handler commits briefs for one call of Sweep: a few, one at a time, with the rest spread over later sweeps.
func (a BriefCommitter) Handler() flow.EffectHandler {
	handled := 0
	return flow.EffectHandler{Layer: switches.All, Limit: time.Minute, Slow: true, Do: func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		ahead := time.Duration(handled / briefsPerSweep)
		if handled++; ahead > 0 {
			return nil, &flow.RetryAt{At: a.Now().Add(ahead*sweepEvery - sweepEvery/2), Undone: true}
		}
		return nil, a.commit(ctx, e)
	}}
}

// commit is retried even after a permanent error, so that a missing brief stays among the stuck tasks until the owner fixes the cause.
func (a BriefCommitter) commit(ctx context.Context, e *record.Effect) error {
	w, watched := a.Fleet.Find(e.Repo)
	if !watched {
		return nil
	}
	// Asked at the last moment, since a repository may have been made public since its run.
	if repo, err := a.Store.Repository(ctx, e.Repo); err != nil || repo.Archived || (!repo.Private && !w.PublicBriefs) {
		return err
	}
	run, err := record.Get[record.Run](ctx, a.DB, e.Subject)
	if err != nil {
		return err
	}
	markdown, err := a.Blobs.Get(ctx, flow.MarkdownKey(run.ID))
	if err != nil {
		return err
	}
	day := run.Started.UTC().Format(time.DateOnly)
	_, err = a.Store.CommitBrief(ctx, e.Repo, day[:4]+"/"+day+"-"+run.ID+".md", markdown)
	return err
}
