package learn

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	maxWhy = 1_000
	// maxTries is when an error that no retry can mend ends a proposal.
	maxTries = 3
)

// ErrMoved means that a proposal is no longer in the state that was asked of it.
var ErrMoved = errors.New("this proposal is no longer waiting for that answer")

// move changes a proposal's state, and keeps the ledger, the effects and the owner in step with it.
func move(ctx context.Context, d flow.Env, tx *record.Tx, p *record.Proposal, to record.ProposalState, why string) error {
	p.State, p.Why, p.Since = to, escape.Cut(why, maxWhy), d.Now()
	tx.Put(p)
	next := map[record.ProposalState]record.EffectKind{
		record.ProposalApproved: record.RunSearch, record.ProposalPassed: record.PublishProposal, record.ProposalOpen: record.FollowProposal,
	}
	if kind, ok := next[to]; ok {
		tx.Put(record.NewEffect(kind, p.Repo, p.ID, d.Now()))
	}
	told := []record.ProposalState{record.ProposalOffered, record.ProposalOpen, record.ProposalRefused, record.ProposalFailed, record.ProposalObserved}
	if slices.Contains(told, to) {
		tx.Put(record.NewEffect(record.TellProposal, p.Repo, p.ID+"/"+string(to), d.Now()))
	}
	if month := p.Month; month != "" && !searching(to) {
		p.Month = ""
		return d.Settle(ctx, tx, month, p.ID, p.Spent)
	}
	return nil
}

func searching(s record.ProposalState) bool {
	return s == record.ProposalApproved || s == record.ProposalStarting || s == record.ProposalRunning
}

// amend changes a proposal that is still in the state in which it was seen, and brings seen up to date.
func amend(ctx context.Context, d flow.Env, seen *record.Proposal, change func(*record.Tx, *record.Proposal) error) error {
	var p *record.Proposal
	err := d.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if p, err = record.Get[record.Proposal](ctx, d.DB, seen.ID); err != nil {
			return err
		}
		if p.State != seen.State {
			return ErrMoved
		}
		tx.Put(p)
		return change(tx, p)
	})
	if err == nil {
		*seen = *p
	}
	return err
}

func conclude(ctx context.Context, d flow.Env, seen *record.Proposal, to record.ProposalState, why string) error {
	return amend(ctx, d, seen, func(tx *record.Tx, p *record.Proposal) error { return move(ctx, d, tx, p, to, why) })
}

// perform makes an effect's Do from a step, which it repeats while the proposal is in one of some states.
// A step that is to wait returns a *flow.Later.
func perform(d flow.Env, step func(context.Context, *record.Proposal) error, states ...record.ProposalState) func(context.Context, *record.Effect) (flow.Result, error) {
	return func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		for {
			p, err := record.Get[record.Proposal](ctx, d.DB, e.Subject)
			if err != nil || !slices.Contains(states, p.State) {
				return nil, err
			}
			err = step(ctx, p)
			if hopeless(e, err) {
				err = conclude(ctx, d, p, record.ProposalFailed, err.Error())
			}
			if err != nil && !errors.Is(err, ErrMoved) {
				return nil, err
			}
		}
	}
}

// hopeless reports whether an error is one that no retry can mend, and has had its tries.
func hopeless(e *record.Effect, err error) bool { return flow.Permanent(err) && e.Tries >= maxTries }
