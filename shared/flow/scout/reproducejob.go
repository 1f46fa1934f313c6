package scout

import (
	"context"
	"errors"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/reproduce"
)

// whyNoJob says why no job could reproduce this commit's findings, or returns nil.
func (q *researchRun) whyNoJob(ctx context.Context) *testrun.Unavailable {
	_, err := testrun.Detect(ctx, q.Code)
	if why, ok := errors.AsType[*testrun.Unavailable](err); ok {
		return why
	}
	if _, installed := q.Code.Stat(".github/workflows/" + prove.Workflow); !installed {
		return &testrun.Unavailable{Reason: "this repository has no workflow to run tests in; saturday init --github writes " + prove.Workflow}
	}
	return nil
}

// requestJob asks for a job, and gives it what is left of the step's share. That counts as spent until the job has reported.
func (q *researchRun) requestJob(ctx context.Context, choice *model.Choice, claims []finding.Finding) error {
	if q.Testing.Unavailable = q.whyNoJob(ctx); q.Testing.Unavailable != nil {
		return nil //nolint:nilerr // the briefing gives the reason, and the run goes on
	}
	if err := q.fund(ctx, choice); err != nil {
		return err
	}
	left, each := max(q.run.Cap.Percent(q.reproduceShare())-q.Budget.Spent, 0), usual.reproduction(choice.Price)
	if left < each {
		q.Testing.Unavailable = &testrun.Unavailable{Reason: reproduce.NotReached}
		return nil
	}
	request, err := prove.Request(ctx, q.Env, q.run.ID, prove.Assignment{
		Repo: q.run.Repo, Commit: q.run.Commit, Claims: claims,
		Writer: record.Model{Name: choice.Name, Effort: choice.Effort}, Prompt: q.Harness.Prompt("reproduce"), Cap: left, Usual: each,
	})
	if err != nil {
		return err
	}
	q.Testing.Job, q.Budget.Spent = request.ID, q.Budget.Spent+left
	err = q.commit(ctx, func(tx *record.Tx, _ *record.Run) error {
		fresh := *request // a commit that is tried again must start from a record that was never stored
		tx.Put(&fresh)
		return nil
	})
	if err != nil {
		return err
	}
	return &flow.RetryAt{At: q.Now()}
}

// awaitJob ends the step once the job is over. It opens no code, since it is called every few minutes.
func (b *runState) awaitJob(ctx context.Context) error {
	if b.exhausted() {
		return b.giveUp(ctx, b.failing())
	}
	job, report, err := prove.Collect(ctx, b.Env, b.Testing.Job)
	if err != nil {
		return err
	}
	b.Testing.FromJob, b.Budget.Spent = report.Results, b.Budget.Spent-job.Cap+job.Spent
	switch {
	case job.State == record.ReproductionFailed:
		b.Testing.Unavailable = &testrun.Unavailable{Reason: "the job that runs tests failed. " + strings.TrimSuffix(job.Why, ".")}
	case report.Failure != "":
		b.Testing.Unavailable = &testrun.Unavailable{Reason: report.Failure}
	}
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run)
		return nil
	})
}
