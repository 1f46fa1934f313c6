package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// perReport is how many cases are run between two reports, and so between two readings of the kill switch.
const perReport = 4

// ScorerInput is what a scorer is made from.
type ScorerInput struct {
	Cases     []record.Case
	Code      map[string]*snapshot.Snapshot // by commit
	Incumbent []harness.File
	Adopted   []harness.File
	Models    flow.Models
	Budget    *budget.Shared

	// The rest is for a search on the owner's coding agent. Base is the commit whose guidance is the incumbent.
	Repo, Base string
	Agent      record.Model
	// Most is how many cases of each split to run. The others are spares.
	Most map[score.Split]int
	// MustCheck is set if the pattern is that the agent does not check its work.
	MustCheck bool
}

// Job runs one search. It reaches the records only through the API.
type Job struct {
	Open  func(ctx context.Context, repo, commit string) (code *snapshot.Snapshot, release func(), err error)
	Model func(context.Context, record.Model) (*model.Choice, error)
	// Scorer leaves out the cases that cannot be run. eval.Options.FromHistory is one.
	Scorer func(context.Context, ScorerInput) (score.Scorer, error)
	Mask   redact.Masker
	// Journal, if set, is a store that outlasts the job. Another job then goes on from where this one was stopped,
	// its provider was overloaded, or its plan reached a usage limit.
	Journal blob.Store
	// Progress may be nil.
	Progress func(flow.Progress)
}

// Run claims a proposal's search and submits what came of it. An error means that it could do neither.
func (j Job) Run(ctx context.Context, api API, id string) error {
	session, assignment, err := job.Begin(ctx, api, id)
	if err != nil {
		return err
	}
	w := &work{Job: j, Assignment: assignment, session: session}
	store := j.Journal
	if store == nil {
		store = blob.Memory()
	}
	w.budget = budget.NewShared(w.Quote.Most)
	if w.journal, err = search.OpenJournal(ctx, store, "proposals/"+id+"/journal.json", w.budget); err != nil {
		return session.Submit(ctx, w.Quote.Most, Submission{Failure: err.Error()})
	}
	result, err := w.search(ctx)
	if outage, ok := errors.AsType[*model.Error](err); j.Journal != nil && (ctx.Err() != nil || ok && (outage.Passing || !outage.Until.IsZero())) {
		_ = w.report(ctx, 0) // so that the spend is counted if the search is never resumed
		return cmp.Or(ctx.Err(), err)
	}
	s := Submission{Result: result}
	if err != nil {
		s.Failure = err.Error()
	}
	return session.Submit(context.WithoutCancel(ctx), w.budget.Spent(), s)
}

type work struct {
	Job
	Assignment
	session *job.Session[Assignment, Report, Submission]
	journal *search.Journal
	budget  *budget.Shared
}

func (w *work) search(ctx context.Context) (evolve.Result, error) {
	if err := w.report(ctx, 0); err != nil {
		return evolve.Result{}, err
	}
	base, release, err := w.Open(ctx, w.Repo, w.Base)
	if err != nil {
		return evolve.Result{}, err
	}
	defer release()
	screen, err := w.screen(ctx, base)
	if err != nil {
		return evolve.Result{}, err
	}
	if target := screen.Places.Instructions; !w.Rule.Pruning && target != "" && evolve.MayEdit(target) != nil {
		return evolve.Result{}, fmt.Errorf("the agent's instructions are a link to %s, which a search may not edit; move that text to AGENTS.md or CLAUDE.md", target)
	}
	input := ScorerInput{
		Cases: w.Cases, Code: map[string]*snapshot.Snapshot{w.Base: base}, Incumbent: screen.Incumbent, Adopted: w.Adopted,
		Models: w.models, Budget: w.budget, Repo: w.Repo, Base: w.Base, Agent: w.Quote.Agent,
		Most:      map[score.Split]int{score.Tune: w.Rule.DevCases(), score.Heldout: w.Quote.Heldout},
		MustCheck: w.mustCheck(),
	}
	for _, c := range w.Cases {
		if input.Code[c.Commit] != nil {
			continue
		}
		if code, release, err := w.Open(ctx, w.Repo, c.Commit); err == nil { // a commit can be rewritten away
			input.Code[c.Commit] = code
			defer release()
		}
	}
	scorer, err := w.Scorer(ctx, input)
	if err != nil {
		return evolve.Result{}, err
	}
	s := evolve.Search{
		Screen: screen, Rule: w.Rule,
		Runner: search.Runner{Scorer: scorer, Journal: w.journal, BatchSize: perReport, BeforeBatch: func(ctx context.Context) error { return w.report(ctx, 0) }},
		Dev:    score.Only(score.Tune, scorer.Cases()), Heldout: score.Only(score.Heldout, scorer.Cases()),
		Repeats: w.Quote.Repeats, Queries: w.Queries, Query: w.report,
	}
	if len(s.Dev) == 0 || len(s.Heldout) < heldoutNeeded(w.Rule) {
		return evolve.Result{}, fmt.Errorf("only %d of its %d cases can still be run at their commits, which is too few", len(scorer.Cases()), len(w.Cases))
	}
	if !slices.ContainsFunc(s.Heldout, func(c score.Case) bool { return w.Rule.Concerns(c.ID) }) {
		return evolve.Result{}, errors.New("none of the pattern's own held-out cases can still be run, so no edit could be shown to cure it")
	}
	ideas, err := search.ProposeOnce(w.journal, func() (evolve.Proposed, error) { return w.propose(ctx, s.Screen) })
	if err != nil {
		return evolve.Result{}, err
	}
	result, err := s.Run(ctx, ideas.Edits)
	result.Trials = append(result.Trials, ideas.Refused...)
	return result, err
}

func (w *work) propose(ctx context.Context, s evolve.Screen) (evolve.Proposed, error) {
	if w.Rule.Pruning {
		return evolve.Proposed{Edits: subjectOf(w.Quote).removals(s)}, nil
	}
	choice, err := w.models(ctx, settings.Evolve)
	if err == nil {
		err = w.report(ctx, 0)
	}
	if err != nil {
		return evolve.Proposed{}, err
	}
	return evolve.Propose(ctx, budget.Model{Choice: *choice, Budget: w.budget}, w.Mask, s, w.Lesson)
}

// models are those that the owner's Yes was given for.
func (w *work) models(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	named, ok := w.Quote.Models[string(stage)]
	if !ok {
		return nil, fmt.Errorf("no model was named for the stage %s", stage)
	}
	return w.Model(ctx, named)
}

func (w *work) report(ctx context.Context, query int) error {
	if w.Progress != nil {
		w.Progress(flow.Progress{Doing: fmt.Sprintf("Searching · %d of at most %d runs · %s", w.journal.RunCount(), w.Quote.Runs, w.budget.Spent())})
	}
	return w.session.Report(ctx, w.budget.Spent(), Report{Query: query})
}
