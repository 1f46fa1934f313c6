package decision

import (
	"cmp"
	"context"
	"errors"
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

// recheckPoll is how often a Yes that waits for a scout to read its finding again looks whether one has.
const recheckPoll = time.Hour

func (a Acceptor) accept(ctx context.Context, e *record.Effect) (flow.Result, error) {
	f, err := record.Get[record.Finding](ctx, a.DB, e.Subject)
	if err != nil || f.State != finding.Accepted {
		return nil, err
	}
	wait := &flow.RetryAt{At: a.Now().Add(recheckPoll), Undone: true}
	if f.Outcome == issueHeld && f.Recheck != "" && f.LookedAt == "" {
		return nil, wait
	}
	today, head, err := a.assess(ctx, f)
	switch {
	case flow.ShouldGiveUp(err, e):
		return a.update(f.ID, func(_ context.Context, tx *record.Tx, f *record.Finding) error {
			a.cannotStart(tx, f, err)
			return nil
		}), nil
	case err != nil:
		return nil, err
	case today.Standing == flow.InDoubt && today.Lost && f.Decision.Route == finding.ToIssue && f.LookedAt == "":
		// No build will read it again, and an issue about code that is gone would mislead.
		hold := a.update(f.ID, func(_ context.Context, tx *record.Tx, f *record.Finding) error {
			if f.Recheck = today.Why(); f.Outcome != issueHeld {
				f.Outcome = issueHeld
				notifyOutcome(a.Env, tx, f, "-held", "The issue waits for another look")
			}
			return nil
		})
		return nil, cmp.Or[error](a.DB.Update(ctx, func(tx *record.Tx) error { return hold(ctx, tx) }), wait)
	}
	return a.update(f.ID, func(ctx context.Context, tx *record.Tx, f *record.Finding) error {
		return a.act(ctx, tx, f, today, head)
	}), nil
}

const issueHeld = "The code that it quotes has changed. Your Yes is kept: the next scout with a model reads the finding again, and the issue is opened unless it is fixed."

// update changes a finding, if it is still accepted.
func (a Acceptor) update(id string, change func(context.Context, *record.Tx, *record.Finding) error) flow.Result {
	return func(ctx context.Context, tx *record.Tx) error {
		f, err := record.Get[record.Finding](ctx, a.DB, id)
		if err != nil || f.State != finding.Accepted {
			return err
		}
		tx.Put(f)
		return change(ctx, tx, f)
	}
}

// act carries out a Yes. A finding in doubt goes ahead, because its build reads it again before anything else.
func (a Acceptor) act(ctx context.Context, tx *record.Tx, f *record.Finding, today flow.Assessment, head string) error {
	if today.Standing == flow.Gone {
		outcome := "It is fixed as of commit " + flow.ShortCommit(head) + ", so nothing was started and nothing was spent."
		f.Close(finding.Outdated, outcome, record.Closure{At: a.Now(), Fix: head})
		notifyOutcome(a.Env, tx, f, "", "This finding no longer applies")
		return nil
	}
	sameEdit := finding.SameEdits(f.Edits, today.Finding.Edits)
	if today.Standing == flow.Holds {
		f.Confirm(today.Finding, head)
	} else {
		f.Finding, f.Recheck = today.Finding, cmp.Or(f.Recheck, today.Why())
	}
	switch {
	case f.Decision.Route == finding.ToBuild && !sameEdit:
		a.askAgain(tx, f, "The edit has changed", flow.EditChanged)
	case f.Decision.Route == finding.ToBuild && a.Builds != nil:
		return a.Builds.Queue(ctx, tx, f, head)
	case f.Decision.Route == finding.ToIssue:
		queueIssue(a.Env, tx, f)
	default:
		f.Outcome = "The finding is marked as accepted, and Saturday will close it once you have fixed it."
		notifyOutcome(a.Env, tx, f, "", "Accepted, for you to fix")
	}
	return nil
}

// cannotStart ends a Yes whose code cannot be read until the owner changes something.
func (a Acceptor) cannotStart(tx *record.Tx, f *record.Finding, cause error) {
	why := "The code could not be read, so nothing was started and the finding waits for an answer again: " + escape.Cut(cause.Error(), flow.MaxErrorLength)
	if _, gone := errors.AsType[flow.BranchGoneError](cause); gone {
		f.Branch, why = "", why+". Another Yes uses the commit that is checked out."
	}
	a.askAgain(tx, f, "Saturday could not start", why)
}

// askAgain hands a Yes back unused, and tells the owner why.
func (a Acceptor) askAgain(tx *record.Tx, f *record.Finding, heading, why string) {
	f.State, f.Outcome = finding.Waiting, why
	notifyOutcome(a.Env, tx, f, "", heading)
	f.Decision = nil
}

// assess opens the code only if the finding's branch has moved since it last held.
func (a Acceptor) assess(ctx context.Context, f *record.Finding) (flow.Assessment, string, error) {
	repo, err := a.DB.Repo(ctx, f.Repo)
	if err != nil {
		return flow.Assessment{}, "", err
	}
	repo.Branch = f.Branch
	if head, err := a.Code.Head(ctx, repo); err != nil || head == f.Commit {
		return flow.Assessment{Finding: f.Finding}, head, err
	}
	today, release, err := a.AssessAtHead(ctx, a.Code, a.Mask, a.Drift, f)
	if err != nil {
		return flow.Assessment{}, "", err
	}
	defer release()
	return today.Assessment, today.Evidence.Code.Commit(), nil
}

// notifyOutcome queues the email about a Yes that led to no build. The suffix tells an earlier email from the last.
func notifyOutcome(d flow.Env, tx *record.Tx, f *record.Finding, suffix, heading string) {
	o := record.Outcome{
		Key: "outcome-" + record.NewID(f.Repo, f.ID, f.Decision.Nonce) + suffix, Repo: f.Repo,
		Heading: heading, Title: briefing.Headline(f.Finding), Paragraphs: []string{f.Outcome}, URL: f.URL,
	}
	if f.State == finding.Waiting {
		o.Retry = f.ID
	}
	d.Tell(tx, o)
}
