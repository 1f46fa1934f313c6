package evidence

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"

	"github.com/saturday/saturday/shared/check/words"
)

// Vanished reports whether nothing is left of the code that some evidence quotes. It is stricter than Relocate:
// a quote that was moved, copied or edited counts as still there, and so does one that cannot be searched for.
func (c Checker) Vanished(ctx context.Context, pieces []finding.Evidence) (bool, error) {
	quoted := false
	for _, e := range pieces {
		if !e.QuotesCode() {
			continue
		}
		quoted = true
		if left, err := c.remains(ctx, e); left || err != nil {
			return false, err
		}
	}
	return quoted, nil
}

func (c Checker) remains(ctx context.Context, e finding.Evidence) (bool, error) {
	if _, hidden := c.Code.Above(e.Path); hidden || c.Code.Truncated() {
		return true, nil
	}
	for _, entry := range c.Code.Entries() {
		if path.Base(entry.Path) != path.Base(e.Path) {
			continue
		}
		text, err := c.Code.Text(ctx, entry.Path)
		if errors.Is(err, snapshot.ErrNotText) || errors.Is(err, snapshot.ErrUnavailable) {
			return true, nil
		}
		if _, found := c.find(text, e.Quote, e.Line); found || err != nil || resembles(text, e.Quote) {
			return true, err
		}
	}
	pattern := searchPattern(e.Quote)
	if pattern == "" {
		return true, nil
	}
	found, err := c.Code.Search(ctx, snapshot.Query{Pattern: pattern, Limit: 1})
	return len(found.Matches) > 0, err
}

// resemblance is the share of a quote's words that a line must have to be taken for an edited form of it.
const resemblance = 0.5

func resembles(text, quote string) bool {
	_, share := likeliestLine(text, quote)
	return share >= resemblance
}

// likeliestLine returns the line of a text that has most of the words of a quote's longest line, and their share.
func likeliestLine(text, quote string) (number int, share float64) {
	identifiers := func(line string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return !words.InWord(r) && r != '_' })
	}
	wanted := identifiers(slices.MaxFunc(strings.Split(quote, "\n"), func(a, b string) int { return len(a) - len(b) }))
	for i, line := range strings.Split(text, "\n") {
		has := identifiers(line)
		missing := slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return slices.Contains(has, word) })
		if found := 1 - float64(len(missing))/float64(max(len(wanted), 1)); found > share {
			number, share = i+1, found
		}
	}
	return number, share
}
