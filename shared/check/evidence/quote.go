package evidence

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"

	"github.com/saturday/saturday/shared/check/words"
)

func (c Checker) checkQuote(ctx context.Context, e finding.Evidence) (finding.Evidence, error) {
	var err error
	if e.Path, err = inRepository(e.Path); err != nil {
		return e, err
	}
	if err := checkLongEnough(e.Quote); err != nil {
		return e, err
	}
	text, err := c.quotable(ctx, e.Path)
	if errors.Is(err, snapshot.ErrNotFound) {
		return e, c.notThere(ctx, e, "there is no file "+e.Path, c.sameNameHint(e.Path))
	}
	if err != nil {
		return e, err
	}
	s, ok := c.find(text, e.Quote, e.Line)
	if !ok {
		return e, c.notThere(ctx, e, "the quote is not in "+e.Path, c.describeLine(text, e))
	}
	e.Line, e.Quote = s.line(), c.safeQuote(s, e.Quote)
	return e, nil
}

func (c Checker) checkSource(e finding.Evidence) (finding.Evidence, error) {
	if err := checkLongEnough(e.Quote); err != nil {
		return e, err
	}
	if c.Sources == nil {
		return e, unchecked("%s cannot be checked, because no outside documents were loaded", e.Source)
	}
	text, ok := c.Sources(e.Source)
	if !ok {
		return e, unchecked("no document %s was read in this run; cite the id that came with the text", e.Source)
	}
	s, ok := c.find(text, e.Quote, 0)
	if !ok {
		return e, refuted("the quote is not in %s; copy its words exactly", e.Source)
	}
	e.Line, e.Quote = 0, c.safeQuote(s, e.Quote)
	return e, nil
}

// checkLongEnough refuses a quote that nearly any file would hold.
func checkLongEnough(quote string) error {
	shortest := 3
	if !strings.ContainsFunc(quote, words.InWord) {
		shortest = 6 // a few brackets are everywhere, but a regular expression or a conflict marker is not
	}
	if utf8.RuneCountInString(withoutSpace(quote)) < shortest {
		return refuted("the quote is too short to prove anything; copy the whole line that shows the problem")
	}
	return nil
}

// quotable returns the text of a file that may be quoted, or snapshot.ErrNotFound.
func (c Checker) quotable(ctx context.Context, name string) (string, error) {
	_, exists := c.Code.Stat(name)
	switch {
	case exists && redact.IsFile(name):
		return "", unchecked("%s is a secret file, which is never read or quoted", name)
	case c.Code.IsDir(name):
		return "", refuted("%s is a folder; name the file in it that holds the quote", name)
	case !exists:
		if err := c.unlisted(name); err != nil {
			return "", err
		}
	}
	text, err := c.Code.Text(ctx, name)
	switch {
	case errors.Is(err, snapshot.ErrNotText):
		return "", refuted("%v; only the text of a regular file can be quoted", err)
	case errors.Is(err, snapshot.ErrUnavailable):
		return "", unchecked("%v", err)
	}
	return text, err
}

// find looks in the masked text if the quote holds a mask: that is the text a model saw.
func (c Checker) find(text, quote string, line int) (span, bool) {
	if strings.Contains(quote, redact.Mask) {
		text = c.Mask.Mask(text)
	}
	return locate(text, quote, line)
}

// safeQuote returns the quote as it was given, unless the span that it matched touches a secret.
func (c Checker) safeQuote(s span, quote string) string {
	if strings.Contains(quote, redact.Mask) {
		return quote // it matched text that was masked already
	}
	if safe := c.masked(s); safe != s.String() {
		return safe
	}
	return quote
}

// notThere explains a failed quote by saying where it really is, or else with the hint.
func (c Checker) notThere(ctx context.Context, e finding.Evidence, problem, hint string) error {
	places, _, err := c.elsewhere(ctx, e)
	if err != nil {
		return err
	}
	if len(places) == 0 {
		return refuted("%s; %s", problem, hint)
	}
	where := make([]string, len(places))
	for i, place := range places {
		where[i] = place.Where()
	}
	return refuted("%s; that text is at %s", problem, few(where))
}

// sameNameHint points to files with the same name in other folders, or in other letter case.
func (c Checker) sameNameHint(name string) string {
	var same []string
	for _, e := range c.Code.Entries() {
		if strings.EqualFold(path.Base(e.Path), path.Base(name)) {
			same = append(same, e.Path)
		}
	}
	if len(same) == 0 {
		return "list the files to find the right path"
	}
	return "files of that name: " + few(same)
}

// describeLine says what the file has where the quote was expected.
func (c Checker) describeLine(text string, e finding.Evidence) string {
	const advice = "copy the text exactly, with no line numbers and nothing left out"
	lines := strings.Split(strings.TrimSpace(e.Quote), "\n")
	if start, ok := locate(text, lines[0], e.Line); ok && checkLongEnough(lines[0]) == nil {
		return fmt.Sprintf("its first line is at line %d, but the rest differs; %s", start.line(), advice)
	}
	if line, ok := lineAt(text, e.Line); ok {
		return fmt.Sprintf("line %d reads %q; %s", e.Line, c.excerpt(line), advice)
	}
	return fmt.Sprintf("the file ends at line %d; %s", 1+strings.Count(strings.TrimSuffix(text, "\n"), "\n"), advice)
}
