package jobapi

import (
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
)

// The calls of a search's job.
const (
	claimSearch  Call[learn.Pass, searchHandover] = "search-claim"
	reportSearch Call[learn.Report, fix.Orders]   = "search-report"
	submitSearch Call[learn.Submission, Nothing]  = "search-submit"
)

// searchHandover answers a claim. A job gets access only if its search may go ahead.
type searchHandover struct {
	Assignment learn.Assignment `json:"assignment"`
	Orders     fix.Orders       `json:"orders"`
	Access     Access           `json:"access,omitzero"`
}

// Searches is the stack's end of an evolving.Gate. Its fields are as those of Builds.
type Searches struct {
	Keeper    learn.Gatekeeper
	Access    func(context.Context) (Access, error)
	Submitted func(context.Context)
}

// Endpoints lists the calls of a search's job. A build's job, which runs an agent's code, may make none of them.
func (s Searches) Endpoints() []Endpoint {
	const workflow = learn.Workflow
	return []Endpoint{claimSearch.Serve(s.claim, workflow), reportSearch.Serve(s.report, workflow), submitSearch.Serve(s.submit, workflow)}
}

func (s Searches) claim(ctx context.Context, caller fix.Caller, pass learn.Pass) (h searchHandover, err error) {
	if !ValidID(pass.Proposal) {
		return h, fix.ErrBadRequest
	}
	// Once GitHub has said which run it started, no other may claim.
	stored, err := record.Find[record.Proposal](ctx, s.Keeper.DB, pass.Proposal)
	if err != nil {
		return h, err
	}
	if stored != nil && stored.Job.Run != 0 && stored.Job.Run != caller.Run {
		return h, fix.ErrNotYours
	}
	gate := s.Keeper.For(caller)
	if h.Assignment, err = gate.Claim(ctx, pass); err != nil {
		return h, err
	}
	if h.Orders, err = gate.Report(ctx, learn.Report{Pass: pass}); err == nil && h.Orders.Stop == "" {
		h.Access, err = s.Access(ctx)
	}
	return h, err
}

func (s Searches) report(ctx context.Context, caller fix.Caller, r learn.Report) (fix.Orders, error) {
	return s.Keeper.For(caller).Report(ctx, r)
}

func (s Searches) submit(ctx context.Context, caller fix.Caller, submission learn.Submission) (Nothing, error) {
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
func (g *SearchGate) Claim(ctx context.Context, pass learn.Pass) (learn.Assignment, error) {
	h, err := claimSearch.Make(ctx, g.Client, pass)
	g.Claimed, g.Access, g.Stop = err == nil, h.Access, h.Orders.Stop
	return h.Assignment, err
}

// Report implements evolving.Gate.
func (g *SearchGate) Report(ctx context.Context, r learn.Report) (fix.Orders, error) {
	if g.Stop != "" {
		return fix.Orders{Stop: g.Stop}, nil
	}
	return reportSearch.Make(ctx, g.Client, r)
}

// Submit implements evolving.Gate.
func (g *SearchGate) Submit(ctx context.Context, s learn.Submission) error {
	_, err := submitSearch.Make(ctx, g.Client, s)
	return err
}
