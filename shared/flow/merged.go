package flow

import (
	"context"
	"strings"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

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

// Patch reads a build's stored patch.
func (d Env) Patch(ctx context.Context, b *record.Build) (patch.Patch, error) {
	text, err := record.Load[[]byte](ctx, d.Blobs, b.Patch)
	if err != nil {
		return patch.Patch{}, err
	}
	return patch.Parse(*text)
}

func (d Env) holdsPatch(ctx context.Context, b *record.Build, code *snapshot.Snapshot) (bool, error) {
	diff, err := d.Patch(ctx, b)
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
