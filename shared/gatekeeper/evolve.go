package gatekeeper

import (
	"context"

	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/flow/evolving"
	"github.com/saturday/saturday/shared/record"
)

// The calls of a search's job.
const (
	claimSearch  Call[evolving.Pass, searchHandover]    = "search-claim"
	reportSearch Call[evolving.Report, building.Orders] = "search-report"
	submitSearch Call[evolving.Submission, Nothing]     = "search-submit"
)

// searchHandover answers a claim. A job gets access only if its search may go ahead.
type searchHandover struct {
	Assignment evolving.Assignment `json:"assignment"`
	Orders     building.Orders     `json:"orders"`
	Access     Access              `json:"access,omitzero"`
}

// Searches is the stack's end of an evolving.Gate. Its fields are as those of Builds.
type Searches struct {
	Keeper    evolving.Gatekeeper
	Access    func(context.Context) (Access, error)
	Submitted func(context.Context)
}

// Endpoints lists the calls of a search's job. A build's job, which runs an agent's code, may make none of them.
func (s Searches) Endpoints() []Endpoint {
	const workflow = evolving.Workflow
	return []Endpoint{claimSearch.Serve(s.claim, workflow), reportSearch.Serve(s.report, workflow), submitSearch.Serve(s.submit, workflow)}
}

func (s Searches) claim(ctx context.Context, caller building.Caller, pass evolving.Pass) (h searchHandover, err error) {
	if !ValidID(pass.Proposal) {
		return h, building.ErrBadRequest
	}
	// Once GitHub has said which run it started, no other may claim.
	stored, err := record.Find[record.Proposal](ctx, s.Keeper.DB, pass.Proposal)
	if err != nil {
		return h, err
	}
	if stored != nil && stored.Job.Run != 0 && stored.Job.Run != caller.Run {
		return h, building.ErrNotYours
	}
	gate := s.Keeper.For(caller)
	if h.Assignment, err = gate.Claim(ctx, pass); err != nil {
		return h, err
	}
	if h.Orders, err = gate.Report(ctx, evolving.Report{Pass: pass}); err == nil && h.Orders.Stop == "" {
		h.Access, err = s.Access(ctx)
	}
	return h, err
}

func (s Searches) report(ctx context.Context, caller building.Caller, r evolving.Report) (building.Orders, error) {
	return s.Keeper.For(caller).Report(ctx, r)
}

func (s Searches) submit(ctx context.Context, caller building.Caller, submission evolving.Submission) (Nothing, error) {
	err := s.Keeper.For(caller).Submit(ctx, submission)
	if err == nil {
		s.Submitted(ctx)
	}
	return Nothing{}, err
}

// SearchGate is the job's end of an evolving.Gate.
type SearchGate struct {
	Client Client
	// These are set by Claim. A job that is told to Stop gets no Access.
	Claimed bool
	Access  Access
	Stop    string
}

// Claim implements evolving.Gate.
func (g *SearchGate) Claim(ctx context.Context, pass evolving.Pass) (evolving.Assignment, error) {
	h, err := claimSearch.Make(ctx, g.Client, pass)
	g.Claimed, g.Access, g.Stop = err == nil, h.Access, h.Orders.Stop
	return h.Assignment, err
}

// Report implements evolving.Gate.
func (g *SearchGate) Report(ctx context.Context, r evolving.Report) (building.Orders, error) {
	if g.Stop != "" {
		return building.Orders{Stop: g.Stop}, nil
	}
	return reportSearch.Make(ctx, g.Client, r)
}

// Submit implements evolving.Gate.
func (g *SearchGate) Submit(ctx context.Context, s evolving.Submission) error {
	_, err := submitSearch.Make(ctx, g.Client, s)
	return err
}
