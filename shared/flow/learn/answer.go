package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// ErrNoEdit means that a pattern has no one-line edit to adopt.
var ErrNoEdit = errors.New("this pattern has no one-line edit to adopt")

// Approve records the owner's Yes to a search, if its cap is still the one that they were shown, and reserves that cap
// in the month's ledger.
func (l Patterns) Approve(ctx context.Context, id string, shown money.Amount, caps repoconfig.Caps) error {
	if err := cmp.Or(switches.Allow(ctx, l.Switches, switches.Approval), switches.Allow(ctx, l.Switches, switches.Evolve)); err != nil {
		return err
	}
	return proposals(l.Env).Amend(ctx, &record.Proposal{Task: record.Task[record.ProposalState]{ID: id, State: record.ProposalOffered}}, func(tx *record.Tx, p *record.Proposal) (err error) {
		if p.Quote.Most != shown {
			return decision.ErrOfferChanged
		}
		if p.Month, err = hold(ctx, l.Env, tx, caps, p.ID, p.Quote.Most); err != nil {
			return err
		}
		return proposals(l.Env).Move(ctx, tx, p, record.ProposalApproved, "")
	})
}

// Reject is the owner's No: to a search that is offered, or, with a reason, to a change that waits to be merged.
func (l Patterns) Reject(ctx context.Context, id, reason string) error {
	p, err := record.Get[record.Proposal](ctx, l.DB, id)
	if err = cmp.Or(err, switches.Allow(ctx, l.Switches, switches.Approval)); err != nil {
		return err
	}
	if reason, err = checkReason(reason, p.State == record.ProposalOpen); err != nil {
		return err
	}
	switch p.State {
	case record.ProposalOffered:
		return proposals(l.Env).Conclude(ctx, p, record.ProposalDeclined, reason)
	case record.ProposalOpen:
		return proposals(l.Env).Conclude(ctx, p, record.ProposalRejected, reason)
	}
	return fmt.Errorf("%s %w", id, job.ErrMoved)
}

// Adopt turns a pattern's one-line edit, if it is still as shown, into a change for a person to merge.
// It returns the id of that proposal.
func (l Patterns) Adopt(ctx context.Context, id, shown string) (proposal string, err error) {
	one, err := l.Pattern(ctx, id)
	switch err = cmp.Or(err, switches.Allow(ctx, l.Switches, switches.Approval)); {
	case err != nil:
		return "", err
	case one.Edit == nil:
		return "", ErrNoEdit
	case one.Edit.Text != shown:
		return "", decision.ErrOfferChanged
	}
	err = put(ctx, l.Env, one.proposal(), func(tx *record.Tx, p *record.Proposal) (err error) {
		if p.Stored() && p.State != record.ProposalOffered {
			return ErrNoEdit
		}
		if p.Result, err = record.Add(ctx, l.Blobs, folder(p), evolve.Result{Edits: []edit.Edit{*one.Edit}}); err != nil {
			return err
		}
		p.Unmeasured, proposal = true, p.ID
		return proposals(l.Env).Move(ctx, tx, p, record.ProposalPassed, "")
	})
	return proposal, err
}
