package git

import (
	"context"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// listPartial lists a commit of a partial clone, where git dies on being asked about a blob that
// it may not fetch. It also returns the ids of those blobs.
func (r *Repo) listPartial(ctx context.Context, commit string) ([]snapshot.Entry, map[string]bool, error) {
	entries, err := r.list(ctx, commit)
	if err != nil {
		return nil, nil, err
	}
	objects, err := r.git.line(ctx, "rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", commit, "--")
	if err != nil {
		return nil, nil, err
	}
	missing := map[string]bool{}
	var present strings.Builder
	for id := range strings.FieldsSeq(objects) {
		if id, lacked := strings.CutPrefix(id, "?"); lacked {
			missing[id] = true
		} else {
			present.WriteString(id + "\n")
		}
	}

	out, err := r.git.run(ctx, strings.NewReader(present.String()), "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, nil, err
	}
	sizes := map[string]int64{}
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[id], err = strconv.ParseInt(size, 10, 64); err != nil {
			return nil, nil, err
		}
	}
	var total int64
	for i := range entries {
		entries[i].Size = sizes[entries[i].ID]
		total += entries[i].Size
	}
	return entries, missing, snapshot.CheckSize(len(entries), total)
}
