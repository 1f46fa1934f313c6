package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/stage/mergecheck"
)

// Remote is GitHub as a laptop reaches it, with the owner's token.
type Remote interface {
	Branches
	Pulls
}

// ErrNoRemote is why a laptop cannot open a pull request at all.
var ErrNoRemote = errors.New("a pull request needs a GitHub token in SATURDAY_GITHUB_TOKEN, and a repository whose origin is on that GitHub")

// onRemote is the Publisher that writes to GitHub in place of the checkout.
func (p Publisher) onRemote() Publisher {
	p.Branches, p.Pulls = p.Remote, p.Remote
	return p
}

// handOver gives a sealed local branch to the owner, with a pull request if they asked for one. If that cannot be
// opened, the branch is still theirs.
func (p Publisher) handOver(ctx context.Context, seen *record.Build) error {
	verdict, err := p.Inspect(ctx, seen)
	if err != nil {
		return err
	}
	var refusal string
	if seen.Approval.Pull {
		err := p.openPull(ctx, seen, verdict)
		if err == nil || ctx.Err() != nil {
			return err
		}
		refusal = escape.Cut(p.Mask.Mask(err.Error()), maxReason)
	}
	return builds(p.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		noteVerdict(b, verdict)
		b.Change.NoPull = refusal
		return builds(p.Env).Move(ctx, tx, b, record.BuildReady, because("The merge check says", verdict.Reasons))
	})
}

// openPull seals a local branch's change again on GitHub, and opens its pull request. It is safe to repeat.
// It sends only the patch, so none of the owner's own commits is ever pushed.
func (p Publisher) openPull(ctx context.Context, seen *record.Build, local mergecheck.Verdict) error {
	switch {
	case p.Remote == nil:
		return ErrNoRemote
	case !local.Sound:
		return fmt.Errorf("the branch %s is no longer as Saturday sealed it; push it yourself", seen.Change.Branch)
	}
	target, err := p.remoteTarget(ctx, seen)
	if err != nil {
		return err
	}
	if _, err = p.Remote.BranchHead(ctx, seen.Repo, seen.Change.Branch); errors.Is(err, codehost.ErrNotFound) {
		err = p.copyBranch(ctx, seen)
	}
	if err != nil {
		return err
	}
	text, err := p.onRemote().describe(ctx, seen)
	if err != nil {
		return err
	}
	pull, err := p.Remote.OpenPullRequest(ctx, seen.Repo, codehost.NewPullRequest{Branch: seen.Change.Branch, Base: target, Title: text.subject, Body: text.pull})
	if err != nil {
		return err
	}
	return builds(p.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		b.Tests = seen.Tests
		c := &b.Change
		c.Pull, c.Target, c.URL, c.AlsoLocal, c.NoPull, c.Reasons = pull.Number, pull.Base, pull.URL, true, "", nil
		return builds(p.Env).Move(ctx, tx, b, record.BuildWaiting, "")
	})
}

// remoteTarget returns the branch that a pull request is to be merged into. It is "" for the default branch.
func (p Publisher) remoteTarget(ctx context.Context, b *record.Build) (string, error) {
	if _, err := p.Remote.BranchHead(ctx, b.Repo, b.Approval.Onto); errors.Is(err, codehost.ErrNotFound) && b.Approval.Onto != "" {
		return "", fmt.Errorf("GitHub shows no branch %s to merge it into; push that branch, and check that the token can read the repository", b.Approval.Onto)
	} else if err != nil {
		return "", err
	}
	if _, err := p.Remote.Commit(ctx, b.Repo, b.Base); errors.Is(err, codehost.ErrNotFound) {
		return "", fmt.Errorf("it is built on commit %.7s, which GitHub does not have; push that first", b.Base)
	} else if err != nil {
		return "", err
	}
	return b.Approval.Onto, nil
}

func (p Publisher) copyBranch(ctx context.Context, b *record.Build) error {
	repo, err := p.DB.Repo(ctx, b.Repo)
	if err != nil {
		return err
	}
	base, release, err := p.Code.Open(ctx, repo, b.Base)
	if err != nil {
		return err
	}
	defer release()
	diff, err := p.Patch(ctx, b)
	if err != nil {
		return err
	}
	if diff, err = p.onRemote().publishable(ctx, b, diff); err != nil {
		return err
	}
	changes, err := diff.Apply(ctx, base)
	if err != nil {
		return err
	}
	made, err := p.onRemote().seal(ctx, b, b.Base, changes)
	if err != nil {
		return err
	}
	return p.Remote.CreateBranch(ctx, b.Repo, b.Change.Branch, made.ID)
}

// followRemotePull records what became of a pull request that a laptop opened, and what its checks say.
func (p Publisher) followRemotePull(ctx context.Context, seen *record.Build) error {
	later := &flow.RetryAt{At: p.Now().Add(slowPoll)}
	if p.Remote == nil { // this process has no token, but a later one may
		return later
	}
	pull, err := p.Remote.PullRequest(ctx, seen.Repo, seen.Change.Pull)
	if err != nil {
		return err
	}
	if !pull.Open {
		return p.closed(ctx, seen, pull)
	}
	facts, _, err := p.onRemote().pullFacts(ctx, seen, pull)
	if err != nil { // the token may not be allowed to read checks, which is no reason to give the build up
		return later
	}
	facts.Withheld = []string{"a build from a laptop is merged only by you"}
	err = builds(p.Env).Amend(ctx, seen, func(_ *record.Tx, b *record.Build) error {
		verdict := mergecheck.Check(facts)
		if pull.Mergeable == nil { // GitHub is working it out again
			verdict.Conflicts = b.Change.Conflicts
		}
		noteVerdict(b, verdict)
		return nil
	})
	return cmp.Or[error](err, later)
}
