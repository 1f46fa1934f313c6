package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Surviving returns the pieces that still hold, each where it now is, and a failure for each of the others.
// A piece that cannot be checked survives as it is.
func (c Checker) Surviving(ctx context.Context, pieces []finding.Evidence) (held []finding.Evidence, lost []Failure, err error) {
	for i, e := range pieces {
		if e.Source != "" {
			held = append(held, e)
			continue
		}
		moved, err := c.Relocate(ctx, []finding.Evidence{e})
		switch failure, failed := errors.AsType[*Failure](err); {
		case failed && failure.Unchecked:
			held = append(held, e)
		case failed:
			lost = append(lost, Failure{Index: i, Reason: failure.Reason})
		case err != nil:
			return nil, nil, err
		default:
			held = append(held, moved...)
		}
	}
	return held, lost, nil
}

// Follow moves the evidence of a finding that is known to be still open, although its code has changed since the commit
// before, which may be nil. Pieces that no longer hold are dropped. If that leaves no quote, the first is replaced by
// the line most like it, or else is kept as a quote of the earlier commit. The files that its code was in, or may have
// moved to, are watched from now on.
func (c Checker) Follow(ctx context.Context, f finding.Finding, commit string, before *snapshot.Snapshot) (finding.Finding, error) {
	held, lost, err := c.Surviving(ctx, f.Evidence)
	if err != nil {
		return f, err
	}
	changed := c.changedSince(before)
	f.Watched = slices.Concat(f.Watched, c.receivers(ctx, f, before, changed))
	var standIn []finding.Evidence
	for _, failure := range lost {
		e := f.Evidence[failure.Index]
		if !e.QuotesCode() {
			continue
		}
		successor, err := c.successor(ctx, e, append([]string{e.Path}, changed...))
		if err != nil {
			return f, err
		}
		if successor.Path == "" {
			successor = e
			successor.Commit = commit
		}
		f.Watched, standIn = append(f.Watched, successor.Path), append(standIn, successor)
	}
	if len(standIn) > 0 && !slices.ContainsFunc(held, finding.Evidence.QuotesCode) {
		held = slices.Insert(held, 0, standIn[max(0, slices.IndexFunc(standIn, finding.Evidence.QuotesCode))])
	}
	if len(held) == 0 {
		held = f.Evidence
	}
	return c.Recite(f, held), nil
}

// changedSince lists files that have been added or edited, up to a bound.
func (c Checker) changedSince(before *snapshot.Snapshot) (files []string) {
	const mostFiles = 200
	for _, entry := range c.Code.Entries() {
		if before == nil || len(files) == mostFiles {
			break
		}
		if was, _ := before.Stat(entry.Path); was.ID != entry.ID && !redact.IsFile(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	return files
}

// receivers lists the changed files that now have a line which has left one of the finding's files.
func (c Checker) receivers(ctx context.Context, f finding.Finding, before *snapshot.Snapshot, changed []string) []string {
	const shortestLine = 20 // a shorter one could be anywhere
	linesOf := func(code *snapshot.Snapshot, file string) map[string]bool {
		lines := map[string]bool{}
		for line := range strings.Lines(textOf(ctx, code, file)) {
			if line = withoutSpace(line); len(line) >= shortestLine {
				lines[line] = true
			}
		}
		return lines
	}
	var left []string
	for _, file := range slices.Concat(f.Paths(), f.Watched) {
		now := linesOf(c.Code, file)
		for line := range linesOf(before, file) {
			if !now[line] {
				left = append(left, line)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		if len(left) == 0 {
			return true
		}
		now := linesOf(c.Code, file)
		return !slices.ContainsFunc(left, func(line string) bool { return now[line] })
	})
}

// Recite gives a finding new evidence. The files that it no longer quotes are watched for as long as they exist.
func (c Checker) Recite(f finding.Finding, pieces []finding.Evidence) finding.Finding {
	watched := slices.Concat(f.Watched, f.Paths())
	f.Evidence = pieces
	slices.Sort(watched)
	f.Watched = slices.DeleteFunc(slices.Compact(watched), func(file string) bool {
		_, exists := c.Code.Stat(file)
		return !exists || slices.Contains(f.Paths(), file)
	})
	return f
}

// successor quotes the line of these files that is most like a lost quote. It is empty if none is much like it.
func (c Checker) successor(ctx context.Context, e finding.Evidence, files []string) (best finding.Evidence, err error) {
	const longestLine = 500
	bestShare := 0.0
	for _, file := range files {
		text := textOf(ctx, c.Code, file)
		if line, share := likeliestLine(text, e.Quote); share > bestShare {
			s, _ := lineAt(text, line)
			best, bestShare = finding.Evidence{Path: file, Line: line, Quote: strings.TrimSpace(s.String())}, share
		}
	}
	if bestShare < resemblance || len(best.Quote) > longestLine {
		return finding.Evidence{}, nil
	}
	best, err = c.check(ctx, best)
	if _, failed := errors.AsType[*Failure](err); failed {
		return finding.Evidence{}, nil
	}
	return best, err
}
