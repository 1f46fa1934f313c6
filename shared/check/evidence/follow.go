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
// before. Pieces that no longer hold are dropped, and their files are still watched. If that leaves no quote, the first
// is replaced by the line most like it, or else is kept as a quote of the earlier commit. Before may be nil.
func (c Checker) Follow(ctx context.Context, f finding.Finding, commit string, before *snapshot.Snapshot) (finding.Finding, error) {
	held, _, err := c.Surviving(ctx, f.Evidence)
	if err != nil {
		return f, err
	}
	if first := slices.IndexFunc(f.Evidence, finding.Evidence.QuotesCode); first >= 0 && !slices.ContainsFunc(held, finding.Evidence.QuotesCode) {
		successor, found, err := c.successor(ctx, f.Evidence[first], before)
		if err != nil {
			return f, err
		}
		if !found {
			successor = f.Evidence[first]
			successor.Commit = commit
		}
		held = slices.Insert(held, 0, successor)
	}
	if len(held) == 0 {
		return f, nil
	}
	return c.Recite(f, held), nil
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

// successor finds the line most like a lost quote, in its own file or in one that has changed since before.
func (c Checker) successor(ctx context.Context, e finding.Evidence, before *snapshot.Snapshot) (finding.Evidence, bool, error) {
	const mostFiles = 200
	files := []string{e.Path}
	for _, entry := range c.Code.Entries() {
		if before == nil || len(files) == mostFiles {
			break
		}
		if was, _ := before.Stat(entry.Path); was.ID != entry.ID && !redact.IsFile(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	var best finding.Evidence
	bestShare := 0.0
	for _, file := range files {
		text, err := c.Code.Text(ctx, file)
		if err != nil && !snapshot.Unreadable(err) {
			return e, false, err
		}
		if line, share := likeliestLine(text, e.Quote); share > bestShare {
			s, _ := lineAt(text, line)
			best, bestShare = finding.Evidence{Path: file, Line: line, Quote: strings.TrimSpace(s.String())}, share
		}
	}
	const longestLine = 500
	if bestShare < resemblance || len(best.Quote) > longestLine {
		return e, false, nil
	}
	checked, err := c.check(ctx, best)
	if _, failed := errors.AsType[*Failure](err); failed {
		return e, false, nil
	}
	return checked, err == nil, err
}
