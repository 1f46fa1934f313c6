package flow

import (
	"context"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// Briefing returns what a run told. For a run that wrote none, such as a paused one, it says why.
func (d Env) Briefing(ctx context.Context, id string) (briefing.Briefing, error) {
	run, err := record.Get[record.Run](ctx, d.DB, id)
	if err != nil {
		return briefing.Briefing{}, err
	}
	if run.Briefing != "" {
		stored, err := record.Load[briefing.Briefing](ctx, d.Blobs, run.Briefing)
		if err != nil {
			return briefing.Briefing{}, err
		}
		return *stored, nil
	}
	repo, err := d.DB.Repo(ctx, run.Repo)
	if err != nil {
		return briefing.Briefing{}, err
	}
	told := briefing.Briefing{
		Run: run.ID, Status: run.Status, Repo: repo.ID, Name: repo.Name, Topic: run.Asked, Commit: run.Commit, At: run.Touched,
		Summary: run.Summary, Findings: []finding.Judged{}, Spent: run.Spent, Cap: run.Cap,
	}
	switch {
	case run.Step == record.Ended:
	case run.Status == briefing.Paused:
		told.Summary = "This run is on hold: " + run.Error + "."
	default:
		told.Status, told.Summary = briefing.Incomplete, "This run has not finished yet."
	}
	return told, nil
}

// Advance puts a run at a step, and releases its lease.
func Advance(run *record.Run, next record.Step) {
	run.Step, run.Lease, run.Tries, run.Error = next, record.Lease{}, 0, ""
}
