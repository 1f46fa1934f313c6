package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/safety/signing"
)

func (v *visit) library() learn.Patterns {
	return learn.Patterns{Env: v.Desk, Settings: v.Evolution}
}

type patternCard struct {
	learn.Pattern
	// Action takes the owner's word on it, and Adopt leads to the page of its one-line edit.
	Place, Action, Adopt string
}

type proposalCard struct {
	*record.Proposal
	Heading, Place, Link string
	Detail               []string
}

func proposalCardOf(p *record.Proposal) proposalCard {
	return proposalCard{Proposal: p, Heading: learn.Heading(p.State), Detail: learn.Detail(p)}
}

type patternsPage struct {
	paged[patternCard]
	Corrections, Unlabelled int
	Proposals               []proposalCard
	Objection               *objection
}

func patternsPanel(ctx context.Context, b *board) (p page, err error) {
	var shown patternsPage
	status := http.StatusOK
	if b.posted() {
		state := record.PatternState(b.field("do"))
		if state != record.PatternAcknowledged && state != record.PatternDismissed {
			return badForm(), nil
		}
		if err = b.library().Mark(ctx, b.field("id"), state, b.field("note")); err == nil {
			return seeOther(b.self("")), nil
		}
		if shown.Objection = objectionToEvolving(err); shown.Objection == nil {
			return page{}, err
		}
		status = shown.Objection.status
	}
	var all []learn.Pattern
	for _, repo := range b.shown() {
		shelf, err := b.library().ForRepo(ctx, repo.ID)
		if err != nil {
			return page{}, err
		}
		all, shown.Corrections, shown.Unlabelled = append(all, shelf.Patterns...), shown.Corrections+shelf.Corrections, shown.Unlabelled+shelf.Unlabelled
	}
	shown.paged = paginate(b, all, func(one learn.Pattern) patternCard {
		c := patternCard{Pattern: one, Place: b.label(one.Repo), Action: b.self("")}
		if one.Edit != nil {
			c.Adopt = b.mint(one.Repo, one.ID, signing.Evolve)
		}
		return c
	})
	proposals, err := b.Desk.DB.Proposals(ctx, b.repo)
	for i, one := range proposals {
		if c := proposalCardOf(one); i < perPage || one.State.Live() {
			c.Place, c.Link = b.label(one.Repo), b.mint(one.Repo, one.ID, signing.Evolve)
			shown.Proposals = append(shown.Proposals, c)
		}
	}
	return show("Patterns", "patterns.html", shown).withStatus(status), err
}

func objectionToEvolving(err error) *objection {
	if short, ok := errors.AsType[*learn.MonthCapError](err); ok {
		return &objection{status: http.StatusConflict, Text: "Nothing was done: " + short.Error() + "."}
	}
	switch {
	case errors.Is(err, learn.ErrReasonNeeded):
		return &objection{http.StatusUnprocessableEntity, "That needs a reason. Nothing was done.", "note"}
	case errors.Is(err, learn.ErrNoPattern), errors.Is(err, learn.ErrNoEdit), errors.Is(err, learn.ErrMoved):
		return &objection{status: http.StatusConflict, Text: "That has changed since you opened this page. Nothing was done."}
	}
	return objectionTo(err)
}

// evolution is the page of a proposal, or else of a pattern's one-line edit.
type evolution struct {
	Heading, Action string
	Card            *proposalCard
	Pattern         learn.Pattern
	Guard           guard
	Objection       *objection
}

// evolve serves an evolve link. Spending money and writing a branch are guarded as Yes is; saying No is not.
func evolve(ctx context.Context, v *visit) (page, error) {
	e, err := v.evolution(ctx)
	if err != nil {
		return page{}, err
	}
	if e.Guard, err = v.guard(ctx); err != nil || !v.posted() {
		return show(e.Heading, "evolve.html", e), err
	}
	switch do, id := v.field("do"), v.link.Subject; {
	case do == "reject" && e.Card != nil:
		err = v.library().Reject(ctx, id, v.field("note"))
	case do == "approve" && e.Card != nil:
		most, unreadable := money.Parse(v.field("most"))
		if unreadable != nil {
			return badForm(), nil //nolint:nilerr // the page is the answer
		}
		if err = e.Guard.pass(ctx, v); err == nil {
			err = v.library().Approve(ctx, id, most, v.Caps)
		}
	case do == "adopt":
		if err = e.Guard.pass(ctx, v); err == nil {
			_, err = v.library().Adopt(ctx, id, v.field("line"))
		}
	default:
		return badForm(), nil
	}
	if err == nil {
		return seeOther(v.self("")), nil
	}
	if e.Objection = objectionToEvolving(err); e.Objection == nil {
		return page{}, err
	}
	return show(e.Heading, "evolve.html", e).withStatus(e.Objection.status), nil
}

func (v *visit) evolution(ctx context.Context) (e evolution, err error) {
	e.Action, e.Heading = v.self(""), "Adopt this line?"
	p, err := record.Find[record.Proposal](ctx, v.Desk.DB, v.link.Subject)
	if p == nil && err == nil {
		if e.Pattern, err = v.library().Pattern(ctx, v.link.Subject); err == nil && e.Pattern.Edit != nil && e.Pattern.Repo == v.link.Repo {
			return e, nil
		}
		p = e.Pattern.Proposal
	}
	switch {
	case err != nil && !errors.Is(err, learn.ErrNoPattern):
		return e, err
	case p == nil || p.Repo != v.link.Repo:
		return e, record.ErrNotFound
	}
	if e.Card = new(proposalCardOf(p)); p.ID != v.link.Subject { // its forms belong to the proposal's own link
		e.Action = v.mint(p.Repo, p.ID, signing.Evolve)
	}
	e.Heading = e.Card.Heading
	return e, nil
}
