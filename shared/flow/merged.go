package flow

import (
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// withFixes marks the findings whose branches the owner has merged. Their evidence may well hold still:
// a fix that adds a guard leaves the quoted line where it was.
func (v Validator) withFixes(ctx context.Context, repo *record.Repo, code *snapshot.Snapshot, revisions []revision) ([]revision, error) {
	accepted, err := v.DB.Findings(ctx, repo.ID, finding.Accepted)
	if err != nil {
		return nil, err
	}
	for _, f := range accepted {
		if f.Build == "" {
			continue
		}
		same := func(r revision) bool { return r.ID == f.ID }
		gone := slices.ContainsFunc(revisions, func(r revision) bool { return same(r) && r.gone })
		if shipped, err := v.shipped(ctx, repo, f.Build, code, gone); err != nil {
			return nil, err
		} else if shipped { // one commit can write a finding only once
			closure := &record.Closure{At: v.Now(), Fix: code.Commit()}
			revisions = append(slices.DeleteFunc(revisions, same), revision{Finding: f.Finding, gone: true, fixed: true, closure: closure})
		}
	}
	return revisions, nil
}

// shipped takes a copy of a build that has been edited since for its fix only if the finding's evidence is gone too.
func (v Validator) shipped(ctx context.Context, repo *record.Repo, build string, code *snapshot.Snapshot, gone bool) (bool, error) {
	b, err := record.Get[record.Build](ctx, v.DB, build)
	if err != nil || b.State != record.BuildReady {
		return false, err
	}
	if taken, err := v.FixMerged(ctx, v.History, b, code); taken || err != nil || !gone || v.History == nil {
		return taken, err
	}
	return v.History.Copied(ctx, repo, code.Commit(), b)
}

// FixMerged reports whether code descends from the commit on a build's local branch, or holds its change to the letter,
// as after a squash or a cherry-pick. History may be nil.
func (d Env) FixMerged(ctx context.Context, history History, b *record.Build, code *snapshot.Snapshot) (bool, error) {
	if held, err := d.holdsPatch(ctx, b, code); held || err != nil || history == nil {
		return held, err
	}
	repo, err := d.DB.Repo(ctx, b.Repo)
	if err != nil {
		return false, err
	}
	return history.Contains(ctx, repo, code.Commit(), b.Change.Commit)
}

func (d Env) holdsPatch(ctx context.Context, b *record.Build, code *snapshot.Snapshot) (bool, error) {
	stored, err := record.Load[[]byte](ctx, d.Blobs, b.Patch)
	if err != nil {
		return false, err
	}
	diff, err := patch.Parse(*stored)
	if err != nil {
		return false, err
	}
	for _, file := range diff.Files {
		if made, err := madeIn(ctx, code, file); !made {
			return false, err
		}
	}
	return true, nil
}

func madeIn(ctx context.Context, code *snapshot.Snapshot, file patch.File) (bool, error) {
	if _, remains := code.Stat(file.From); file.Removes() && (remains || file.To == "") {
		return !remains, nil
	}
	data, err := code.Bytes(ctx, file.To)
	if snapshot.Unreadable(err) {
		return false, nil
	}
	text := string(data)
	for _, hunk := range file.Hunks {
		before, after := without(hunk, patch.Add), without(hunk, patch.Remove)
		// Where lines were only cut from the end, what remains was there before as well.
		if !strings.Contains(text, after) || (len(after) < len(before) && strings.Contains(text, before)) {
			return false, err
		}
	}
	return err == nil, err
}

func without(hunk patch.Hunk, op patch.Op) string {
	var text strings.Builder
	for _, line := range hunk {
		if line.Op != op {
			text.WriteString(line.Text)
		}
	}
	return text.String()
}
