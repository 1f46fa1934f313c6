package decision

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Acceptor acts on a Yes. It first checks that the finding still applies, so that nothing is spent on an outdated one.
type Acceptor struct {
	flow.Env
	Code  flow.Code
	Mask  redact.Masker
	Drift flow.Drift
	// Builds is nil where builds are not set up.
	Builds Builds
}

// Handler checks accepted findings against the latest commit, then starts each one's build or issue.
func (a Acceptor) Handler() flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Approval, Limit: 3 * time.Minute, Do: a.accept}
}

func (a Acceptor) accept(ctx context.Context, e *record.Effect) (flow.Result, error) {
	fresh, head, holds, err := a.recheck(ctx, e.Subject)
	if flow.ShouldGiveUp(err, e) {
		return a.handBack(e.Subject, err), nil
	} else if err != nil {
		return nil, err
	}
	return func(ctx context.Context, tx *record.Tx) error {
		f, err := record.Get[record.Finding](ctx, a.DB, e.Subject)
		if err != nil || f.State != finding.Accepted {
			return err
		}
		tx.Put(f)
		if holds {
			f.Finding, f.Commit = fresh, head
		}
		switch {
		case !holds:
			f.State, f.Outcome = finding.Outdated, "Its evidence was gone at commit "+flow.ShortCommit(head)+", so nothing was started and nothing was spent."
			notifyOutcome(a.Env, tx, f, "This finding no longer applies")
		case f.Decision.Route == finding.ToBuild && a.Builds != nil:
			return a.Builds.Queue(ctx, tx, f, head)
		case f.Decision.Route == finding.ToIssue:
			queueIssue(a.Env, tx, f)
		default:
			f.Outcome = "The evidence still holds. The finding is marked as accepted, and Saturday will close it once you have fixed it."
			notifyOutcome(a.Env, tx, f, "Accepted, for you to fix")
		}
		return nil
	}, nil
}

// handBack ends a Yes whose code cannot be read until the owner changes something, and tells them so.
func (a Acceptor) handBack(id string, cause error) flow.Result {
	return func(ctx context.Context, tx *record.Tx) error {
		f, err := record.Get[record.Finding](ctx, a.DB, id)
		if err != nil || f.State != finding.Accepted {
			return err
		}
		f.State, f.Outcome = finding.Waiting, "The code could not be read, so nothing was started and the finding waits for an answer again: "+escape.Cut(cause.Error(), flow.MaxErrorLength)
		notifyOutcome(a.Env, tx, f, "Saturday could not start")
		f.Decision = nil
		tx.Put(f)
		return nil
	}
}

func (a Acceptor) recheck(ctx context.Context, id string) (fresh finding.Finding, head string, holds bool, err error) {
	f, err := record.Get[record.Finding](ctx, a.DB, id)
	if err != nil {
		return fresh, "", false, err
	}
	repo, err := a.DB.Repo(ctx, f.Repo)
	if err != nil {
		return fresh, "", false, err
	}
	if head, err = a.Code.Head(ctx, repo); err != nil || head == f.Commit {
		return f.Finding, head, true, err
	}
	code, release, err := a.Code.Open(ctx, repo, head)
	if err != nil {
		return fresh, "", false, err
	}
	defer release()
	today, _, err := flow.NewRechecker(ctx, code, a.Mask, a.Drift)
	if err != nil {
		return fresh, "", false, err
	}
	fresh, holds, err = today.StillValid(ctx, f.Finding)
	return fresh, head, holds, err
}

// notifyOutcome queues the email about a Yes that led to no build.
func notifyOutcome(d flow.Env, tx *record.Tx, f *record.Finding, heading string) {
	o := record.Outcome{
		Key: "outcome-" + record.NewID(f.Repo, f.ID, f.Decision.Nonce), Repo: f.Repo,
		Heading: heading, Title: briefing.Headline(f.Finding), Paragraphs: []string{f.Outcome}, URL: f.URL,
	}
	if f.State == finding.Waiting {
		o.Retry = f.ID
	}
	d.Tell(tx, o)
}
