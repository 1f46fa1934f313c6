package scout

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
)

// Step is one row of the table of steps.
type Step struct {
	Name record.Step
	// Function is the Lambda that does it on AWS.
	Function string
	do       func(Scout, context.Context, string) (Outcome, error)
}

// Steps lists the steps of a run, in order. Scout.Run follows it, and the state machine is tested against it.
func Steps() []Step {
	return []Step{
		{record.Research, "Researcher", Scout.research},     // checks the docs, and has the model read the code
		{record.SecondPass, "Researcher", Scout.secondPass}, // tries to refute each claim
		{record.Reproduce, "Researcher", Scout.reproduce},   // tries to prove each confirmed claim with a test
		{record.Digest, "Researcher", Scout.digest},         // summarises outside sources, with the money that is left
		{record.Validate, "Validator", Scout.validate},      // judges each claim by code, and stores what is kept
		{record.Brief, "Briefer", Scout.brief},              // writes the briefing, and mails it if it needs the owner
	}
}

// After returns the step that follows one.
func After(step record.Step) record.Step {
	steps := Steps()
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Name == step }); i+1 < len(steps) {
		return steps[i+1].Name
	}
	return record.Ended
}

// Do works on one step of a run, until it is done, the deadline is near, or a kill switch goes off.
func (s Scout) Do(ctx context.Context, step record.Step, run string) (Outcome, error) {
	for _, row := range Steps() {
		if row.Name == step {
			return row.do(s, ctx, run)
		}
	}
	return Outcome{}, fmt.Errorf("a run has no step %.40q", step)
}

// Run takes a run through all its steps in this process, and returns its briefing.
func (s Scout) Run(ctx context.Context, run string) (briefing.Briefing, error) {
	for _, step := range Steps() {
		if err := s.repeat(ctx, step.Name, run); err != nil {
			return briefing.Briefing{}, err
		}
	}
	return s.Briefing(ctx, run)
}

// repeat calls a step until it is done. A failing step normally gives up by itself; this bounds the tries if it cannot.
func (s Scout) repeat(ctx context.Context, step record.Step, run string) error {
	for failures := 0; ; {
		outcome, err := s.Do(ctx, step, run)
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
