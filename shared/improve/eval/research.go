package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	researchCap = 2 * money.Dollar
	// anonymous is the name of every case's repository, since a case's own might give it away.
	anonymous = "project"
)

// ResearchCase is a repository to study, with labels that no model is shown.
type ResearchCase struct {
	// Case.Text is what the labels say and quote, unless it is set.
	score.Case
	Code  *snapshot.Snapshot
	Topic string
	// Find should be found, and Leave should not be raised. With nothing to find, the right answer is silence.
	Find, Leave []Label
	// Partial is for real code, whose defects are not all labelled. A finding that matches no label is then ignored,
	// so only the labelled files are put to the model.
	Partial bool
}

// NewResearch makes a suite of cases in memory. The incumbent is the files that may vary, laid over each
// repository's harness. A candidate may also add guidance and topics of its own, but no prompt.
func NewResearch(ctx context.Context, cases []ResearchCase, incumbent []harness.File, o Options) (*Suite, error) {
	s := newSuite(Research, o)
	s.incumbent, s.mayAddFiles = incumbent, true
	chosen, err := s.chooseModels(ctx, settings.Research, settings.SecondPass, researchCap, flow.Builtin().With(o.Adopted...))
	if err != nil {
		return nil, err
	}
	r := researchScorer{Options: o, models: chosen, cases: map[string]ResearchCase{}}
	for _, c := range cases {
		if c, err = c.located(ctx, o); err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		if err := s.add(c.Case, c.Code.Commit(), c.Topic, fmt.Sprintf("%#v %#v %t", c.Find, c.Leave, c.Partial)); err != nil {
			return nil, err
		}
		r.cases[c.ID] = c
		s.UsualRun += min(scout.SliceCost(chosen.worker.Price, chosen.judge.Price, c.sourceBytes()), s.RunCap) / money.Amount(len(cases))
	}
	s.score = oneAtATime(r.run)
	return s, nil
}

// located checks the labels' evidence as a model's would be checked, which also gives each quote its line number.
func (c ResearchCase) located(ctx context.Context, o Options) (ResearchCase, error) {
	labels := slices.Concat(c.Find, c.Leave)
	var said []string
	for i, label := range labels {
		if len(label.Evidence) == 0 {
			return c, fmt.Errorf("the label %q points nowhere; give it a path and a quote", label.Why)
		}
		checked, err := evidence.Checker{Code: c.Code, Mask: o.Mask}.Check(ctx, label.Evidence)
		if err != nil {
			return c, fmt.Errorf("the label %q does not hold: %w", label.Why, err)
		}
		labels[i].Evidence, said = checked, append(said, label.Why, checked[0].Quote)
	}
	c.Find, c.Leave, c.Text = labels[:len(c.Find)], labels[len(c.Find):], cmp.Or(c.Text, strings.Join(said, "\n"))
	return c, nil
}

// aim narrows a partial case to the files that its labels cite. The model can still read any other.
func (c ResearchCase) aim() (aim record.Aim) {
	for _, label := range slices.Concat(c.Find, c.Leave) {
		for _, e := range label.Evidence {
			if _, exists := c.Code.Stat(e.Path); c.Partial && exists && !slices.Contains(aim.Paths, e.Path) {
				aim.Paths = append(aim.Paths, e.Path)
			}
		}
	}
	return aim
}

func (c ResearchCase) sourceBytes() (bytes int) {
	aim := c.aim()
	for _, e := range c.Code.Entries() {
		if aim.Includes(e.Path) {
			bytes += int(e.Size)
		}
	}
	return bytes
}

type researchScorer struct {
	Options
	models
	cases map[string]ResearchCase
}

// run scouts one case with an empty in-memory store, so no earlier rejection affects it and no mail is sent.
func (r researchScorer) run(ctx context.Context, h harness.Harness, id string) (score.Run, error) {
	c, m := r.cases[id], &meter{}
	scout := r.scout(c.Code, slices.Concat(r.Adopted, h.Files()), m)
	env := scout.Env
	started, err := env.Start(ctx, flow.Order{Repo: anonymous, Name: anonymous, Commit: c.Code.Commit(), Topic: c.Topic, Aim: c.aim()})
	if err != nil {
		return score.Run{}, err
	}
	told, failure := scout.Run(ctx, started.ID)
	work, err := scout.Checkpoint(context.WithoutCancel(ctx), started.ID)
	if err != nil {
		return score.Run{Spent: r.most}, err
	}
	run := score.Run{Spent: work.Budget.Spent, Cost: r.cost(m, work.Budget.Spent), Error: incompleteReason(told, c.Topic)}
	// What code found, such as drift, owes nothing to the harness.
	marks := c.compare(slices.DeleteFunc(told.Calls(), func(f finding.Finding) bool { return f.Origin == finding.FromCode }))
	run.Quality, run.Measures = marks.grade(run.Error == "")
	trace, err := traceOf(context.WithoutCancel(ctx), env, work)
	run.Trace = append(trace, marks.remarks...)
	return run, cmp.Or(failure, m.outage(), err)
}

func (r researchScorer) scout(code *snapshot.Snapshot, overlay []harness.File, m *meter) scout.Scout {
	backend := store.Memory()
	env := flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: time.Now, Exclusive: true}
	worker, judge := m.watch(r.worker), m.watch(r.judge)
	chosen := map[settings.Stage]*model.Choice{settings.Research: &worker, settings.SecondPass: &judge}
	models := func(_ context.Context, stage settings.Stage) (*model.Choice, error) { return chosen[stage], nil }
	caps := repoconfig.DefaultCaps()
	caps.Scout, caps.Month = r.most, repoconfig.MaxRun
	post := notify.Mailer{Env: env, Linker: func(context.Context) (signing.Linker, error) { return signing.Linker{Keys: signing.NewKeys()}, nil }}
	return scout.Scout{
		Env: env, Code: pinned{code}, Drift: docdrift.Engine{}, Mask: r.Mask, Models: models,
		Caps: caps, Overlay: overlay, Mailer: post, Effects: flow.Effects{Env: env},
		Sleep: func(context.Context, time.Time) error { return errors.New("a scored run has nothing to wait for") },
	}
}

// pinned is a repository of one commit.
type pinned struct{ code *snapshot.Snapshot }

func (p pinned) Head(context.Context, *record.Repo) (string, error) { return p.code.Commit(), nil }

func (p pinned) OpenHistory(context.Context, *record.Repo, string) history.Source { return nil }

func (p pinned) Open(context.Context, *record.Repo, string) (*snapshot.Snapshot, func(), error) {
	return p.code, func() {}, nil
}

// incompleteReason says why a run cannot be taken as complete, or returns "" if it can.
func incompleteReason(told briefing.Briefing, topic string) string {
	var texts []string
	for _, t := range told.IncompleteReasons {
		texts = append(texts, t.Text)
	}
	if len(texts) == 0 && !slices.ContainsFunc(told.Passes, func(p briefing.Pass) bool { return p.Topic == topic }) {
		return fmt.Sprintf("The topic %s covers none of the case's files, so nothing was studied.", topic)
	}
	return strings.Join(texts, " ")
}

func traceOf(ctx context.Context, env flow.Env, work *scout.Checkpoint) ([]score.Step, error) {
	var trace []score.Step
	var failure error
	add := func(actor string, c *agent.Conversation) {
		whole, err := scout.Transcript(ctx, env.Blobs, c)
		if failure = cmp.Or(failure, err); err == nil {
			trace = append(trace, steps(actor, whole)...)
		}
	}
	for _, p := range work.Passes {
		for _, s := range p.Sessions() {
			add("research", s.Conversation)
		}
	}
	for _, r := range work.Reviews {
		add("second pass", r.Conversation)
	}
	for _, v := range work.Verdicts {
		if v.Origin != finding.FromCode {
			trace = append(trace, score.Step{Actor: "validator", Text: fmt.Sprintf("%q is %s: %s", v.Title, v.Verdict, v.Reason)})
		}
	}
	return trace, failure
}
