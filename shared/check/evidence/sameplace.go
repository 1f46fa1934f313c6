package evidence

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// linesAbove is how many lines before a quote count as the same code. A guard is usually among them.
const linesAbove = 8

// SamePlace reports whether a claim plainly quotes the code that an earlier finding did, though it may have moved.
// A copy is another place, and so is code that has lost a line just above the quote.
// Then is the earlier finding's commit, or nil if that is not known.
func (c Checker) SamePlace(ctx context.Context, earlier, claim finding.Finding, then *snapshot.Snapshot) (bool, error) {
	if len(earlier.Paths()) == 0 || len(claim.Paths()) == 0 {
		return len(earlier.Paths())+len(claim.Paths()) == 0 && slices.Equal(scopes(earlier), scopes(claim)), nil
	}
	var files []string // where the earlier finding's files are today
	matched := false
	for _, old := range earlier.Evidence {
		if !old.QuotesCode() {
			continue
		}
		old.Path = path.Clean(old.Path)
		file, err := c.movedTo(ctx, old, then)
		if err != nil {
			return false, err
		}
		files = append(files, file)
		for _, e := range claim.Evidence {
			if !matched && e.QuotesCode() && path.Clean(e.Path) == file {
				matched = c.sameLines(textOf(ctx, then, old.Path), textOf(ctx, c.Code, file), old, e)
			}
		}
	}
	return matched && !slices.ContainsFunc(claim.Paths(), func(file string) bool { return !slices.Contains(files, path.Clean(file)) }), nil
}

func scopes(f finding.Finding) (all []string) {
	for _, e := range f.Evidence {
		if scope := e.In + e.NoFile + e.Path; scope != "" {
			all = append(all, scope)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// textOf is empty for a file that cannot be read, which then matches nothing.
func textOf(ctx context.Context, code *snapshot.Snapshot, file string) string {
	if code == nil {
		return ""
	}
	text, _ := code.Text(ctx, file)
	return text
}

// movedTo returns the file of a quote today: its own, unless the quote has left that for exactly one other.
func (c Checker) movedTo(ctx context.Context, e finding.Evidence, then *snapshot.Snapshot) (string, error) {
	if _, stayed := c.find(textOf(ctx, c.Code, e.Path), e.Quote, e.Line); stayed {
		return e.Path, nil
	}
	places, all, err := c.elsewhere(ctx, e)
	places = slices.DeleteFunc(places, func(p finding.Evidence) bool {
		_, wasThere := c.find(textOf(ctx, then, p.Path), e.Quote, 0)
		return wasThere
	})
	if len(places) > 1 { // a move keeps the name
		places = slices.DeleteFunc(places, func(p finding.Evidence) bool { return path.Base(p.Path) != path.Base(e.Path) })
	}
	if !all || len(places) != 1 {
		return e.Path, err
	}
	return places[0].Path, err
}

// sameLines reports whether a claim's quote overlaps an earlier one, in the same surroundings. Was may be empty.
func (c Checker) sameLines(was, now string, old, claimed finding.Evidence) bool {
	quoted, ok := c.find(now, claimed.Quote, claimed.Line)
	if !ok {
		return false
	}
	today, ok := c.find(now, old.Quote, quoted.line())
	if a, b := quoted.wholeLines(), today.wholeLines(); !ok || a.end < b.start || b.end < a.start {
		return false
	}
	unique := strings.Count(withoutSpace(today.text), withoutSpace(old.Quote)) == 1
	before, known := c.find(was, old.Quote, old.Line)
	if !known {
		return unique
	}
	if !unique && !slices.Equal(enclosing(before), enclosing(today)) {
		return false
	}
	return keepsLinesAbove(before, today)
}

// above returns the lines before the one on which s starts, nearest first, without the blank ones.
func above(s span) []string {
	lines := strings.Split(s.text[:s.wholeLines().start], "\n")
	slices.Reverse(lines)
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// enclosing returns the lines that open the blocks around s, as indentation shows them.
func enclosing(s span) (headers []string) {
	depth := indent(s.wholeLines().String())
	for _, line := range above(s) {
		if indent(line) < depth {
			headers, depth = append(headers, withoutSpace(line)), indent(line)
		}
	}
	return headers
}

// keepsLinesAbove reports whether the lines just above a quote, within its top-level block, are still above it, in order.
func keepsLinesAbove(before, today span) bool {
	rest, lines := withoutSpace(today.text[:today.start]), above(before)
	inBlock := indent(before.wholeLines().String()) > 0
	for _, line := range lines[:min(len(lines), linesAbove)] {
		if inBlock && indent(line) == 0 {
			break // the function may have been renamed
		}
		at := strings.LastIndex(rest, withoutSpace(line))
		if at < 0 {
			return false
		}
		rest = rest[:at]
	}
	return true
}
