package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/recurring"
)

// followOrClose follows a proposal. It also closes the pull request, if the owner rejected the change by link or command,
// or if publishing was given up.
func (p Publisher) followOrClose(ctx context.Context, e *record.Effect) (flow.Result, error) {
	if _, err := proposals(p.Env).Repeat(p.follow, job.ShouldStopFollowing, record.ProposalFailed, record.ProposalOpen, record.ProposalMerged)(ctx, e); err != nil || p.Pulls == nil {
		return nil, err
	}
	ended, err := record.Get[record.Proposal](ctx, p.DB, e.Subject)
	switch {
	case err != nil:
		return nil, err
	case mayHaveUnrecordedPull(ended):
		err = p.closeAbandonedPull(ctx, ended)
	case ended.State == record.ProposalRejected && ended.Change.Pull != 0:
		err = p.closeRejectedPull(ctx, ended)
	}
	if job.ShouldStopFollowing(err, e) {
		return nil, nil
	}
	return nil, err
}

// openingTime is how long after publishing was given up its last request may still open a pull request.
const openingTime = 6 * time.Minute

func (p Publisher) closeAbandonedPull(ctx context.Context, of *record.Proposal) error {
	pull, err := p.Pulls.FindPullRequest(ctx, of.Repo, of.Change.Branch)
	if errors.Is(err, codehost.ErrNotFound) {
		if settled := of.Since.Add(openingTime); p.Now().Before(settled) {
			return &flow.RetryAt{At: settled}
		}
		return nil
	}
	if err != nil || !pull.Open {
		return err
	}
	const text = "Saturday gave up on this change while its pull request was being opened, and will not follow it."
	if err := p.Pulls.Comment(ctx, of.Repo, pull.Number, "withdrawn-"+of.ID, text); err != nil {
		return err
	}
	return p.Pulls.ClosePullRequest(ctx, of.Repo, pull.Number)
}

func (p Publisher) closeRejectedPull(ctx context.Context, of *record.Proposal) error {
	pull, err := p.Pulls.PullRequest(ctx, of.Repo, of.Change.Pull)
	if err != nil || !pull.Open {
		return err
	}
	// The reason was given in private, and a pull request may be public.
	if err := p.Pulls.Comment(ctx, of.Repo, pull.Number, "rejected-"+of.ID, "The owner rejected this change. It will not be proposed again for 90 days."); err != nil {
		return err
	}
	return p.Pulls.ClosePullRequest(ctx, of.Repo, pull.Number)
}

// follow records what a person does with a change. Thirty days after a merge, it counts the pattern's corrections.
func (p Publisher) follow(ctx context.Context, seen *record.Proposal) error {
	look := p.lookAtBranch
	if seen.Change.Pull != 0 && p.Pulls != nil {
		look = p.lookAtPull
	}
	merged, rejected, err := look(ctx, seen)
	switch {
	case err != nil:
		return err
	case rejected != "":
		return proposals(p.Env).Conclude(ctx, seen, record.ProposalRejected, p.Mask.Mask(rejected))
	case merged.IsZero():
		return &flow.RetryAt{At: p.Now().Add(time.Hour)}
	case seen.State == record.ProposalOpen:
		return proposals(p.Env).Amend(ctx, seen, func(tx *record.Tx, latest *record.Proposal) error {
			latest.Merged = merged
			return proposals(p.Env).Move(ctx, tx, latest, record.ProposalMerged, "")
		})
	case p.Now().Sub(seen.Merged) < recurring.ObservedFor:
		return &flow.RetryAt{At: p.Now().Add(min(day, seen.Merged.Add(recurring.ObservedFor).Sub(p.Now())))}
	}
	return p.observe(ctx, seen)
}

// lookAtPull returns when a change was merged, or why it was rejected, or neither.
func (p Publisher) lookAtPull(ctx context.Context, of *record.Proposal) (merged time.Time, rejected string, err error) {
	pull, err := p.Pulls.PullRequest(ctx, of.Repo, of.Change.Pull)
	if err != nil || pull.Open {
		return merged, "", err
	}
	if pull.Merged {
		revert, err := p.Pulls.Reverted(ctx, of.Repo, pull.Number)
		if errors.Is(err, codehost.ErrNotFound) {
			return pull.ClosedAt, "", nil
		}
		return merged, "It was reverted: " + reasonIn(revert.Message), err
	}
	comments, err := p.Pulls.Comments(ctx, of.Repo, pull.Number)
	var said []string
	for _, c := range byMembers(comments) {
		said = append(said, c.Body)
	}
	slices.Reverse(said) // latest first, in case the rest is cut
	return merged, cmp.Or(strings.Join(said, "\n"), "Its pull request was closed with no reason given."), err
}

// lookAtBranch looks for the edited text on the main branches, which detects a squash or a manual copy as well as a
// merge.
func (p Publisher) lookAtBranch(ctx context.Context, of *record.Proposal) (merged time.Time, rejected string, err error) {
	if of.State == record.ProposalMerged {
		return of.Merged, "", nil
	}
	d, err := p.loadDocs(ctx, of)
	if err != nil {
		return merged, "", err
	}
	repo, err := p.DB.Repo(ctx, of.Repo)
	if err != nil {
		return merged, "", err
	}
	tips, err := p.mainBranchHeads(ctx, repo, of.Change)
	if err != nil {
		return merged, "", err
	}
	for _, tip := range tips {
		code, release, err := p.Code.Open(ctx, repo, tip)
		if err != nil {
			return merged, "", err
		}
		files, err := editable(ctx, code)
		release()
		if err != nil {
			return merged, "", err
		}
		if edit.Made(files, d.result.Edits) {
			return p.Now(), "", nil
		}
	}
	if _, err = p.Branches.BranchHead(ctx, of.Repo, of.Change.Branch); errors.Is(err, codehost.ErrNotFound) {
		return merged, "Its branch was deleted with no reason given.", nil
	}
	return merged, "", err
}

// mainBranchHeads lists the commits at which a change counts as merged. Other branches may only be trying it out.
func (p Publisher) mainBranchHeads(ctx context.Context, repo *record.Repo, c record.Change) (tips []string, err error) {
	for _, branch := range []string{cmp.Or(c.Target, "main"), "main", "master"} {
		switch tip, err := p.Branches.BranchHead(ctx, repo.ID, branch); {
		case errors.Is(err, codehost.ErrNotFound):
		case err != nil:
			return nil, err
		case !slices.Contains(tips, tip):
			tips = append(tips, tip)
		}
	}
	if len(tips) > 0 {
		return tips, nil
	}
	head, err := p.Code.Head(ctx, repo) // the main branch was renamed, so fall back to HEAD
	return []string{head}, err
}

func (p Publisher) observe(ctx context.Context, seen *record.Proposal) error {
	all, err := p.DB.Corrections(ctx, seen.Repo)
	if err != nil {
		return err
	}
	observation, says := new(recurring.Observe(seen.Group, all, seen.Merged)), "It has been merged for 30 days."
	if seen.Pruning() {
		observation = nil
	} else {
		says = observation.String()
	}
	if seen.Change.Pull != 0 && p.Pulls != nil {
		if err := p.Pulls.Comment(ctx, seen.Repo, seen.Change.Pull, "observed-"+seen.ID, says); err != nil {
			return err
		}
	}
	return proposals(p.Env).Amend(ctx, seen, func(tx *record.Tx, latest *record.Proposal) error {
		latest.Observation = observation
		return proposals(p.Env).Move(ctx, tx, latest, record.ProposalObserved, says)
	})
}
