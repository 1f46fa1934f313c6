package scout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/model"
)

const addModel = "name one with --model or SATURDAY_MODEL, such as anthropic/claude-opus-5-6"

// plan decides what the model will study, and holds the run's cap in the month's ledger.
func (q *researchRun) plan(ctx context.Context, researcher *model.Choice) error {
	q.Planned, q.Hash, q.Checkpoint.Voice = true, q.Harness.Hash(), q.Voice
	if err := q.forgetFutureDates(ctx); err != nil {
		return err
	}
	wanted, err := q.wanted()
	if err != nil {
		return err
	}
	if err := q.planRechecks(ctx); err != nil {
		return err
	}
	if researcher == nil {
		q.planWithoutModel(wanted)
		return nil
	}
	if err := q.carry(ctx); err != nil {
		return err
	}
	if err := q.carryRegressions(ctx); err != nil {
		return err
	}
	audits, err := q.chooseDigests(ctx, wanted)
	if err != nil {
		return err
	}
	if err := q.choose(ctx, audits, sliceBytes(*researcher, q.caps.Scout)); err != nil || len(q.Passes)+len(q.Digests)+len(q.Carried)+len(q.Rechecks) == 0 {
		return err
	}
	q.Model = researcher.Name
	if err := q.hold(ctx); err != nil {
		return err
	}
	if free := researcher.Price == (model.Price{}); q.run.Cap == 0 && !free {
		q.Passes, q.Digests, q.Carried = nil, nil, nil
		q.incomplete(briefing.IncompleteReason{Cause: causeMonthCap, Text: fmt.Sprintf(
			"This month's cap of %s is used up, so %s. Raise caps.month in the settings, or wait for next month.", q.with.Caps.Month, q.checkedWithoutModel())})
	}
	return nil
}

func (q *researchRun) checkedWithoutModel() string {
	if q.Skips(topic.Drift) {
		return "nothing was checked"
	}
	return "only drift was checked"
}

func (q *researchRun) planWithoutModel(wanted []topic.Topic) {
	needsModel := func(what string) {
		q.incomplete(briefing.IncompleteReason{Cause: "no-model", Text: fmt.Sprintf("%s needs a model, so %s; %s.", what, q.checkedWithoutModel(), addModel)})
	}
	switch {
	case q.Skips(topic.Drift) && !q.run.Digests:
		needsModel(repoconfig.File + " skips drift and every other topic")
	case q.run.Aim.Ask != "":
		needsModel("A question")
	case q.run.Aim.Base != "" && len(wanted) > 0:
		needsModel("A review of changes")
	case q.run.Asked == "":
		q.Notes = append(q.Notes, "No model is named, so only drift was checked and no other topic counts as done. To audit the code too, "+addModel+".")
	case len(wanted) > 0:
		needsModel("The topic " + wanted[0].Name)
	}
}

// carry takes up the claims that an earlier run's second pass did not reach, unless this run is about something else.
func (q *researchRun) carry(ctx context.Context) error {
	if q.repo.Unheard == "" || q.run.Digests || q.run.Asked == topic.Drift || q.run.Aim.Base != "" {
		return nil
	}
	claims, err := record.Load[[]finding.Finding](ctx, q.Blobs, q.repo.Unheard)
	if errors.Is(err, blob.ErrNotFound) { // it was stored beside the coverage, whose files are then read again
		return nil
	} else if err == nil {
		q.Carried = *claims
	}
	return err
}

// wanted lists what the run might study, in order: what was asked for, or else recent changes and the topics that are due.
func (q *researchRun) wanted() ([]topic.Topic, error) {
	names := []string{cmp.Or(q.run.Asked, topic.Changes)}
	switch aim := q.run.Aim; {
	case aim.Ask != "":
		names = []string{askedTopic}
	case q.run.Asked == "" && aim.Base == "":
		for _, due := range coverage.Order(coverage.Sync(q.repo.Topics, q.Topics)) {
			if narrowed := len(aim.Paths) > 0; (narrowed && !due.Gathers) || (!narrowed && due.Due(q.Now())) {
				names = append(names, due.Topic)
			}
		}
	}
	var topics []topic.Topic
	for _, name := range names {
		t, err := topicOf(q.RepoContext, q.run, name)
		if err != nil {
			return nil, &config.Error{File: "--topic", Message: err.Error()}
		}
		if t.Name != topic.Drift {
			topics = append(topics, t)
		}
	}
	return topics, nil
}

// choose takes the review of changes if there are any, and the first topic with something new to read.
func (q *researchRun) choose(ctx context.Context, audits []topic.Topic, sliceBytes int) error {
	for _, t := range audits {
		p := &Pass{Topic: t.Name, Base: q.run.Aim.Base, SliceBytes: sliceBytes}
		if t.Name == topic.Changes {
			if p.Base = cmp.Or(p.Base, q.repo.Reviewed.Commit); p.Base == "" {
				continue // the first run only sets the baseline
			}
		}
		switch needed, err := q.needed(ctx, t, p); {
		case err != nil:
			return err
		case needed:
			q.Passes = append(q.Passes, p)
		case p.Base == "":
			q.skip(t)
		}
		if len(q.Passes) > 0 && q.Passes[len(q.Passes)-1].Topic != topic.Changes {
			break
		}
	}
	if len(q.Skipped) > 0 {
		q.Notes = append(q.Notes, "Skipped at no cost, with nothing new to read: "+strings.Join(q.Skipped, ", ")+".")
	}
	return nil
}

// needed plans a pass, and reports whether it has anything to do.
func (q *researchRun) needed(ctx context.Context, t topic.Topic, p *Pass) (bool, error) {
	news, err := q.gather(ctx, t)
	if err != nil {
		return false, err
	}
	if due := dueOf(q.repo, q.run, t.Name); p.Base == "" {
		// A question that was answered in full is asked anew. One that a cap cut short goes on.
		again := (q.run.Again || q.run.Aim.Ask != "") && due.Yielded.IsZero()
		p.Afresh = again || due.Brief != coverage.BriefHash(t)
	}
	waiting, err := q.waiting(ctx, p)
	if err != nil || len(waiting) > 0 || news || p.Base == "" {
		return len(waiting) > 0 || news, err
	}
	// A change that cannot be shown is told to the owner, once.
	f, err := q.filesOf(ctx, q.RepoContext, q.repo, p, q.before(ctx, q.run.Aim.Base))
	return len(unshowable(q.Code, p, f.read)) > 0, err
}

func (q *researchRun) hold(ctx context.Context) error {
	return q.update(ctx, func(tx *record.Tx, run *record.Run) error {
		if run.Month == "" {
			run.Month = record.Month(q.Now())
		}
		ledger, err := q.DB.Ledger(ctx, run.Month)
		if err != nil {
			return err
		}
		run.Cap = ledger.Hold(run.ID, q.caps.Scout, q.with.Caps.Month)
		tx.Put(ledger)
		return nil
	})
}
