package digest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/redact"

	"github.com/saturday/saturday/shared/check/words"
)

var errRepeat = errors.New("it is not news")

// Editor checks items by code alone.
type Editor struct {
	Documents *source.Documents
	Mask      redact.Masker
	Past      source.Memory
}

// Check returns an item with its quotes masked, or the reason to leave it out. before holds the items already in this brief.
func (e Editor) Check(ctx context.Context, item briefing.Item, before []briefing.Item) (briefing.Item, error) {
	switch {
	case item.Text == "" || utf8.RuneCountInString(item.Text) > maxText:
		return item, fmt.Errorf("an item has from 1 to %d characters", maxText)
	case len(item.Cites) == 0 || len(item.Cites) > maxCites:
		return item, fmt.Errorf("an item has from 1 to %d citations", maxCites)
	case slices.ContainsFunc(item.Cites, func(c finding.Evidence) bool { return c.Source == "" || len(c.Quote) > maxQuote }):
		return item, fmt.Errorf("a citation has a document's id, and a quote of at most %d bytes", maxQuote)
	}
	checker := evidence.Checker{Mask: e.Mask, Sources: e.Documents.Text}
	var err error
	if item.Cites, err = checker.Check(ctx, item.Cites); err != nil {
		return item, err
	}
	if err := checker.Supports(ctx, item.Text, item.Cites); err != nil {
		return item, err
	}
	if !slices.ContainsFunc(item.Cites, e.fresh) {
		return item, fmt.Errorf("%w: all that it cites was there for an earlier brief", errRepeat)
	}
	for _, earlier := range slices.Concat(e.Past.Told, before) {
		if sameQuotes(item, earlier) || sameWords(item.Text, earlier.Text) {
			return item, fmt.Errorf("%w: the owner has been told %q", errRepeat, earlier.Text)
		}
	}
	return item, nil
}

func (e Editor) fresh(c finding.Evidence) bool {
	document, _ := e.Documents.Find(c.Source)
	return !slices.Contains(e.Past.Seen, document.Fingerprint())
}

// sameQuotes reports whether an item quotes nothing beyond what an earlier one did. In another document a short
// quote may be other news, as when two runs both "failed on main".
func sameQuotes(item, earlier briefing.Item) bool {
	const telling = 6 // words
	return !slices.ContainsFunc(item.Cites, func(c finding.Evidence) bool {
		quote := words.Of(c.Quote)
		return !slices.ContainsFunc(earlier.Cites, func(old finding.Evidence) bool {
			return (old.Source == c.Source || len(quote) >= telling) && strings.Contains(phrase(words.Of(old.Quote)), phrase(quote))
		})
	})
}

// sameWords reports whether a text has nearly all the words of an earlier one, and no new figure.
func sameWords(text, earlier string) bool {
	all, old := words.Of(text), words.Of(earlier)
	added := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return slices.Contains(old, word) })
	return 10*len(added) <= len(all) && !strings.ContainsFunc(phrase(added), unicode.IsDigit)
}

func phrase(keys []string) string { return " " + strings.Join(keys, " ") + " " }
