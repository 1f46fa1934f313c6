package fix

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/build"
)

// Branches makes and reads commits and branches. Every call is safe to repeat, though a repeated commit may get a new id.
type Branches interface {
	CreateTree(ctx context.Context, repo, base string, changes []snapshot.Change) (string, error)
	CreateCommit(ctx context.Context, repo string, n codehost.NewCommit) (codehost.Commit, error)
	// CreateBranch never moves a branch: it returns codehost.ErrBranchTaken.
	CreateBranch(ctx context.Context, repo, branch, commit string) error
	// BranchHead returns codehost.ErrNotFound for a branch that is gone.
	BranchHead(ctx context.Context, repo, branch string) (string, error)
	Commit(ctx context.Context, repo, commit string) (codehost.Commit, error)
}

// Pulls is the code host's pull requests. Every call is safe to repeat.
type Pulls interface {
	codehost.Describer
	OpenPullRequest(ctx context.Context, repo string, n codehost.NewPullRequest) (codehost.PullRequest, error)
	FindPullRequest(ctx context.Context, repo, branch string) (codehost.PullRequest, error)
	PullRequest(ctx context.Context, repo string, number int) (codehost.PullRequest, error)
	Files(ctx context.Context, repo string, number int) (codehost.Files, error)
	Checks(ctx context.Context, repo, commit string) ([]codehost.Check, error)
	Reviews(ctx context.Context, repo string, number int) ([]codehost.Review, error)
	Comment(ctx context.Context, repo string, number int, key, body string) error
	Merge(ctx context.Context, repo string, m codehost.Merge) (codehost.MergeResult, error)
	ClosePullRequest(ctx context.Context, repo string, number int) error
}

// Publisher alone holds the seal key and may write to a repository. It runs no model, and none of the repository's code.
type Publisher struct {
	flow.Env
	Code     flow.Code
	History  flow.History // nil where builds end in pull requests
	Mask     redact.Masker
	Drift    flow.Drift
	Caps     repoconfig.Caps
	Keys     func(context.Context) (signing.Keys, error)
	Branches Branches
	// Conflicts, if set, reports whether a build's local branch, at head, conflicts with the commit target.
	Conflicts func(ctx context.Context, b *record.Build, target, head string) (bool, error)
	// Pulls is nil where a build ends in a local branch.
	Pulls Pulls
	// Remote, if set, lets a local branch be opened as a pull request too.
	Remote Remote
}

// Performers publishes, merges and follows builds.
func (p Publisher) Performers() map[record.EffectKind]flow.EffectHandler {
	const limit = 3 * time.Minute
	return map[record.EffectKind]flow.EffectHandler{
		record.PublishBuild: {Layer: switches.Build, Limit: limit, Do: builds(p.Env).Repeat(p.publish, flow.ShouldGiveUp, record.BuildFailed, record.BuildSubmitted)},
		// The merge switch is one of the check's facts, so that turning it off hands a pull request to a person.
		record.MergeBuild:  {Layer: switches.All, Limit: limit, Do: builds(p.Env).Repeat(p.merge, flow.ShouldGiveUp, record.BuildWaiting, record.BuildChecking)},
		record.FollowBuild: {Layer: switches.All, Limit: limit, Do: p.follow},
	}
}

func (p Publisher) publish(ctx context.Context, b *record.Build) error {
	if b.Change.Commit == "" {
		return p.commit(ctx, b, b.Base)
	}
	if head, err := StartBranch(ctx, p.Env, p.Code, p.Branches, b.Repo, b.Change); err != nil {
		return err
	} else if head != "" {
		return p.commit(ctx, b, head)
	}
	if p.Pulls == nil {
		return p.handOver(ctx, b)
	}
	text, err := p.describe(ctx, b)
	if err != nil {
		return err
	}
	pull, err := p.Pulls.OpenPullRequest(ctx, b.Repo, codehost.NewPullRequest{Branch: b.Change.Branch, Title: text.subject, Body: text.pull})
	if err != nil {
		return err
	}
	return builds(p.Env).Amend(ctx, b, func(tx *record.Tx, b *record.Build) error {
		b.Change.Pull, b.Change.Target, b.Change.URL = pull.Number, pull.Base, pull.URL
		tx.Put(record.NewEffect(record.MergeBuild, b.Repo, b.ID, p.Now()))
		return builds(p.Env).Move(ctx, tx, b, record.BuildChecking, "")
	})
}

// commit checks the submitted patch from scratch, and records the sealed commit before any branch holds it.
func (p Publisher) commit(ctx context.Context, seen *record.Build, parent string) error {
	repo, err := p.DB.Repo(ctx, seen.Repo)
	if err != nil {
		return err
	}
	if seen.Limits, err = p.limits(ctx, seen); err != nil {
		return err
	}
	base, release, err := p.Code.Open(ctx, repo, parent)
	if err != nil {
		return err
	}
	defer release()
	diff, refusals, err := p.checkPatch(ctx, seen, base)
	if err != nil {
		return err
	}
	if len(refusals) > 0 {
		return builds(p.Env).Conclude(ctx, seen, record.BuildFailed, because("Its patch was refused", refusals))
	}
	if diff, err = p.publishable(ctx, seen, diff); err != nil {
		return err
	}
	changes, err := diff.Apply(ctx, base)
	if err != nil {
		return builds(p.Env).Conclude(ctx, seen, record.BuildFailed, sentence("Its patch does not apply: "+err.Error()))
	}
	if seen.Tests.Reproduction.Shipped && !holdsTest(ctx, base.With(changes...), seen.Finding.Proof) {
		return builds(p.Env).Conclude(ctx, seen, record.BuildFailed, "Its patch was refused: it does not hold the finding's test unchanged.")
	}
	made, err := p.seal(ctx, seen, parent, changes)
	if err != nil {
		return err
	}
	shown, err := p.storeDiff(ctx, seen.ID, base, base.With(changes...), diff.Paths())
	if err != nil {
		return err
	}
	_, lines := diff.Stat()
	return builds(p.Env).Amend(ctx, seen, func(_ *record.Tx, b *record.Build) error {
		if b.Change.Commit != seen.Change.Commit { // another worker's commit may have its branch already
			return job.ErrMoved
		}
		b.Limits, b.Tests, b.Change = seen.Limits, seen.Tests, record.Change{
			Paths: diff.Paths(), Lines: lines, Files: changedFiles(diff), Audited: true,
			Sensitive: writepolicy.NeedsPerson(ctx, base, diff), Commit: made.ID, Branch: "saturday/" + b.ID,
		}
		b.Change.Diff = shown
		return nil
	})
}

// checkPatch checks the submitted patch against the base branch's write policy, and that it was audited or is
// the exact edit. For the audits and the tests it has only the job's word.
func (p Publisher) checkPatch(ctx context.Context, b *record.Build, base *snapshot.Snapshot) (diff patch.Patch, refusals []string, err error) {
	text, err := record.Load[[]byte](ctx, p.Blobs, b.Patch)
	if err != nil {
		return diff, nil, err
	}
	if diff, err = patch.Parse(*text); err != nil {
		return diff, []string{"it cannot be read: " + err.Error()}, nil //nolint:nilerr // the refusal is the answer
	}
	rules := rulesOf(b.Approval, b.Limits)
	rules.Mask = p.Mask
	if verdict := rules.Check(base, diff); !verdict.Allowed {
		return diff, verdict.Reasons, nil
	}
	if !b.Change.Audited {
		return diff, []string{"not every audit agreed"}, nil
	}
	if b.Tests.Failing() {
		return diff, []string{"the tests do not pass with it"}, nil
	}
	if !b.Approval.Exact() {
		return diff, nil, nil
	}
	again := build.Begin(b.Finding, "")
	if err := (build.Builder{Base: base, Rules: rules, Mask: p.Mask, Turns: b.Limits.Turns}).Run(ctx, again); err != nil {
		return diff, nil, err
	}
	if !bytes.Equal(again.Patch, *text) {
		return diff, []string{"it is not the exact edit that was approved"}, nil
	}
	return diff, nil, nil
}

func (p Publisher) seal(ctx context.Context, b *record.Build, parent string, changes []snapshot.Change) (codehost.Commit, error) {
	keys, err := p.Keys(ctx)
	if err != nil {
		return codehost.Commit{}, err
	}
	text, err := p.describe(ctx, b)
	if err != nil {
		return codehost.Commit{}, err
	}
	tree, err := p.Branches.CreateTree(ctx, b.Repo, parent, changes)
	if err != nil {
		return codehost.Commit{}, err
	}
	return p.Branches.CreateCommit(ctx, b.Repo, codehost.NewCommit{Base: parent, Changes: changes, Message: sealedMessage(keys, b, text, parent, tree), At: b.Since})
}

// limits returns the base branch's limits as of now. It opens the code only if that branch has moved.
func (p Publisher) limits(ctx context.Context, b *record.Build) (record.Limits, error) {
	repo, err := p.DB.Repo(ctx, b.Repo)
	if err != nil {
		return record.Limits{}, err
	}
	repo.Branch = b.Approval.Onto
	head, err := p.Code.Head(ctx, repo)
	if _, gone := errors.AsType[flow.BranchGoneError](err); gone {
		return b.Limits, nil // the work is done, so the limits that it began with stand
	} else if err != nil || head == b.Limits.Commit {
		return b.Limits, err
	}
	code, release, err := p.Code.Open(ctx, repo, head)
	if err != nil {
		return record.Limits{}, err
	}
	defer release()
	conf, err := repoconfig.Load(ctx, code)
	return limitsOf(b, p.Caps, conf, code.Commit()), err
}
