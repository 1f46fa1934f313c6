package scout

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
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
