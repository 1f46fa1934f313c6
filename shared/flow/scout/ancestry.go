package scout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/check/similarity"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/validate"
)

// lineage keeps the clones and branches of one repository from closing and raising each other's findings.
type lineage struct {
	Scout
	repo   *record.Repo
	commit string
	known  map[string]bool
}

func (s Scout) lineage(repo *record.Repo, commit string) lineage {
	return lineage{s, repo, commit, map[string]bool{}}
}

func (l lineage) contains(ctx context.Context, earlier string) (contains bool, err error) {
	if l.History == nil { // only one branch is ever scouted
		return true, nil
	}
	contains, asked := l.known[earlier]
	if !asked {
		contains, err = l.History.Contains(ctx, l.repo, l.commit, earlier)
		l.known[earlier] = contains
	}
	return contains, err
}

// foreign reports whether a finding belongs to another checkout or branch whose commit this one lacks. Nothing here shows its fix.
func (l lineage) foreign(ctx context.Context, f *record.Finding) (bool, error) {
	later, err := l.contains(ctx, f.Commit)
	return err == nil && !later && l.elsewhere(ctx, f), err
}

// spare leaves foreign findings as they are, and notes for each that closes whether this commit is its fix.
func (l lineage) spare(ctx context.Context, revisions []revision) (left []revision, err error) {
	for _, r := range revisions {
		if r.standing != flow.Holds {
			f, err := record.Get[record.Finding](ctx, l.DB, r.ID)
			if err != nil {
				return nil, err
			}
			switch later, err := l.contains(ctx, f.Commit); {
			case err != nil:
				return nil, err
			case later:
				r.fix = l.commit
			case l.elsewhere(ctx, f):
				continue
			}
		}
		left = append(left, r)
	}
	return left, nil
}

// elsewhere reports whether a finding was last seen in another checkout, or on a branch, that is still there.
// It is asked only of a finding whose commit this run's commit lacks.
func (l lineage) elsewhere(ctx context.Context, f *record.Finding) bool {
	there := &record.Repo{ID: l.repo.ID, Name: l.repo.Name, Dir: cmp.Or(f.Checkout, l.repo.Dir)}
	if there.Dir != l.repo.Dir {
		_, err := l.Code.Head(ctx, there)
		return err == nil
	}
	if there.Branch = f.Branch; f.Branch == "" {
		return false
	}
	head, err := l.Code.Head(ctx, there)
	if err != nil {
		return false
	}
	contains, err := l.History.Contains(ctx, there, head, f.Commit)
	return err == nil && contains
}

// revive finds the findings that closed lately, and hold here because this commit lacks their fix. They are not news.
// One that holds again after its fix is a regression, and is left to be raised afresh.
func (l lineage) revive(ctx context.Context, today flow.Rechecker, commits *flow.EarlierCommits, census *flow.DriftResult, memory validate.Memory) (back []revision, err error) {
	closed, err := l.DB.Findings(ctx, l.repo.ID, finding.Outdated, finding.Shipped)
	if err != nil {
		return nil, err
	}
	closed = slices.DeleteFunc(closed, func(f *record.Finding) bool {
		return f.Closure == nil || f.Closure.Answered || l.Now().Sub(f.Closure.At) >= forgetAfter
	})
	if len(closed) == 0 {
		return nil, nil
	}
	told := similarity.NewIndex(memory.Open)
	for _, r := range memory.Rejections {
		told.Add(r.Finding)
	}
	for _, f := range closed {
		if fixed, err := l.hasFix(ctx, f, today.Evidence.Code); err != nil {
			return nil, err
		} else if fixed {
			continue
		}
		a, err := today.Assess(ctx, census, f.Finding, commits.LastHeld(ctx, f))
		if err != nil {
			return nil, err
		}
		if open, err := l.openHere(ctx, f, a, commits, today.Evidence.Code); err != nil {
			return nil, err
		} else if open && told.Repeat(a.Finding).Same == nil {
			told.Add(a.Finding)
			r := revise(a, nil)
			r.back = true
			back = append(back, r)
		}
	}
	return back, nil
}

// openHere reports whether a closed finding may be in this commit, which lacks its fix. If its code has changed, that
// takes a commit which descends from the one where it held, and whose files are not those where it was found fixed.
func (l lineage) openHere(ctx context.Context, f *record.Finding, a flow.Assessment, commits *flow.EarlierCommits, code *snapshot.Snapshot) (bool, error) {
	if a.Standing != flow.InDoubt || f.Closure.Commit == "" {
		return a.Standing == flow.Holds, nil
	}
	if len(flow.Changed(commits.Open(ctx, f.Closure.Commit), code, f.Finding)) == 0 {
		return false, nil
	}
	return l.contains(ctx, f.Commit)
}

// hasFix reports whether this commit has what closed a finding. A build's change outlasts a rebase, which Fix does not.
func (l lineage) hasFix(ctx context.Context, f *record.Finding, code *snapshot.Snapshot) (bool, error) {
	if f.Closure.Fix == "" {
		return false, nil
	}
	if later, err := l.contains(ctx, f.Closure.Fix); later || err != nil || f.State != finding.Shipped {
		return later, err
	}
	b, err := record.Get[record.Build](ctx, l.DB, f.Build)
	if err != nil {
		return false, err
	}
	return l.FixMerged(ctx, l.History, b, code)
}

// reconcile corrects a review, which took the commit for the successor of all before it.
func (l lineage) reconcile(ctx context.Context, census *flow.DriftResult, today flow.Rechecker, commits *flow.EarlierCommits, memory *validate.Memory, revisions []revision) ([]revision, error) {
	revisions, err := l.spare(ctx, revisions)
	if err != nil || l.History == nil {
		return revisions, err
	}
	back, err := l.revive(ctx, today, commits, census, *memory)
	for _, r := range back {
		memory.Open = append(memory.Open, r.Finding)
	}
	return append(revisions, back...), err
}

// reopen undoes a closure. A Yes that led to no issue is over, so its finding waits for an answer again.
func reopen(f *record.Finding) {
	f.State, f.Outcome, f.Closure = f.Closure.State, f.Closure.Outcome, nil
	if f.State == finding.Accepted && (f.Decision.Route == finding.ToBuild || f.URL == "") {
		f.State, f.Outcome, f.Decision = finding.Waiting, "It was fixed, but the commit that was last scouted lacks the fix.", nil
	}
}

// withFixes marks the findings whose branches the owner has merged. Their evidence may well hold still:
// a fix that adds a guard leaves the quoted line where it was.
func (s Scout) withFixes(ctx context.Context, repo *record.Repo, code *snapshot.Snapshot, revisions []revision) ([]revision, error) {
	accepted, err := s.DB.Findings(ctx, repo.ID, finding.Accepted)
	if err != nil {
		return nil, err
	}
	for _, f := range accepted {
		if f.Build == "" {
			continue
		}
		same := func(r revision) bool { return r.ID == f.ID }
		gone := slices.ContainsFunc(revisions, func(r revision) bool { return same(r) && r.lost })
		if shipped, err := s.shipped(ctx, repo, f.Build, code, gone); err != nil {
			return nil, err
		} else if shipped { // one commit can write a finding only once
			revisions = append(slices.DeleteFunc(revisions, same), revision{Finding: f.Finding, standing: flow.Gone, merged: true, fix: code.Commit()})
		}
	}
	return revisions, nil
}

// shipped takes a copy of a build that has been edited since for its fix only if the finding's evidence is gone too.
func (s Scout) shipped(ctx context.Context, repo *record.Repo, build string, code *snapshot.Snapshot, gone bool) (bool, error) {
	b, err := record.Get[record.Build](ctx, s.DB, build)
	if err != nil || b.State != record.BuildReady {
		return false, err
	}
	if taken, err := s.FixMerged(ctx, s.History, b, code); taken || err != nil || !gone || s.History == nil {
		return taken, err
	}
	return s.History.Copied(ctx, repo, code.Commit(), b)
}

// reassignBranches moves to the scouted branch each unanswered finding that has no branch, or whose branch has been deleted.
func (s Scout) reassignBranches(ctx context.Context, b *runState, repo *record.Repo) error {
	if b.run.Branch == "" {
		return nil
	}
	open, err := s.DB.Findings(ctx, repo.ID, finding.Waiting, finding.Noted)
	if err != nil {
		return err
	}
	gone := map[string]bool{"": true, b.run.Branch: false}
	open = slices.DeleteFunc(open, func(f *record.Finding) bool {
		if _, known := gone[f.Branch]; !known {
			branch := *repo
			branch.Branch = f.Branch
			_, err := s.Code.Head(ctx, &branch)
			_, gone[f.Branch] = errors.AsType[flow.BranchGoneError](err)
		}
		return !gone[f.Branch]
	})
	return inBatches(ctx, b, open, func(tx *record.Tx, seen *record.Finding) error {
		f, err := record.Get[record.Finding](ctx, s.DB, seen.ID)
		if err == nil && f.Answerable() {
			f.Branch = b.run.Branch
			tx.Put(f)
		}
		return err
	})
}
