package prove

import (
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"

	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/reproduce"
)

// Job reproduces one run's findings. It reaches the records only through the API.
type Job struct {
	Open  func(ctx context.Context, repo, commit string) (code *snapshot.Snapshot, release func(), err error)
	Tests testrun.Opener
	Model func(context.Context, record.Model) (*model.Choice, error)
	Mask  redact.Masker
}

// Run claims a reproduction and submits what came of it. An error means that it could do neither, and says nothing of a finding.
func (j Job) Run(ctx context.Context, api API, id string) error {
	session, assignment, err := job.Begin(ctx, api, id)
	if err != nil {
		return err
	}
	w := &work{Job: j, Assignment: assignment, session: session}
	var report Report
	if err := w.reproduce(ctx); err != nil {
		report.Failure = err.Error()
	}
	report.Results = reproduce.Results(w.attempts)
	err = session.Submit(context.WithoutCancel(ctx), w.budget.Spent, report)
	if errors.Is(err, job.ErrNotYours) { // the briefing has gone without it
		return job.ErrNothingToDo
	}
	return err
}

// work is the agent.Checkpointer of a job's conversations.
type work struct {
	Job
	Assignment
	session  *job.Session[Assignment, Report, Report]
	budget   agent.Budget
	attempts []*reproduce.Attempt
	// unsent is set when an attempt has ended since the last report.
	unsent bool
	// stop is the reason that the last report was given for stopping.
	stop error
}

func (w *work) reproduce(ctx context.Context) error {
	if err := w.session.Report(ctx, 0, Report{}); err != nil {
		return err
	}
	choice, err := w.Model(ctx, w.Writer)
	if err != nil {
		return fmt.Errorf("the job cannot call the model: %w", err)
	}
	code, release, err := w.Open(ctx, w.Repo, w.Commit)
	if err != nil {
		return err
	}
	defer release()
	suite, err := w.Tests(ctx, w.Repo, code)
	if err != nil {
		return err
	}
	tests := reproduce.NewTests(ctx, suite, repotools.Of(code, w.Mask))
	defer tests.Close()
	return reproduce.Reproducer{
		Tests: tests, Prompt: w.Prompt, Usual: w.Usual, Config: agent.Config{Model: *choice, Budget: &w.budget, Cap: w.Cap, Checkpointer: w},
		Ended: func(context.Context, *reproduce.Attempt) error {
			w.unsent = true
			return nil
		},
	}.Run(ctx, w.Claims, &w.attempts)
}

// Admit implements agent.Checkpointer.
func (w *work) Admit(context.Context) error { return w.stop }

// Save reports the spend before each call, and finished results so that they count even if the job is cut off.
func (w *work) Save(ctx context.Context) error {
	var report Report
	if w.unsent {
		report.Results, w.unsent = reproduce.Results(w.attempts), false
	}
	w.stop = w.session.Report(ctx, w.budget.Spent, report)
	return w.stop
}
