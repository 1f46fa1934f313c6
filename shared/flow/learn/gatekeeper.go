package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	// leaseLife outlasts the runs between two reports, and jobLife is when a job is cut off however often it reports.
	leaseLife = 2 * time.Hour
	jobLife   = 24 * time.Hour
	maxResult = 1 << 20
)

// Gatekeeper answers jobs. It believes their scores, which it cannot check, and nothing else.
type Gatekeeper struct {
	flow.Env
	Mask redact.Masker
}

// For returns the gate for one caller. After a Submit, sweep, or leave that to a sweeper.
func (g Gatekeeper) For(caller fix.Caller) Gate { return keeper{g, caller} }

type keeper struct {
	Gatekeeper
	caller fix.Caller
}

func (k keeper) holds(pass Pass, p *record.Proposal) bool {
	return p.State == record.ProposalRunning && p.Job.Lease.Holder == k.caller.Holder(pass.Token) && k.Now().Sub(p.Since) < jobLife
}

// find refuses a proposal that is missing like one that is another's.
func (k keeper) find(ctx context.Context, pass Pass) (*record.Proposal, error) {
	if err := fix.CheckPass(pass.Proposal, pass.Token); err != nil {
		return nil, err
	}
	p, err := record.Find[record.Proposal](ctx, k.DB, pass.Proposal)
	if err == nil && (p == nil || p.Repo != k.caller.Repo) {
		err = fix.ErrNotYours
	}
	return p, err
}

func (k keeper) amend(ctx context.Context, seen *record.Proposal, change func(*record.Tx, *record.Proposal) error) error {
	if err := amend(ctx, k.Env, seen, change); !errors.Is(err, ErrMoved) {
		return err
	}
	return fix.ErrNotYours
}

func (k keeper) Claim(ctx context.Context, pass Pass) (Assignment, error) {
	p, err := k.find(ctx, pass)
	switch {
	case err != nil || k.holds(pass, p):
	case p.State != record.ProposalStarting:
		err = fix.ErrNotYours
	default:
		err = k.amend(ctx, p, func(tx *record.Tx, p *record.Proposal) error {
			p.Job.Run, p.Job.Lease = k.caller.Run, record.Lease{Holder: k.caller.Holder(pass.Token), Until: k.Now().Add(leaseLife)}
			return move(ctx, k.Env, tx, p, record.ProposalRunning, "")
		})
	}
	if err != nil {
		return Assignment{}, err
	}
	a, err := record.Load[Assignment](ctx, k.Blobs, p.Assignment)
	if err != nil {
		return Assignment{}, err
	}
	adopted, err := fix.Adoptions(ctx, k.DB)
	a.Adopted = adopted.Overlay()
	return *a, err
}

func (k keeper) Report(ctx context.Context, r Report) (fix.Orders, error) {
	p, err := k.find(ctx, r.Pass)
	switch {
	case err != nil:
		return fix.Orders{}, err
	case !k.holds(r.Pass, p):
		return fix.Orders{}, fix.ErrNotYours
	case r.Query > min(p.Queries+1, evolve.PruningQueries):
		return fix.Orders{}, fix.ErrBadRequest
	}
	var orders fix.Orders
	if off := switches.Allow(ctx, k.Switches, switches.Evolve); off != nil {
		orders.Stop, r.Query = off.Error(), 0
	}
	if r.Query > p.Queries {
		if err := ask(ctx, k.DB, p, r.Query); err != nil {
			return fix.Orders{}, err
		}
	}
	return orders, k.amend(ctx, p, func(_ *record.Tx, p *record.Proposal) error {
		k.note(p, r)
		p.Queries = max(p.Queries, r.Query)
		return nil
	})
}

// note takes the job's word for its spend, within bounds: no job may use up the month by saying so.
func (k keeper) note(p *record.Proposal, r Report) {
	p.Spent, p.Job.Lease.Until = min(max(r.Spent, p.Spent), 2*p.Quote.Most), k.Now().Add(leaseLife)
}

func (k keeper) Submit(ctx context.Context, s Submission) error {
	p, err := k.find(ctx, s.Pass)
	switch {
	case err != nil:
		return err
	case p.Job.Submitted && p.Job.Lease.Holder == k.caller.Holder(s.Token):
		return nil // the answer to its first Submit was lost
	case !k.holds(s.Pass, p):
		return fix.ErrNotYours
	}
	if data, err := json.Marshal(s.Result); err != nil || len(data) > maxResult {
		return fix.ErrBadRequest
	}
	a, err := record.Load[Assignment](ctx, k.Blobs, p.Assignment)
	if err != nil {
		return err
	}
	result, err := record.Add(ctx, k.Blobs, folder(p), s.Result)
	if err != nil {
		return err
	}
	return k.amend(ctx, p, func(tx *record.Tx, p *record.Proposal) error {
		k.note(p, s.Report)
		p.Result, p.Job.Submitted = result, true
		to, why := destination(p, a.Rule, s)
		return move(ctx, k.Env, tx, p, to, k.Mask.Mask(why))
	})
}

func folder(p *record.Proposal) string { return "proposals/" + p.ID }

func destination(p *record.Proposal, rule evolve.Rule, s Submission) (to record.ProposalState, why string) {
	switch {
	case s.Failure != "":
		return record.ProposalFailed, "The search stopped: " + strings.TrimSuffix(s.Failure, ".") + "."
	case len(s.Result.Edits) == 0 && len(s.Result.Trials) == 0:
		return record.ProposalRefused, "There was no edit to try."
	case len(s.Result.Edits) == 0:
		why = fmt.Sprintf("None of %d edits gained on the dev cases, so the held-out ones were not asked.", len(s.Result.Trials))
		for _, t := range s.Result.Trials {
			if t.Refused != "" {
				why += " One was never run, as " + t.Refused + "."
			}
		}
		return record.ProposalRefused, why
	case p.Queries == 0:
		return record.ProposalFailed, "Its job ran the held-out cases without recording the query."
	}
	if v := rule.Judge(s.Result.Scores); !v.Admit {
		return record.ProposalRefused, "The gate refused the best edit: " + v.Reason + "."
	}
	return record.ProposalPassed, ""
}
