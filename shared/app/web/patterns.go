package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/safety/signing"
)

func (v *visit) patterns() learn.Patterns {
	return learn.Patterns{Env: v.Env, Settings: v.Evolution, Live: true}
}

type patternCard struct {
	learn.Pattern
	// Action is where its form is posted, and Adopt leads to the page of its one-line edit.
	Place, Action, Adopt string
	// Typed is the reason of a Dismiss that was refused.
	Typed string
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
	form
	paged[patternCard]
	Corrections, Unlabelled int
	// Almost are the groups that are one correction short of being patterns.
	Almost    []patternCard
	Proposals []proposalCard
}

func patternsPanel(ctx context.Context, d *dashboardVisit) (p page, err error) {
	var shown patternsPage
	status := http.StatusOK
	if d.posted() {
		state := record.PatternState(d.field("do"))
		if state != record.PatternAcknowledged && state != record.PatternDismissed {
			return badForm(), nil
		}
		if err = d.mark(ctx, d.field("id"), state); err == nil {
			return seeOther(d.self("")), nil
		}
		if shown.Error = asFormError(err); shown.Error == nil {
			return page{}, err
		}
		status = shown.Error.status
	}
	var all []learn.Pattern
	for _, repo := range d.shown() {
		found, err := d.patterns().ForRepo(ctx, repo.ID)
		if err != nil {
			return page{}, err
		}
		all, shown.Corrections, shown.Unlabelled = append(all, found.Patterns...), shown.Corrections+found.Corrections, shown.Unlabelled+found.Unlabelled
		for _, one := range found.Almost[:min(len(found.Almost), perPage)] {
			shown.Almost = append(shown.Almost, patternCard{Pattern: one, Place: d.label(one.Repo)})
		}
	}
	shown.paged = paginate(d, all, func(one learn.Pattern) patternCard {
		c := patternCard{Pattern: one, Place: d.label(one.Repo), Action: d.self("")}
		if one.ID == d.field("id") && one.State != record.PatternDismissed {
			c.Typed = d.field("note")
		}
		if one.Edit != nil {
			c.Adopt = d.linkTo(one.Repo, one.ID, signing.Evolve)
		}
		return c
	})
	proposals, err := d.Env.DB.Proposals(ctx, d.repo)
	for i, one := range proposals {
		if c := proposalCardOf(one); i < perPage || one.State.Live() {
			c.Place, c.Link = d.label(one.Repo), d.linkTo(one.Repo, one.ID, signing.Evolve)
			shown.Proposals = append(shown.Proposals, c)
		}
	}
	p = show("Patterns", "patterns.html", shown).withStatus(status)
	p.showsTyped = slices.ContainsFunc(shown.Items, func(c patternCard) bool { return c.Typed != "" })
	return p, err
}

func (d *dashboardVisit) mark(ctx context.Context, id string, state record.PatternState) error {
	pattern, err := d.patterns().Pattern(ctx, id)
	if err != nil {
		return err
	}
	if !d.mayOpen(pattern.Repo) {
		return learn.ErrNoPattern
	}
	return d.patterns().Mark(ctx, id, state, d.field("note"))
}

// evolution is the page of a proposal, or else of a pattern's one-line edit.
type evolution struct {
	form
	Card    *proposalCard
	Pattern learn.Pattern
}

// evolve serves an evolve link. Spending money and writing a branch need the passphrase; saying No does not.
func evolve(ctx context.Context, v *visit) (page, error) {
	e, err := v.evolution(ctx)
	if err != nil {
		return page{}, err
	}
	shown := show(e.Heading, "evolve.html", &e)
	if e.Guard, err = v.guard(ctx); err != nil || !v.posted() {
		return shown, err
	}
	switch do, id := v.field("do"), v.link.Subject; {
	case do == "reject" && e.Card != nil:
		err = v.patterns().Reject(ctx, id, v.field("note"))
	case do == "approve" && e.Card != nil:
		most, unreadable := money.Parse(v.field("most"))
		if unreadable != nil {
			return badForm(), nil //nolint:nilerr // the page is the answer
		}
		if err = e.Guard.check(ctx, v); err == nil {
			err = v.patterns().Approve(ctx, id, most, v.Caps)
		}
	case do == "adopt":
		if err = e.Guard.check(ctx, v); err == nil {
			_, err = v.patterns().Adopt(ctx, id, v.field("line"))
		}
	default:
		return badForm(), nil
	}
	if err == nil {
		return seeOther(v.self("")), nil
	}
	return e.refuse(shown, err)
}

func (v *visit) evolution(ctx context.Context) (e evolution, err error) {
	e.Action, e.Heading = v.self(""), "Adopt this line?"
	p, err := record.Find[record.Proposal](ctx, v.Env.DB, v.link.Subject)
	if p == nil && err == nil {
		if e.Pattern, err = v.patterns().Pattern(ctx, v.link.Subject); err == nil && e.Pattern.Edit != nil && e.Pattern.Repo == v.link.Repo {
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
		e.Action = v.linkTo(p.Repo, p.ID, signing.Evolve)
	}
	e.Heading = e.Card.Heading
	return e, nil
}
