package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const maxResult = 1 << 20

// Gatekeeper answers the jobs of searches.
type Gatekeeper = job.Gatekeeper[Assignment, Report, Submission]

// NewGatekeeper takes a job's scores on trust, since it cannot check them, and works out the verdict itself.
func NewGatekeeper(env flow.Env, mask redact.Masker) Gatekeeper {
	g := gatekeeper{env, mask}
	return job.NewGatekeeper(proposals(env), job.Hooks[*record.Proposal, Assignment, Report, Submission]{Assign: g.assign, Progress: g.progress, Finish: g.finish})
}

type gatekeeper struct {
	flow.Env
	mask redact.Masker
}

func (g gatekeeper) assign(ctx context.Context, p *record.Proposal) (Assignment, error) {
	a, err := record.Load[Assignment](ctx, g.Blobs, p.Assignment)
	if err != nil {
		return Assignment{}, err
	}
	adopted, err := fix.Adoptions(ctx, g.DB)
	a.Adopted = adopted.Overlay()
	return *a, err
}

// progress counts a new query of the held-out cases, unless the job is being stopped before it can run it.
func (g gatekeeper) progress(ctx context.Context, p *record.Proposal, r Report, stopping bool) error {
	if r.Query > min(p.Queries+1, evolve.PruningQueries) {
		return job.ErrBadRequest
	}
	if stopping || r.Query <= p.Queries {
		return nil
	}
	p.Queries = r.Query
	return ask(ctx, g.DB, p, r.Query)
}

func (g gatekeeper) finish(ctx context.Context, tx *record.Tx, p *record.Proposal, s Submission) error {
	if data, err := json.Marshal(s.Result); err != nil || len(data) > maxResult {
		return job.ErrBadRequest
	}
	a, err := record.Load[Assignment](ctx, g.Blobs, p.Assignment)
	if err != nil {
		return err
	}
	if p.Result, err = record.Add(ctx, g.Blobs, folder(p), s.Result); err != nil {
		return err
	}
	to, why := destination(p, a.Rule, s)
	return proposals(g.Env).Move(ctx, tx, p, to, g.mask.Mask(why))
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
	if v := rule.Decide(s.Result); !v.Admit {
		return record.ProposalRefused, strings.TrimSpace("The gate refused the best edit: " + v.Reason + ". " + v.Shortfall())
	}
	return record.ProposalPassed, ""
}
