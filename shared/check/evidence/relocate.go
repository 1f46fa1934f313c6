package evidence

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Relocate is Check for a later commit: a quote whose file is gone is followed into the one file
// that holds it now. A quote that left a file which still exists is not followed, because a copy
// elsewhere may be another finding. A quote of an earlier commit stays as it is.
func (c Checker) Relocate(ctx context.Context, pieces []finding.Evidence) ([]finding.Evidence, error) {
	pieces = slices.Clone(pieces)
	for i, e := range pieces {
		if _, exists := c.Code.Stat(path.Clean(e.Path)); exists || !e.QuotesCode() || checkLongEnough(e.Quote) != nil {
			continue
		}
		places, all, err := c.elsewhere(ctx, e)
		if err != nil {
			return nil, err
		}
		if len(places) > 1 { // a move keeps the name
			places = slices.DeleteFunc(places, func(p finding.Evidence) bool { return path.Base(p.Path) != path.Base(e.Path) })
		}
		if all && len(places) == 1 {
			pieces[i].Path = places[0].Path
		}
	}
	return c.checkEach(ctx, pieces, func(ctx context.Context, e finding.Evidence) (finding.Evidence, error) {
		if e.Commit != "" {
			return e, nil
		}
		return c.check(ctx, e)
	})
}

// elsewhere returns the places of a quote in other files, and whether that is all of them.
func (c Checker) elsewhere(ctx context.Context, e finding.Evidence) (places []finding.Evidence, all bool, err error) {
	const mostLines = 200
	pattern := searchPattern(e.Quote)
	if pattern == "" {
		return nil, false, nil
	}
	found, err := c.Code.Search(ctx, snapshot.Query{Pattern: pattern, Limit: mostLines, Skip: func(name string) bool {
		return name == e.Path || redact.IsFile(name) || c.Code.Vendored(name) && !c.Code.Vendored(e.Path)
	}})
	if err != nil {
		return nil, false, err
	}
	for _, m := range slices.CompactFunc(found.Matches, func(a, b snapshot.Match) bool { return a.Path == b.Path }) {
		text, err := c.Code.Text(ctx, m.Path)
		if err != nil {
			return nil, false, err
		}
		if s, ok := c.find(text, e.Quote, e.Line); ok {
			places = append(places, finding.Evidence{Path: m.Path, Line: s.line()})
		}
	}
	return places, !found.More, nil
}

// searchPattern returns a pattern for the longest part of a quote that is on one line and not masked.
func searchPattern(quote string) string {
	const mostRunes = 200
	longest := ""
	for line := range strings.Lines(strings.ReplaceAll(quote, redact.Mask, "\n")) {
		if line = strings.TrimSpace(line); len(line) > len(longest) {
			longest = line
		}
	}
	runes := []rune(longest)
	words := strings.Fields(string(runes[:min(len(runes), mostRunes)]))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return strings.Join(words, `\s*`)
}
