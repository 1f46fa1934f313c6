package scout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// recheckShare is how much of a run's cap, in percent, may go on reading earlier findings again.
const recheckShare = 30

// recheckResult is how a second look ended. It is empty until one has.
type recheckResult string

const (
	stillOpen recheckResult = "open"
	nowFixed  recheckResult = "fixed"
	unsettled recheckResult = "unsettled"
)

// Recheck is a second look at an open finding whose code has changed.
type Recheck struct {
	// Finding is as it was stored, and once there is a Result other than fixed, as it stands today.
	Finding finding.Finding `json:"finding"`
	// Since is the commit at which it last held, and Changed the files that differ from it.
	Since   string   `json:"since"`
	Changed []string `json:"changed,omitempty"`
	// Tested is set once its test has been tried.
	Tested bool               `json:"tested,omitempty"`
	Review *secondpass.Review `json:"review,omitempty"`
	Result recheckResult      `json:"result,omitempty"`
	Reason string             `json:"reason,omitempty"`
}

func (w *Checkpoint) recheckOf(id string) *Recheck {
	if i := slices.IndexFunc(w.Rechecks, func(r *Recheck) bool { return r.Finding.ID == id }); i >= 0 {
		return w.Rechecks[i]
	}
	return nil
}

// rechecksEarlier reports whether a run is one that looks again at earlier findings.
func rechecksEarlier(run *record.Run) bool {
	return !run.Digests && run.Asked != topic.Drift && run.Aim.Base == ""
}

// planRechecks lists the open findings that are in doubt. Urgent ones come first, then those that have been in doubt the
// longest, so that a cap does not leave the same ones unread every week.
func (q *researchRun) planRechecks(ctx context.Context) error {
	if q.Rechecks = nil; !rechecksEarlier(q.run) {
		return nil
	}
	open, err := q.DB.Findings(ctx, q.run.Repo, finding.Waiting, finding.Accepted, finding.Noted)
	if err != nil {
		return err
	}
	now := q.Now()
	since := func(f *record.Finding) time.Time {
		switch {
		case f.Severity == finding.Urgent:
			return time.Time{}
		case f.Recheck == "":
			return now
		}
		return f.Doubted
	}
	slices.SortStableFunc(open, func(a, b *record.Finding) int { return since(a).Compare(since(b)) })
	l, today := q.with.lineage(q.repo, q.run.Commit), q.today(ctx)
	for _, f := range open {
		if f.Origin == finding.FromCode {
			continue
		}
		a, err := today.Assess(ctx, nil, f.Finding, q.commits.LastHeld(ctx, f))
		if err != nil {
			return err
		}
		inAim := len(q.run.Aim.Paths) == 0 || slices.ContainsFunc(a.Changed, q.run.Aim.Includes)
		if a.Standing != flow.InDoubt || !inAim || q.lookedAt(ctx, f) {
			continue
		}
		if due, err := q.dueForRecheck(ctx, l, f, a.Lost); err != nil {
			return err
		} else if due {
			q.Rechecks = append(q.Rechecks, &Recheck{Finding: f.Finding, Since: f.Commit, Changed: a.Changed})
		}
	}
	return nil
}

// lookedAt reports whether a finding was left open at a commit whose cited files are the same as today's.
func (q *researchRun) lookedAt(ctx context.Context, f *record.Finding) bool {
	return f.LookedAt != "" && len(flow.Changed(q.commits.Open(ctx, f.LookedAt), q.Code, f.Finding)) == 0
}

// dueForRecheck leaves out a finding that a build will settle, that its merged build has fixed, or that is another checkout's.
func (q *researchRun) dueForRecheck(ctx context.Context, l lineage, f *record.Finding, lost bool) (bool, error) {
	if open, err := withOwner(ctx, q.Env, f); !open {
		return false, err
	}
	if f.State == finding.Accepted && f.Build != "" {
		if shipped, err := q.with.shipped(ctx, q.repo, f.Build, q.Code, lost); shipped || err != nil {
			return false, err
		}
	}
	foreign, err := l.foreign(ctx, f)
	return !foreign, err
}

// carryRegressions claims again each closed finding whose files have just gone back to what they were when it was
// confirmed, as after a revert. The claims get a second pass like any other.
func (q *researchRun) carryRegressions(ctx context.Context) error {
	if !rechecksEarlier(q.run) || q.repo.Reviewed.Commit == "" || q.repo.Reviewed.Commit == q.run.Commit {
		return nil
	}
	closed, err := q.DB.Findings(ctx, q.run.Repo, finding.Outdated, finding.Shipped)
	for _, f := range closed {
		if f.Origin == finding.FromCode || f.Closure == nil || len(f.Paths()) == 0 ||
			len(flow.Changed(q.commits.Open(ctx, q.repo.Reviewed.Commit), q.Code, f.Finding)) == 0 {
			continue
		}
		if len(flow.Changed(q.commits.LastHeld(ctx, f), q.Code, f.Finding)) == 0 {
			q.Carried = append(q.Carried, f.Finding)
		}
	}
	return err
}

// recheck settles what it can by running tests, and then has a model read the rest. It comes before research,
// so that the researcher is not told to keep quiet about a finding that has been fixed.
func (q *researchRun) recheck(ctx context.Context) error {
	if err := q.rerunProofs(ctx); err != nil {
		return err
	}
	queue := slices.DeleteFunc(slices.Clone(q.Rechecks), func(r *Recheck) bool { return r.Result != "" })
	if len(queue) == 0 || q.Model == "" || slices.ContainsFunc(q.Incomplete, func(r briefing.IncompleteReason) bool { return r.Cause == causeMonthCap }) {
		return nil
	}
	choice, err := q.model(ctx, settings.SecondPass)
	if err != nil {
		return err
	}
	if err = q.rereadAll(ctx, choice, queue); err == nil {
		q.explainUnread()
	}
	return err
}

func (q *researchRun) rereadAll(ctx context.Context, choice *model.Choice, queue []*Recheck) error {
	share := recheckShare
	if len(q.Passes)+len(q.Digests)+len(q.Carried) == 0 {
		share = secondPassShare
	}
	reader := agent.New(q.config(choice, min(share+finishingShare, secondPassShare)))
	q.admitted = func() { q.report(flow.Progress{Doing: "reading earlier findings again", Turn: 1}) }
	queue = queue[:min(len(queue), maxReviews)]
	var breaker agent.Breaker
	return agent.Parallel(ctx, choice.Parallel, func() (job agent.Job, err error) {
		spent := q.Budget.Spent-q.Budget.Reserved() > q.run.Cap.Percent(share)
		if len(queue) == 0 || breaker.Tripped() || (spent && queue[0].Review == nil) {
			return nil, nil
		}
		r := queue[0]
		judge := secondpass.Judge{Evidence: q.checker, Explorer: q.explorer(r.Since), Harness: q.Harness, Agent: reader}
		if queue = queue[1:]; r.Review == nil {
			changes := secondpass.Changes(ctx, q.checker, q.commits.Open(ctx, r.Since), r.Changed)
			if r.Review, err = judge.BeginRecheck(ctx, r.Finding, changes); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context) error {
			if err := q.reread(ctx, judge, r); err != nil {
				return err
			}
			breaker.Note(r.Review.Conversation.End)
			return q.storeApart(ctx, r.Review.Conversation)
		}, nil
	})
}

func (q *researchRun) reread(ctx context.Context, judge secondpass.Judge, r *Recheck) (err error) {
	if err := judge.Run(ctx, r.Review); err != nil {
		return err
	}
	switch ruling := r.Review.Ruling(); {
	case r.Review.Conversation.End == agent.OutOfTurns:
		r.Result, r.Reason = unsettled, "It ran out of turns."
	case !ruling.Heard:
	case ruling.Refuted:
		r.Result, r.Reason = nowFixed, ruling.Reason
	case !ruling.Upheld:
		r.Result, r.Reason = unsettled, ruling.Reason
	default:
		if r.Finding, err = judge.Restate(ctx, r.Review, r.Since, q.commits.Open(ctx, r.Since)); err == nil {
			r.Result, r.Reason = stillOpen, ruling.Reason
		}
	}
	return err
}

// explainUnread makes the run incomplete if a model should have read a finding again, and did not.
func (q *researchRun) explainUnread() {
	left := slices.DeleteFunc(slices.Clone(q.Rechecks), func(r *Recheck) bool { return r.Result != "" })
	if len(left) == 0 {
		return
	}
	reason, why := briefing.IncompleteReason{Cause: "cap-too-low"}, "the run reached a cap"
	if len(left) < len(q.Rechecks) {
		reason.Cause, reason.Progress = causeCap, true
	}
	for _, r := range left {
		if r.Review != nil && !r.Review.Conversation.End.Capped() {
			reason, why = briefing.IncompleteReason{Cause: "second-pass"}, strings.TrimSuffix(r.Review.Conversation.Detail, ".")
		}
	}
	reason.Text = fmt.Sprintf("%s not read again after a change to the code: %s. The next run tries again.",
		briefing.Count(len(left), "earlier finding was", "earlier findings were"), why)
	q.incomplete(reason)
}

// rerunProofs runs the test of each finding that has one, where tests can run.
func (q *researchRun) rerunProofs(ctx context.Context) (err error) {
	var suite testrun.Suite
	for _, r := range q.Rechecks {
		if r.Tested || r.Finding.Proof.State != finding.Reproduced || q.with.Tests == nil {
			continue
		}
		if suite == nil {
			suite, err = q.with.Tests(ctx, q.run.Repo, q.Code)
			if _, unavailable := errors.AsType[*testrun.Unavailable](err); unavailable {
				return nil
			} else if err != nil {
				return err
			}
		}
		q.report(flow.Progress{Doing: "running the tests of earlier findings"})
		if err := q.rerunProof(ctx, suite, r); err != nil {
			return err
		}
		r.Tested = true
	}
	return nil
}

func (q *researchRun) rerunProof(ctx context.Context, suite testrun.Suite, r *Recheck) error {
	outcome, err := proof.Recheck(ctx, suite, q.checker, r.Finding)
	switch {
	case err != nil:
	case outcome == proof.StillFails:
		if r.Finding, err = q.checker.Follow(ctx, r.Finding, r.Since, q.commits.Open(ctx, r.Since)); err == nil {
			r.Result, r.Reason = stillOpen, "Its test still fails."
		}
	case outcome == proof.Passes:
		r.Result, r.Reason = nowFixed, "Its test now passes."
	}
	return err
}
