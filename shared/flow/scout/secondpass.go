package scout

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/secondpass"
	"github.com/saturday/saturday/shared/stage/validate"
)

const (
	// maxReviews bounds the second pass for a model that costs nothing.
	maxReviews = 40
	// maxBreaks is how many hearings in a row may break before the provider is taken to be down.
	maxBreaks = 2
)

func (s Scout) secondPass(ctx context.Context, run string) (Outcome, error) {
	anyClaim := func(c *Checkpoint) bool {
		return slices.ContainsFunc(c.Passes, func(p *Pass) bool { return p.Research != nil && len(p.Research.Claims) > 0 })
	}
	return s.modelStep(ctx, run, record.SecondPass, anyClaim, (*researchRun).reviewClaims)
}

// reviewClaims reviews each of the model's claims, gravest first. Code screens them first, so that nothing is paid
// for a claim that would be dropped anyway. A claim that is not reached stays unproven.
func (q *researchRun) reviewClaims(ctx context.Context) error {
	choice, err := q.model(ctx, settings.SecondPass)
	if err != nil {
		return err
	}
	worthHearing, err := q.screen(ctx)
	if err != nil {
		return err
	}
	judge := secondpass.Judge{Evidence: q.checker, Base: q.repo.Reviewed.Commit, Harness: q.Harness, Agent: agent.New(q.config(choice, secondPassShare))}
	breaks := 0
	for i, s := range worthHearing[:min(len(worthHearing), maxReviews)] {
		h := q.reviewOf(s.ID)
		if h == nil {
			if h, err = judge.Begin(ctx, s.Finding, s.Similar); err != nil {
				return err
			}
			q.Reviews = append(q.Reviews, h)
		}
		q.follow(fmt.Sprintf("second pass: claim %d of %d", i+1, len(worthHearing)), h.Conversation)
		if err := judge.Run(ctx, h); err != nil {
			return err
		}
		if breaks++; h.Conversation.End != agent.Broke {
			breaks = 0
		}
		if breaks == maxBreaks || h.Conversation.End == agent.OutOfMoney {
			break
		}
	}
	return nil
}

func (q *researchRun) screen(ctx context.Context) ([]validate.Screened, error) {
	memory, _, err := review(ctx, q.Env, q.run, flow.Rechecker{Evidence: q.checker, Drift: q.with.Drift, Ignore: q.Config.Ignore}, q.Drift)
	if err != nil {
		return nil, err
	}
	validator := validate.New(memory, &q.checker)
	var screened []validate.Screened
	for _, claim := range q.claims(q.run) {
		s, err := validator.Screen(ctx, claim)
		if err != nil {
			return nil, err
		}
		screened = append(screened, s)
	}
	// What code made, code re-proves.
	return slices.DeleteFunc(screened, func(s validate.Screened) bool { return s.Verdict != finding.Kept || s.Origin == finding.FromCode }), nil
}
