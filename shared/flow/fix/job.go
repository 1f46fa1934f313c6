package fix

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/build"
)

// Job runs the phases of one build. It holds no key and no record, and can write only through its Gate.
type Job struct {
	Gate Gate
	// Open returns the files of a commit.
	Open func(ctx context.Context, repo, commit string) (code *snapshot.Snapshot, release func(), err error)
	// Model reaches a model that the owner named.
	Model func(context.Context, record.Model) (*model.Choice, error)
	// Lint runs the base branch's linter. It may be nil.
	Lint func(ctx context.Context, repo string, command []string, code *snapshot.Snapshot) (sandbox.Result, error)
	Mask redact.Masker
	// Progress may be nil. It hears of phases, turns and spend, and never of the finding.
	Progress func(flow.Progress)
}

// Run claims a build, works on it, and submits how that ended. Why a build failed goes to the gatekeeper alone:
// an error is the Gate's or the context's, and is safe to print in a public log.
func (j Job) Run(ctx context.Context, id string) (build.Outcome, error) {
	w := &work{Job: j, pass: Pass{Build: id, Token: rand.Text()}}
	var err error
	if w.Assignment, err = j.Gate.Claim(ctx, w.pass); err != nil {
		return "", err
	}
	w.State, w.Budget = build.Begin(w.Finding, w.Approval.Note), agent.Budget{Spent: w.Spent}
	failure := w.run(ctx)
	if err := ctx.Err(); err != nil {
		return "", err
	}
	s := Submission{Outcome: w.State.Outcome, Why: w.State.Why, Patch: w.State.Patch, Record: w.State.Record()}
	if stop, ok := errors.AsType[stopOrder](failure); ok {
		s.Outcome, s.Why = Stopped, string(stop)
	} else if failure != nil {
		s.Outcome, s.Why = build.Failed, failure.Error()
	}
	if s.Report, err = w.report(true); err != nil {
		return "", err
	}
	return s.Outcome, j.Gate.Submit(ctx, s)
}

// stopOrder is the gatekeeper's reason for stopping a job.
type stopOrder string

func (s stopOrder) Error() string { return string(s) }

// work is a job with its assignment. It is the agent.Keeper of the build's conversations.
type work struct {
	Job
	Assignment
	checkpoint
	pass Pass
}

func (w *work) run(ctx context.Context) error {
	if err := w.restore(); err != nil {
		return err
	}
	if err := w.ask(ctx); err != nil {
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
	return builder.Run(ctx, w.State)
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
	b = build.Builder{Base: base, Rules: rulesOf(w.Approval, w.Limits), Mask: w.Mask, Turns: w.Limits.Turns}
	if w.Lint != nil && len(w.Limits.Lint) > 0 {
		b.Lint = func(ctx context.Context, code *snapshot.Snapshot) (sandbox.Result, error) {
			w.show("running the linter")
			return w.Lint(ctx, w.Repo, w.Limits.Lint, code)
		}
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
	return agent.New(agent.Config{Model: *choice, Budget: &w.Budget, Cap: w.Cap, Checkpointer: w}), nil
}

// Admit lets a model call go ahead only if the gatekeeper does.
func (w *work) Admit(ctx context.Context) error {
	w.show(fmt.Sprintf("%d/8 %s", w.State.Phase.Number(), w.State.Phase))
	return w.ask(ctx)
}

func (w *work) show(doing string) {
	at := flow.Progress{Doing: doing, Spent: w.Budget.Spent}
	if c := w.State.Conversation; c != nil {
		at.Turn = c.Turns + 1
	}
	if w.Progress != nil {
		w.Progress(at)
	}
}

func (w *work) ask(ctx context.Context) error {
	orders, err := w.send(ctx, false)
	if err == nil && orders.Stop != "" {
		return stopOrder(orders.Stop)
	}
	return err
}

// Save checkpoints the work.
func (w *work) Save(ctx context.Context) error {
	_, err := w.send(ctx, true)
	return err
}

func (w *work) send(ctx context.Context, whole bool) (Orders, error) {
	r, err := w.report(whole)
	if err != nil {
		return Orders{}, err
	}
	return w.Gate.Report(ctx, r)
}

func (w *work) report(whole bool) (r Report, err error) {
	r = Report{Pass: w.pass, Phase: string(w.State.Phase), Spent: w.Budget.Spent}
	if w.Approval.Exact() {
		r.Phase = "exact edit" // it takes a moment, so it is done afresh and never resumed
	} else if whole {
		r.Checkpoint, err = json.Marshal(w.checkpoint)
	}
	return r, err
}
