package fix

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/stage/mergecheck"
)

// mergeWait is how long a pull request waits for its checks before it is left to a person.
const mergeWait = 2 * time.Hour

// maxReasons keeps a verdict within one record.
const maxReasons = 18

// Inspect runs the merge check on a local branch as it is now, and changes nothing. A branch that is gone is codehost.ErrNotFound.
func (p Publisher) Inspect(ctx context.Context, b *record.Build) (mergecheck.Verdict, error) {
	head, err := p.Branches.BranchHead(ctx, b.Repo, b.Change.Branch)
	if err != nil {
		return mergecheck.Verdict{}, err
	}
	facts, limits, err := p.facts(ctx, b, head)
	if err == nil && p.Conflicts != nil {
		facts.Conflicts, err = p.Conflicts(ctx, b, limits.Commit, head)
	}
	return mergecheck.Check(facts), err
}

// reinspect is Inspect for a branch that is ready. It stores the verdict if that has changed, so that the pages show it.
func (p Publisher) reinspect(ctx context.Context, seen *record.Build) (mergecheck.Verdict, error) {
	verdict, err := p.Inspect(ctx, seen)
	if err != nil || slices.Equal(verdict.Reasons, seen.Change.Reasons) {
		return verdict, err
	}
	return verdict, builds(p.Env).Amend(ctx, seen, func(_ *record.Tx, b *record.Build) error {
		noteVerdict(b, verdict)
		b.Why = because("The merge check says", b.Change.Reasons)
		return nil
	})
}

func noteVerdict(b *record.Build, v mergecheck.Verdict) {
	c := &b.Change
	c.Reasons, c.Unsound, c.Conflicts, c.CheckFailed = v.Reasons[:min(len(v.Reasons), maxReasons)], !v.Sound, v.Conflicts, v.CheckFailed
}

// facts gathers what is known of the change itself.
func (p Publisher) facts(ctx context.Context, b *record.Build, head string) (f mergecheck.Facts, limits record.Limits, err error) {
	keys, err := p.Keys(ctx)
	if err != nil {
		return f, limits, err
	}
	commit, err := p.Branches.Commit(ctx, b.Repo, head)
	if err != nil {
		return f, limits, err
	}
	limits, err = p.limits(ctx, b)
	return mergecheck.Facts{
		Head: head, Sealed: verify(keys, b, commit), Paths: b.Change.Paths, Audited: b.Change.Audited, Sensitive: b.Change.Sensitive, LintFailed: b.LintFailed,
		Reproduced: b.Finding.Proof.State == finding.Reproduced, Tests: b.Tests,
		Policy: mergecheck.Policy{Path: rulesOf(b.Approval, limits).Path, Files: limits.Files, Lines: limits.Lines},
	}, limits, err
}

func (p Publisher) pullFacts(ctx context.Context, b *record.Build, pull codehost.PullRequest) (f mergecheck.Facts, limits record.Limits, err error) {
	if f, limits, err = p.facts(ctx, b, pull.Head); err != nil {
		return f, limits, err
	}
	f.Pull = &mergecheck.Pull{PullRequest: pull, Target: b.Change.Target, Required: limits.Checks, Checked: pull.Head}
	if f.Pull.Files, err = p.Pulls.Files(ctx, b.Repo, pull.Number); err != nil {
		return f, limits, err
	}
	if f.Pull.Checks, err = p.Pulls.Checks(ctx, b.Repo, pull.Head); err != nil {
		return f, limits, err
	}
	if f.Pull.Reviews, err = p.Pulls.Reviews(ctx, b.Repo, pull.Number); err != nil {
		return f, limits, err
	}
	f.Overdue = p.Now().Sub(b.Since) >= mergeWait
	f.Withheld, err = p.whyNotAllowed(ctx, b, limits)
	return f, limits, err
}

// whyNotAllowed says why Saturday is not allowed to merge now.
func (p Publisher) whyNotAllowed(ctx context.Context, b *record.Build, limits record.Limits) ([]string, error) {
	if !b.Approval.Merge {
		return []string{"merging was off when you said Yes"}, nil
	}
	if !b.Approval.Unasked() {
		return switchedOff(ctx, p.Switches, switches.Build, switches.Merge)
	}
	reasons, err := switchedOff(ctx, p.Switches, switches.Build, switches.Merge, switches.AutoShip)
	if err != nil {
		return nil, err
	}
	if !limits.AutoShip {
		reasons = append(reasons, "the repository has turned auto-ship off")
	}
	if late(b, p.Now()) {
		reasons = append(reasons, "it was not ready in time for the briefing")
	}
	f, err := record.Get[record.Finding](ctx, p.DB, b.Finding.ID)
	if err == nil && f.State != finding.Waiting {
		reasons = append(reasons, "its finding has been answered or has closed")
	}
	return reasons, err
}

// switchedOff lists which of the named switches, and the master switch, are not on. It returns an error as well if
// one cannot be read, since a final verdict should then wait.
func switchedOff(ctx context.Context, board switches.Board, names ...switches.Name) (reasons []string, unreadable error) {
	for _, name := range names {
		if off, ok := errors.AsType[*switches.OffError](switches.Allow(ctx, board, name)); ok {
			if reasons = append(reasons, "the "+string(off.Name)+" switch is off"); off.Err != nil {
				unreadable = off
			}
		}
	}
	return slices.Compact(reasons), unreadable
}

// merge reads the pull request first, so that a merge whose answer was lost is found and not tried again.
func (p Publisher) merge(ctx context.Context, b *record.Build) error {
	pull, err := p.Pulls.PullRequest(ctx, b.Repo, b.Change.Pull)
	if err != nil {
		return err
	}
	if !pull.Open {
		return p.closed(ctx, b, pull)
	}
	facts, limits, err := p.pullFacts(ctx, b, pull)
	if err != nil {
		return err
	}
	verdict := mergecheck.Check(facts)
	if err := p.recordVerdict(ctx, b, limits, verdict); err != nil || verdict.Outcome == mergecheck.Person {
		return err
	}
	if verdict.Outcome == mergecheck.Wait {
		return &flow.RetryAt{At: p.Now().Add(job.Poll)}
	}
	text, err := p.describe(ctx, b)
	if err != nil {
		return err
	}
	result, err := p.Pulls.Merge(ctx, b.Repo, codehost.Merge{
		Number: pull.Number, Head: facts.Head, Base: b.Change.Target, BaseCommit: limits.Commit, Title: text.subject, Message: text.commitBody,
	})
	switch {
	case err != nil:
		return err
	case result.Outcome == codehost.Merged:
		return p.merged(ctx, b)
	case result.Outcome == codehost.NotMergeable || facts.Overdue:
		return p.recordVerdict(ctx, b, limits, mergecheck.Verdict{Outcome: mergecheck.Person, Sound: true, Reasons: []string{"GitHub would not merge it: " + result.Reason}})
	default: // a branch moved, so the facts are stale
		return &flow.RetryAt{At: p.Now().Add(job.Poll)}
	}
}

// recordVerdict records a verdict before it is acted on. It fails if the build was withdrawn while the facts were gathered.
func (p Publisher) recordVerdict(ctx context.Context, seen *record.Build, limits record.Limits, v mergecheck.Verdict) error {
	return builds(p.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		noteVerdict(b, v)
		b.Limits, b.Change.Merging = limits, v.Outcome == mergecheck.Merge
		if v.Outcome != mergecheck.Person {
			return nil
		}
		return builds(p.Env).Move(ctx, tx, b, record.BuildWaiting, because("Saturday will not merge it", v.Reasons))
	})
}

// merged records a merge that the code host has confirmed, whatever state the build is in.
func (p Publisher) merged(ctx context.Context, seen *record.Build) error {
	_, err := builds(p.Env).Update(ctx, seen.ID, func(tx *record.Tx, b *record.Build) error {
		b.Change.Merging, b.Change.Reasons = false, nil
		return builds(p.Env).Move(ctx, tx, b, record.BuildMerged, "")
	})
	return err
}

func (p Publisher) closed(ctx context.Context, b *record.Build, pull codehost.PullRequest) error {
	if pull.Merged {
		return p.merged(ctx, b)
	}
	return builds(p.Env).Conclude(ctx, b, record.BuildClosed, "Its pull request was closed.")
}
