// Package storage wires a function's records: DynamoDB, S3 and the kill switches in SSM.
package storage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/blob/s3"
	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
	"github.com/saturday/saturday/shared/backend/switches/ssm"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// New returns the stack's records, blobs and switches.
func New(f *cloud.Function) flow.Env {
	return flow.Env{
		DB:       record.Open(dynamo.New(f.AWS, f.Env("SATURDAY_TABLE"))),
		Blobs:    s3.New(f.AWS, f.Env("SATURDAY_BUCKET")),
		Switches: ssm.New(f.AWS, f.Stack.Switches()),
		Now:      f.Now,
	}
}

// StepFunc does one step of a run.
type StepFunc func(ctx context.Context, step record.Step, run string) (scout.Outcome, error)

// Step answers the state machine's calls to a function, which scout.Steps names. An event with no step means its first.
func Step(f *cloud.Function, function string, step StepFunc) cloud.Handler[stack.Event, scout.Outcome] {
	return func(ctx context.Context, event stack.Event) (scout.Outcome, error) {
		steps := scout.Steps()
		own := slices.IndexFunc(steps, func(s scout.Step) bool {
			return s.Function == function && (event.Step == "" || event.Step == string(s.Name))
		})
		if event.Task != stack.Step || event.Run == "" || own < 0 {
			return scout.Outcome{}, cloud.Refusal(fmt.Errorf(`an event for a step is {"task": %q, "run": ID, "step": a step of the %s}`, stack.Step, function))
		}
		cloud.About(ctx, "run", event.Run)
		outcome, err := step(ctx, steps[own].Name, event.Run)
		if err != nil {
			return outcome, err
		}
		f.Log.InfoContext(ctx, "stepped", "next", outcome.Next)
		// A Wait state takes only UTC, and would wake early by dropping a fraction of a second.
		outcome.Until = outcome.Until.UTC().Add(time.Second - 1).Truncate(time.Second)
		return outcome, nil
	}
}

// Measured reports the spend and findings of a run when step has ended it, and not again if step is repeated.
func Measured(f *cloud.Function, db *record.DB, step StepFunc) StepFunc {
	return func(ctx context.Context, name record.Step, id string) (scout.Outcome, error) {
		began := f.Now()
		outcome, err := step(ctx, name, id)
		if run, err := record.Get[record.Run](ctx, db, id); err == nil && run.Finished.After(began) {
			incomplete := 0.0
			if run.Status == briefing.Incomplete {
				incomplete = 1
			}
			cloud.About(ctx, "repo", run.Repo)
			f.Report(ctx, "the run ended "+string(run.Status),
				metric.Figure{Name: metric.Spend, Value: run.Spent.Float()},
				metric.Figure{Name: metric.Findings, Value: float64(run.Kept)},
				metric.Figure{Name: metric.IncompleteRuns, Value: incomplete})
		}
		return outcome, err
	}
}
