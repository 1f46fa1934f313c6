package fix

import (
	"cmp"
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/escape"
)

// follow checks each hour on a branch or pull request that waits for a person, and records what they did. It never merges.
func (p Publisher) follow(ctx context.Context, e *record.Effect) (flow.Result, error) {
	b, err := record.Get[record.Build](ctx, p.DB, e.Subject)
	switch {
	case err != nil:
	case b.State == record.BuildReady:
		err = p.followBranch(ctx, b)
	case b.State == record.BuildWaiting && b.Change.AlsoLocal:
		err = p.followRemotePull(ctx, b)
	case b.State == record.BuildWaiting:
		err = p.followPull(ctx, b)
	case mayHaveOpenPR(b) && p.Pulls != nil:
		err = p.closeAbandonedPull(ctx, b)
	}
	if job.ShouldStopFollowing(err, e) {
		err = builds(p.Env).Conclude(ctx, b, record.BuildClosed, sentence("Saturday can no longer check on it: "+err.Error()))
	}
	return nil, err
}

func (p Publisher) followPull(ctx context.Context, b *record.Build) error {
	pull, err := p.Pulls.PullRequest(ctx, b.Repo, b.Change.Pull)
	if err != nil {
		return err
	}
	if !pull.Open {
		return p.closed(ctx, b, pull)
	}
	if pull.Mergeable != nil && *pull.Mergeable == b.Change.Conflicts {
		err := builds(p.Env).Amend(ctx, b, func(_ *record.Tx, b *record.Build) error {
			b.Change.Conflicts = !*pull.Mergeable
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := p.Pulls.Comment(ctx, b.Repo, pull.Number, "waits-"+b.ID, "This waits for a person. "+escape.Markdown(b.Why)); err != nil {
		return err
	}
	return &flow.RetryAt{At: p.Now().Add(slowPoll)}
}

// closeAbandonedPull closes the pull request of a fix that failed or did not ship, so that it is not left open unwatched.
func (p Publisher) closeAbandonedPull(ctx context.Context, b *record.Build) error {
	pull, err := p.Pulls.FindPullRequest(ctx, b.Repo, b.Change.Branch)
	switch {
	case errors.Is(err, codehost.ErrNotFound):
		if p.Now().Sub(b.Since) < shipGrace { // it may be being opened just now
			return &flow.RetryAt{At: b.Since.Add(shipGrace)}
		}
		return nil
	case err != nil:
		return err
	case pull.Merged:
		return p.merged(ctx, b)
	case !pull.Open:
		return nil
	}
	text := "Auto-ship did not merge this. " + escape.Markdown(b.Why) + " Its finding is in the briefing, where Yes starts a new build."
	if !b.Approval.Unasked() {
		text = "The build failed while this pull request was being opened. " + escape.Markdown(b.Why) + " Its finding waits for an answer again, and Yes starts a new build."
	}
	if err := p.Pulls.Comment(ctx, b.Repo, pull.Number, "withdrawn-"+b.ID, text); err != nil {
		return err
	}
	return p.Pulls.ClosePullRequest(ctx, b.Repo, pull.Number)
}

// followBranch reopens a finding if its branch is deleted unmerged. A finding that was fixed is closed by the next scout.
func (p Publisher) followBranch(ctx context.Context, b *record.Build) error {
	f, err := record.Get[record.Finding](ctx, p.DB, b.Finding.ID)
	if err != nil {
		return err
	}
	if f.State == finding.Shipped {
		return builds(p.Env).Conclude(ctx, b, record.BuildFixed, f.Outcome)
	} else if f.State != finding.Accepted {
		return builds(p.Env).Conclude(ctx, b, record.BuildOutdated, f.Outcome)
	}
	// Any other error, such as a checkout that has moved, does not show that the branch is gone.
	if _, err := p.reinspect(ctx, b); !errors.Is(err, codehost.ErrNotFound) {
		return &flow.RetryAt{At: p.Now().Add(slowPoll)}
	}
	code, release, err := p.OpenBranch(ctx, p.Code, b.Repo, b.Approval.Onto)
	if _, gone := errors.AsType[flow.BranchGoneError](err); gone {
		code, release, err = p.OpenHead(ctx, p.Code, b.Repo)
	}
	if err != nil {
		return err
	}
	defer release()
	if taken, err := p.FixMerged(ctx, p.History, b, code); taken || err != nil {
		return cmp.Or[error](err, &flow.RetryAt{At: p.Now().Add(slowPoll)})
	}
	today, _, err := flow.NewRechecker(ctx, code, p.Mask, p.Drift)
	if err != nil {
		return err
	}
	switch _, holds, err := today.StillValid(ctx, f.Finding); {
	case err != nil:
		return err
	case !holds:
		return &flow.RetryAt{At: p.Now().Add(slowPoll)}
	}
	return builds(p.Env).Conclude(ctx, b, record.BuildClosed, "Its branch was deleted, and the evidence still holds.")
}
