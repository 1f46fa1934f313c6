package flow

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// Scout drives a run through its steps in one process, as the state machine does on AWS.
type Scout struct {
	Researcher Researcher
	Validator  Validator
	Briefer    Briefer
	// Sleep waits until a time, or until the context ends.
	Sleep func(ctx context.Context, until time.Time) error
}

// Run takes a run as far as it can go, and returns its briefing.
func (s Scout) Run(ctx context.Context, run string) (briefing.Briefing, error) {
	for _, step := range []func(context.Context, string) (Outcome, error){s.Researcher.Step, s.Validator.Step, s.Briefer.Step} {
		if err := s.drive(ctx, run, step); err != nil {
			return briefing.Briefing{}, err
		}
	}
	return s.Briefer.Briefing(ctx, run)
}

// drive repeats a step until it is done. A step gives up by itself, so failures here mean that it could not even do that.
func (s Scout) drive(ctx context.Context, run string, step func(context.Context, string) (Outcome, error)) error {
	for failures := 0; ; {
		outcome, err := step(ctx, run)
		switch {
		case err != nil:
			if failures++; failures > 2*maxTries || ctx.Err() != nil {
				return err
			}
		case outcome.Next == Done:
			return nil
		case outcome.Next == Wait:
			if err := s.Sleep(ctx, outcome.Until); err != nil {
				return err
			}
		}
	}
}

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
