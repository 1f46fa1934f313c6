package flow

import (
	"context"
	"strings"

	"github.com/saturday/saturday/shared/finding"
	"github.com/saturday/saturday/shared/patch"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/snapshot"
)

// takenFixes finds the findings whose branches the owner has merged. Their evidence may well hold still:
// a fix that adds a guard leaves the quoted line where it was.
func (d Desk) takenFixes(ctx context.Context, repo string, code *snapshot.Snapshot) (closed []revision, err error) {
	accepted, err := d.DB.Findings(ctx, repo, finding.Accepted)
	if err != nil {
		return nil, err
	}
	for _, f := range accepted {
		if f.Build == "" {
			continue
		}
		b, err := record.Get[record.Build](ctx, d.DB, f.Build)
		if err != nil {
			return nil, err
		}
		if taken, err := d.Taken(ctx, b, code); err != nil {
			return nil, err
		} else if taken {
			closed = append(closed, revision{Finding: f.Finding, gone: true, fixed: true})
		}
	}
	return closed, nil
}

// Taken reports whether code holds the change on a build's local branch. It goes by the text, so that a squash
// or a cherry-pick counts too.
func (d Desk) Taken(ctx context.Context, b *record.Build, code *snapshot.Snapshot) (bool, error) {
	if b.State != record.BuildReady {
		return false, nil
	}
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
