package readplan

import (
	"context"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Changes is what a review of changes compares with.
type Changes struct {
	// Before is the commit that was last reviewed. It is nil if that can no longer be had.
	Before *snapshot.Snapshot
	// Deleted are the files whose deletion has not been reviewed.
	Deleted []string

	// byContent maps the content of each deleted file to its path, until a new file turns out to have it.
	byContent map[string]string
}

const diffContext = 8

// changeOf returns the part that shows how a file changed. It reports false for one that must be shown as plain
// source: it is new, its earlier text is not at hand, or its diff would not fit a slice.
func (r Request) changeOf(ctx context.Context, e snapshot.Entry, source string) (part coverage.Part, ok bool, err error) {
	if r.Changes == nil || r.Changes.Before == nil || len(r.Read.Left(e)) > 0 {
		return part, false, nil
	}
	count := strings.Count(strings.TrimSuffix(source, "\n"), "\n") + 1
	part = coverage.Part{Read: coverage.Read{Path: e.Path, From: 1, To: count, Lines: count}, Bytes: 2*len(e.Path) + headerBytes}
	if part.MovedFrom = r.movedFrom(e); part.MovedFrom != "" {
		part.Change = coverage.Moved
		return part, true, nil
	}
	old, err := r.Changes.Before.Text(ctx, e.Path)
	if snapshot.Unreadable(err) || old == source {
		return part, false, nil
	} else if err != nil {
		return part, false, err
	}
	diff, err := udiff.ToUnified("", "", old, udiff.Lines(old, source), diffContext)
	part.Change, part.Bytes = coverage.Edited, part.Bytes+len(diff)+strings.Count(diff, "\n")*numberBytes
	if len(source) <= coverage.SmallFile {
		part.Bytes += len(source) + count*numberBytes
	}
	return part, part.Bytes <= r.SliceBytes, err
}

func (r Request) movedFrom(e snapshot.Entry) string {
	c := r.Changes
	if c.byContent == nil {
		c.byContent = map[string]string{}
		for _, name := range c.Deleted {
			if was := r.Read[name]; len(was.Left) == 0 {
				c.byContent[was.ID] = name
			}
		}
	}
	if _, existed := r.Read[e.Path]; existed {
		return ""
	}
	defer delete(c.byContent, e.ID)
	return c.byContent[e.ID]
}

// deletions returns the deleted files that did not merely move.
func (r Request) deletions(ctx context.Context, kept []*file) (deleted []*file, err error) {
	if r.Changes == nil {
		return nil, nil
	}
	moved := map[string]bool{}
	for _, f := range kept {
		for _, part := range f.parts {
			moved[part.MovedFrom] = true
		}
	}
	for _, name := range r.Changes.Deleted {
		if moved[name] {
			continue
		}
		old := ""
		if r.Changes.Before != nil {
			if old, err = r.Changes.Before.Text(ctx, name); err != nil && !snapshot.Unreadable(err) {
				return nil, err
			}
		}
		part := coverage.Part{Read: coverage.Read{Path: name}, Change: coverage.Deleted, Bytes: min(len(old), coverage.SmallFile) + len(name) + headerBytes}
		deleted = append(deleted, &file{path: name, tier: tierOf(name), risk: riskOf(name, old, r.Activity[name]), parts: []coverage.Part{part}})
	}
	return deleted, nil
}
