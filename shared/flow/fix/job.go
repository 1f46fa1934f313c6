package fix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/build"
)

// A build tries a busy or unreachable provider again after busyWait, up to maxBusyRetries times in a row.
const (
	busyWait       = 5 * time.Minute
	maxBusyRetries = 24
)

// awaitsProvider reports whether a job stopped only because the model's provider cannot answer yet.
func awaitsProvider(err error) bool {
	_, limited := model.UsageLimit(err)
	return limited || errors.Is(err, agent.ErrBusy)
}

// Job runs the phases of one build. It holds no key and no record, and can write only through the API.
type Job struct {
	// Open returns the files of a commit.
	Open func(ctx context.Context, repo, commit string) (code *snapshot.Snapshot, release func(), err error)
	// Model reaches a model that the owner named.
	Model func(context.Context, record.Model) (*model.Choice, error)
	// Lint runs the base branch's linter. It may be nil.
	Lint func(ctx context.Context, repo string, command []string, code *snapshot.Snapshot) (sandbox.Result, error)
	// Tests prepares the tests of the base commit. It may be nil.
	Tests testrun.Opener
	Mask  redact.Masker
	// Progress may be nil. It hears of phases, turns and spend, and never of the finding.
	Progress func(flow.Progress)
	// Sleep waits for a busy provider, in a job that cannot be started again. If it is nil, Run returns agent.ErrBusy instead.
	Sleep func(context.Context, time.Duration) error
}

// Run claims a build, works on it, and submits how that ended. Why a build failed goes to the gatekeeper alone:
// an error is the API's or the context's, and is safe to print in a public log.
func (j Job) Run(ctx context.Context, api API, id string) (build.Outcome, error) {
	session, assignment, err := job.Begin(ctx, api, id)
	if err != nil {
		return "", err
	}
	w := &work{Job: j, Assignment: assignment, session: session}
	w.State, w.Budget = build.Begin(w.Finding, w.Approval.Note), agent.Budget{Spent: w.Spent}
	failure := w.run(ctx)
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if until, limited := model.UsageLimit(failure); limited { // only on a laptop, where the job starts again from its checkpoint
		return "", &flow.RetryAt{At: until, Cause: failure}
	}
	if errors.Is(failure, agent.ErrBusy) {
		return "", failure
	}
	patch := w.State.Patch[:min(len(w.State.Patch), MaxPatch+1)] // enough to be refused for its size
	s := Submission{Outcome: w.State.Outcome, Why: w.State.Why, Patch: patch, Record: w.State.Record()}
	if stop, ok := errors.AsType[job.StopError](failure); ok {
		s.Outcome, s.Why = Stopped, string(stop)
	} else if failure != nil {
		s.Outcome, s.Why = build.Failed, failure.Error()
	}
	return s.Outcome, w.send(true, func(r Report) error {
		s.Report = r
		return session.Submit(ctx, w.Budget.Spent, s)
	})
}

// work is a job with its assignment. It checkpoints the build's conversations.
type work struct {
	Job
	Assignment
	checkpoint
	session *job.Session[Assignment, Report, Submission]
}

func (w *work) run(ctx context.Context) error {
	if err := w.restore(); err != nil {
		return err
	}
	if err := w.report(ctx, false); err != nil {
		return err
	}
	base, release, err := w.Open(ctx, w.Repo, w.Base)
	if err != nil {
		return err
	}
	defer release()
	builder, err := w.builder(ctx, base)
	if err != nil {
		return err
	}
	for {
		if err = w.recheck(ctx, builder); err == nil {
			err = builder.Run(ctx, w.State)
		}
		if w.Sleep == nil || !errors.Is(err, agent.ErrBusy) {
			return err
		}
		w.show("waiting for the model's provider")
		if err := w.Sleep(ctx, busyWait); err != nil {
			return err
		}
	}
}

func (w *work) restore() error {
	if w.Checkpoint == nil {
		return nil
	}
	var stored checkpoint
	if err := json.Unmarshal(w.Checkpoint, &stored); err != nil || stored.State == nil {
		return errors.New("its checkpoint cannot be read")
	}
	w.checkpoint, w.Budget.Spent = stored, w.Spent
	if w.Approval.Extended && !w.Extended {
		w.Extended = true
		w.State.Extend(w.Limits.Turns / 2)
	}
	return nil
}

func (w *work) builder(ctx context.Context, base *snapshot.Snapshot) (b build.Builder, err error) {
	b = build.Builder{Base: base, Rules: rulesOf(w.Approval, w.Limits), Mask: w.Mask, Turns: w.Limits.Turns, AddsNoTests: w.AddsNoTests}
	if w.Lint != nil && len(w.Limits.Lint) > 0 {
		b.Lint = func(ctx context.Context, code *snapshot.Snapshot) (sandbox.Result, error) {
			w.show("running the linter")
			return w.Lint(ctx, w.Repo, w.Limits.Lint, code)
		}
	}
	if w.Tests != nil {
		b.Tests = func(ctx context.Context) (testrun.Suite, error) { return w.openTests(ctx, base) }
	}
	if w.Approval.Exact() {
		return b, nil
	}
	guidance, err := harness.FromRepo(ctx, base)
	if err != nil {
		return b, err
	}
	b.Harness = harness.New(build.Prompts()...).With(guidance...).With(w.Adopted...)
	if b.Writer, err = w.runner(ctx, w.Approval.Writer); err != nil {
		return b, err
	}
	b.Auditor, err = w.runner(ctx, w.Approval.Auditor)
	return b, err
}

func (w *work) runner(ctx context.Context, named record.Model) (agent.Agent, error) {
	choice, err := w.Model(ctx, named)
	if err != nil {
		return nil, err
	}
	return agent.New(agent.Config{Model: *choice, Budget: &w.Budget, Cap: w.Cap, Checkpointer: w, MaxBusyRetries: maxBusyRetries}), nil
}

// Admit lets a model call go ahead only if the gatekeeper does.
func (w *work) Admit(ctx context.Context) error {
	w.show(fmt.Sprintf("%d/8 %s", w.State.Phase.Number(), w.State.Phase))
	return w.report(ctx, false)
}

func (w *work) show(doing string) {
	at := flow.Progress{Doing: doing, Spent: w.Budget.Spent - w.Budget.Reserved()}
	if c := w.State.Conversation; c != nil {
		at.Turn = c.Turns + 1
	}
	if w.Progress != nil {
		w.Progress(at)
	}
}

// Save checkpoints the work. An order to stop is left for the next Admit, since this turn is paid for.
func (w *work) Save(ctx context.Context) error {
	err := w.report(ctx, true)
	if _, stopped := errors.AsType[job.StopError](err); stopped {
		return nil
	}
	return err
}

func (w *work) report(ctx context.Context, withCheckpoint bool) error {
	return w.send(withCheckpoint, func(r Report) error { return w.session.Report(ctx, w.Budget.Spent, r) })
}

// send makes a call with the job's progress. A checkpoint that is too large is left out, so the one before it stands.
func (w *work) send(withCheckpoint bool, call func(Report) error) error {
	if w.Approval.Exact() {
		return call(Report{Phase: "exact edit"}) // it takes a moment, so it is done afresh and never resumed
	}
	phase, reserved := string(w.State.Phase), w.Budget.Reserved()
	if withCheckpoint {
		saved, err := json.Marshal(w.checkpoint)
		if err == nil {
			err = call(Report{Phase: phase, Reserved: reserved, Checkpoint: saved})
		}
		if !errors.Is(err, job.ErrBadRequest) {
			return err
		}
	}
	return call(Report{Phase: phase, Reserved: reserved})
}
