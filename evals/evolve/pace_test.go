package evolve_test

import (
	"context"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestALateNoToPruningHoldsForAQuarter(t *testing.T) {
	r := newRig(t)
	r.settings.Evolution.Margin = 25
	r.after(time.Hour)
	r.after(100 * day)
	check(t, r.patterns().Reject(t.Context(), r.latest(forPruning, record.ProposalOffered).ID, ""))
	r.after(90 * day)
	r.latest(forPruning, record.ProposalDeclined)
	r.after(2 * day)
	r.latest(forPruning, record.ProposalOffered)
}

func TestDismissingAPatternEndsItsQueuedSearch(t *testing.T) {
	r := newRig(t, useless()...)
	r.after(time.Hour)
	p := r.latest(forPattern, record.ProposalOffered)
	check(t, r.patterns().Approve(t.Context(), p.ID, p.Quote.Most, r.settings.Caps))
	check(t, r.Switches.Set(t.Context(), switches.Evolve, false))
	r.sweep()
	check(t, r.patterns().Mark(t.Context(), p.Pattern, record.PatternDismissed, "Mended by hand"))
	check(t, r.Switches.Set(t.Context(), switches.Evolve, true))
	r.sweep()
	if r.latest(forPattern, record.ProposalLapsed); len(r.repo.Dispatches()) > 0 || len(r.ledger().Held) > 0 {
		t.Errorf("%d dispatches, ledger %+v", len(r.repo.Dispatches()), r.ledger())
	}
}

func TestLabellingStopsAtItsCapAndGoesOnNextTime(t *testing.T) {
	r := newRig(t)
	r.answer(finding.No, 22, 150)
	check(t, r.collector().Collect(t.Context(), r.repo.ID))
	dear := modeltest.Script(func(request model.Request) modeltest.Turn {
		turn := r.script(request)
		turn.Usage = &model.Usage{Output: 8_000} // 80 cents
		return turn
	})
	labeler := learn.Labeler{Env: r.Env, Caps: r.settings.Caps, Models: func(context.Context, settings.Stage) (*model.Choice, error) {
		return &model.Choice{Model: dear, Name: r.settings.Model, Price: model.Price{Output: 100 * money.Dollar}}, nil
	}}
	for _, want := range []int{125, 150} {
		check(t, labeler.Label(t.Context(), r.repo.ID))
		all, err := r.DB.Corrections(t.Context(), r.repo.ID)
		check(t, err)
		read := 0
		for _, c := range all {
			if c.Asked {
				read++
			}
		}
		if read != want {
			t.Fatalf("%d corrections are read, want %d", read, want)
		}
	}
}
