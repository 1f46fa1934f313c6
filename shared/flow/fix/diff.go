package fix

import (
	"context"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/textedit"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// maxShownDiff is the most characters of a change that are kept for its page.
const maxShownDiff = 200_000

// storeDiff stores a change as its page shows it, and returns the key. The pages may read only this copy of a patch.
func (p Publisher) storeDiff(ctx context.Context, id string, before, after *snapshot.Snapshot, paths []string) (string, error) {
	var files []finding.FileDiff
	room := maxShownDiff
	for _, path := range paths {
		hunks := p.maskedHunks(ctx, before, after, path)
		files = append(files, finding.FileDiff{Path: path, Hunks: escape.Cut(hunks, room)})
		room -= len(hunks)
	}
	return record.Add(ctx, p.Blobs, "builds/"+id+"/diff", files)
}

// maskedHunks is empty for a file that cannot be shown.
func (p Publisher) maskedHunks(ctx context.Context, before, after *snapshot.Snapshot, path string) string {
	var texts [2]string
	for i, code := range []*snapshot.Snapshot{before, after} {
		if _, exists := code.Stat(path); !exists {
			continue
		}
		text, err := code.Text(ctx, path)
		if err != nil || redact.IsFile(path) {
			return ""
		}
		texts[i] = text
	}
	return textedit.Hunks(texts[0], texts[1], p.Mask)
}
