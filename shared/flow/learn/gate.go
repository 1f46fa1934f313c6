package learn

import (
	"context"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// Gate is all that a job can ask. Requests and answers are plain JSON, and each call is safe to repeat.
// It refuses with building.ErrNotYours or building.ErrBadRequest, which are final.
type Gate interface {
	// Claim gives a search to the first job that asks for it.
	Claim(context.Context, Pass) (Assignment, error)
	// Report renews the job's lease, and records a query of the held-out cases before it is run.
	Report(context.Context, Report) (fix.Orders, error)
	// Submit ends the job.
	Submit(context.Context, Submission) error
}

// Pass names a proposal. Token is a secret that the job makes up, and then shows with every call.
type Pass struct {
	Proposal string `json:"proposal"`
	Token    string `json:"token"`
}

// Assignment is all that a job needs.
type Assignment struct {
	Repo string `json:"repo"`
	// Base is the commit whose harness is the incumbent.
	Base     string              `json:"base"`
	Quote    record.Estimate     `json:"quote"`
	Lesson   evolve.PatternBrief `json:"lesson"`
	Rule     evolve.Rule         `json:"rule"`
	Rejected []evolve.Rejection  `json:"rejected,omitempty"`
	// Cases are a batch of dev cases, and the held-out ones, which will answer this many Queries.
	Cases   []record.Case `json:"cases"`
	Queries int           `json:"queries"`
	// Adopted replaces parts of Saturday's own harness in every run.
	Adopted []harness.File `json:"adopted,omitempty"`
}

// guarded is the cases as a screen knows them.
func (a Assignment) guarded() []score.Case {
	cases := make([]score.Case, len(a.Cases))
	for i, c := range a.Cases {
		cases[i] = score.Case{ID: c.ID, Split: c.Split, Text: c.Finding.Text() + "\n" + string(c.Patch)}
		for _, e := range c.Finding.Evidence {
			cases[i].Text += "\n" + e.Quote
		}
	}
	return cases
}

// Report is where a job stands.
type Report struct {
	Pass
	Spent money.Amount `json:"spent"`
	// Query is the number, from 1, of the query that the job is about to run, if it is.
	Query int `json:"query,omitempty"`
}

// Submission is how a job ended. It carries scores and no verdict: the gatekeeper works that out.
type Submission struct {
	Report
	Result evolve.Result `json:"result"`
	// Failure says why the search did not finish, if so.
	Failure string `json:"failure,omitempty"`
}
