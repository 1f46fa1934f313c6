package scout

import (
	"cmp"
	"context"
	"slices"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/stage/secondpass"
	"github.com/saturday/saturday/shared/stage/validate"
)

// maxReviews bounds the second pass for a model that costs nothing.
const maxReviews = 400

func (s Scout) secondPass(ctx context.Context, run string) (Outcome, error) {
	return s.modelStep(ctx, run, record.SecondPass, func(c *Checkpoint) bool { return len(c.stoodBy())+len(c.doubts()) > 0 }, (*researchRun).reviewClaims)
}

// reviewClaims gives each of the model's claims a review: first those carried over, then the gravest. Code screens them
// beforehand, so that nothing is paid for a claim that would be dropped anyway.
func (q *researchRun) reviewClaims(ctx context.Context) error {
	choice, err := q.model(ctx, settings.SecondPass)
	if err != nil {
		return err
	}
	for {
		begun := len(q.Reviews)
		queue, err := q.screen(ctx)
		if err != nil {
			return err
		}
		// Refuting a claim brings back any that was screened out as its repeat, so screen again after each round.
		if stopped, err := q.reviewAll(ctx, choice, queue); err != nil || stopped || len(q.Reviews) == begun {
			return err
		}
	}
}

// reviewAll runs the reviews of a queue, and reports whether a limit stopped it.
func (q *researchRun) reviewAll(ctx context.Context, choice *model.Choice, queue []validate.Screened) (stopped bool, err error) {
	base := cmp.Or(q.run.Aim.Base, q.repo.Reviewed.Commit)
	judge := secondpass.Judge{Evidence: q.checker, Explorer: q.explorer(base), Harness: q.Harness, Agent: agent.New(q.config(choice, secondPassShare))}
	if slices.ContainsFunc(queue, func(s validate.Screened) bool { return s.Topic == topic.Changes }) {
		judge.Before = q.before(ctx, base)
	}
	total := len(queue)
	q.admitted = func() { q.showReviews(total) }
	queue = queue[:min(total, maxReviews)]
	var breaker agent.Breaker
	err = agent.Parallel(ctx, choice.Parallel, func() (agent.Job, error) {
		if len(queue) == 0 || breaker.Tripped() {
			return nil, nil
		}
		r, err := q.reviewFor(ctx, judge, queue[0])
		if queue = queue[1:]; err != nil {
			return nil, err
		}
		return func(ctx context.Context) error {
			if err := judge.Run(ctx, r); err != nil {
				return err
			}
			breaker.Note(r.Conversation.End)
			return q.storeApart(ctx, r.Conversation)
		}, nil
	})
	return total > maxReviews || breaker.Tripped(), err
}

// reviewFor returns a claim's review, and begins it if an earlier worker has not.
func (q *researchRun) reviewFor(ctx context.Context, judge secondpass.Judge, s validate.Screened) (*secondpass.Review, error) {
	if r := q.reviewOf(s.ID); r != nil {
		return r, nil
	}
	r, err := judge.Begin(ctx, secondpass.Question{Claim: s.Finding, Similar: s.Similar, Doubts: s.Doubts})
	if err == nil {
		q.Reviews = append(q.Reviews, r)
	}
	return r, err
}

func (q *researchRun) showReviews(total int) {
	at := flow.Progress{Doing: "second pass", Unit: "claims", Total: total, Turn: 1}
	for _, r := range q.Reviews {
		if at.Turn += r.Conversation.Turns; r.Conversation.End != "" {
			at.Done++
		}
		if r.Ruling().Upheld {
			at.Findings++
		}
	}
	q.report(at)
}

func (q *researchRun) screen(ctx context.Context) ([]validate.Screened, error) {
	memory, _, err := q.review(ctx, q.today(ctx), q.commits)
	if err != nil {
		return nil, err
	}
	validator := validate.ForRun(memory, &q.checker, q.stoodBy())
	var screened []validate.Screened
	for _, claim := range q.claims(q.run) {
		s, err := validator.Screen(ctx, claim)
		if err != nil {
			return nil, err
		}
		screened = append(screened, s)
		if r := q.reviewOf(claim.ID); r != nil && r.Ruling().Heard {
			validator.Settle(s, r.Ruling())
		}
	}
	// A finding that code made needs no model to confirm it.
	return slices.DeleteFunc(screened, func(s validate.Screened) bool { return s.Verdict != finding.Kept || s.Origin == finding.FromCode }), nil
}
