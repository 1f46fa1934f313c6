package scout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/reproduce"
)

// maxAttempts bounds the step for a model that costs nothing.
const maxAttempts = 60

// Testing is a run's work on reproducing findings.
type Testing struct {
	// Unavailable says why the repository's tests cannot run, once that is known.
	Unavailable *testrun.Unavailable `json:"unavailable,omitempty"`
	Attempts    []*reproduce.Attempt `json:"attempts,omitempty"`
	// Job is the id of the record.Reproduction that makes the attempts instead, on a stack. FromJob is what it sent.
	Job     string             `json:"job,omitempty"`
	FromJob []reproduce.Result `json:"from_job,omitempty"`
}

func (t Testing) results() []reproduce.Result {
	return append(reproduce.Results(t.Attempts), t.FromJob...)
}

// reproduce tries to prove findings with tests. Whatever goes wrong here, they stand as confirmed by reading.
func (s Scout) reproduce(ctx context.Context, run string) (Outcome, error) {
	return step(ctx, s.Env, run, record.Reproduce, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		if b.Testing.Job != "" {
			return b.awaitJob(ctx)
		}
		untested, err := b.untested(ctx)
		switch {
		case err != nil && !c.exhausted():
			return err
		case (s.Tests == nil && !s.TestsInJob) || b.Testing.Unavailable != nil || !b.Planned || len(b.Reviews)+len(untested) == 0:
			return b.skipStep(ctx)
		}
		return s.work(ctx, b, (*researchRun).reproduceClaims)
	})
}

// untested lists the open findings of earlier runs that still wait for a test, unless this run is about something else.
func (b *runState) untested(ctx context.Context) ([]finding.Finding, error) {
	if b.run.Digests || b.run.Asked == topic.Drift || b.run.Aim.Base != "" {
		return nil, nil
	}
	open, err := b.DB.Findings(ctx, b.run.Repo, finding.Waiting, finding.Noted)
	var untested []finding.Finding
	for _, f := range open {
		inScope := len(b.run.Aim.Paths) == 0 || slices.ContainsFunc(f.Paths(), b.run.Aim.Includes)
		if f.Origin != finding.FromCode && (f.Proof.State == "" || f.Proof.Pending) && inScope {
			untested = append(untested, f.Finding)
		}
	}
	return untested, err
}

func (q *researchRun) reproduceClaims(ctx context.Context) error {
	choice, err := q.model(ctx, settings.Research)
	if errors.Is(err, errNoModel) && len(q.Reviews) == 0 { // earlier findings wait for a run that has one
		return nil
	} else if err != nil {
		return err
	}
	claims, err := q.toReproduce(ctx)
	if err != nil || len(claims) == 0 {
		return err
	}
	if q.with.TestsInJob {
		return q.requestJob(ctx, choice, claims)
	}
	tests, err := q.openTests(ctx)
	if tests == nil {
		return err
	}
	if err := q.fund(ctx, choice); err != nil {
		return err
	}
	q.admitted = func() { q.showAttempts(len(claims)) }
	return reproduce.Reproducer{
		Tests: tests, Prompt: q.Harness.Prompt("reproduce"), Config: q.config(choice, q.reproduceShare()), Usual: usual.reproduction(choice.Price),
		Ended: func(ctx context.Context, a *reproduce.Attempt) error { return q.storeApart(ctx, a.Conversation) },
	}.Run(ctx, claims, &q.Testing.Attempts)
}

// fund holds the cap for a run that had nothing to read, and so has held none.
func (q *researchRun) fund(ctx context.Context, choice *model.Choice) error {
	if q.Model = cmp.Or(q.Model, choice.Name); q.run.Month != "" {
		return nil
	}
	return q.hold(ctx)
}

func (q *researchRun) reproduceShare() int {
	if len(q.Digests) > 0 {
		return secondPassShare - digestReserve
	}
	return secondPassShare
}

// toReproduce lists, gravest first, the claims that the second pass confirmed or left for a run to settle,
// and the earlier findings that wait for a test and whose evidence still holds.
func (q *researchRun) toReproduce(ctx context.Context) ([]finding.Finding, error) {
	screened, err := q.screen(ctx)
	if err != nil {
		return nil, err
	}
	var claims []finding.Finding
	for _, s := range screened {
		if r := q.reviewOf(s.ID); r != nil && r.Ruling().SameAs == "" && (r.Ruling().Upheld || r.Ruling().NeedsRun) {
			claims = append(claims, r.Ruling().Correct(s.Finding))
		}
	}
	untested, err := q.untested(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range untested {
		if f.Evidence, err = q.checker.Check(ctx, f.Evidence); err == nil {
			claims = append(claims, f)
		}
	}
	slices.SortStableFunc(claims, finding.GravestFirst)
	return claims[:min(len(claims), maxAttempts)], ctx.Err()
}

// openTests prepares the repository's tests, once. It returns nil if they cannot run, and notes why in the checkpoint.
func (q *researchRun) openTests(ctx context.Context) (*reproduce.Tests, error) {
	if q.tests != nil || q.with.Tests == nil || q.Testing.Unavailable != nil {
		return q.tests, nil //nolint:nilerr // the briefing gives the reason, and the run goes on
	}
	suite, err := q.with.Tests(ctx, q.repo.ID, q.Code)
	switch why, unavailable := errors.AsType[*testrun.Unavailable](err); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case unavailable:
		q.Testing.Unavailable = &testrun.Unavailable{Cause: why.Cause, Reason: why.Reason}
	case err != nil: // reading needs no tests, so even a full disk must not stop it
		q.Testing.Unavailable = &testrun.Unavailable{Cause: testrun.BrokenSetup, Reason: "the tests could not be prepared: " + err.Error()}
	default:
		q.tests = reproduce.NewTests(ctx, suite, q.explorer(""))
		q.releases = append(q.releases, q.tests.Close)
	}
	return q.tests, nil
}

func (q *researchRun) showAttempts(total int) {
	at := flow.Progress{Doing: "reproducing", Unit: "findings", Total: total, Turn: 1}
	for _, a := range q.Testing.Attempts {
		if at.Turn += a.Conversation.Turns; a.Conversation.End != "" {
			at.Done++
		}
		if a.Result().Proof.State == finding.Reproduced {
			at.Findings++
		}
	}
	q.report(at)
}
