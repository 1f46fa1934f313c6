package snapshot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrBadQuery is returned for a pattern or a glob that does not parse.
var ErrBadQuery = errors.New("bad search")

// Query says what to search for, and where.
type Query struct {
	Pattern    string
	Literal    bool
	IgnoreCase bool
	In         string
	Limit      int
	Skip       func(path string) bool
}

// Match is a line that matched.
type Match struct {
	Path string
	Line int
	Text string
}

// Found is the result of a search.
type Found struct {
	Matches    []Match
	More       bool
	Searched   int
	Unsearched []string
}

// Search returns the lines that match.
func (s *Snapshot) Search(ctx context.Context, q Query) (Found, error) {
	if q.Literal {
		q.Pattern = regexp.QuoteMeta(q.Pattern)
	}
	if q.IgnoreCase {
		q.Pattern = "(?i)" + q.Pattern
	}
	re, err := regexp.Compile(q.Pattern)
	if err != nil {
		return Found{}, fmt.Errorf("%w: %w", ErrBadQuery, err)
	}
	var found Found
	for _, e := range s.tree.Entries {
		if e.Mode == Submodule && s.reaches(q.In, e.Path) {
			found.Unsearched = append(found.Unsearched, e.Path)
		}
	}
	for _, e := range s.Glob(q.In) {
		if q.Skip != nil && q.Skip(e.Path) {
			continue
		}
		text, err := s.Text(ctx, e.Path)
		switch {
		case errors.Is(err, ErrNotText):
			continue
		case errors.Is(err, ErrUnavailable):
			found.Unsearched = append(found.Unsearched, e.Path)
			continue
		case err != nil:
			return Found{}, err
		}
		found.Searched++
		for i, line := range strings.Split(text, "\n") {
			if !re.MatchString(line) {
				continue
			}
			if q.Limit > 0 && len(found.Matches) == q.Limit {
				found.More = true
				return found, nil
			}
			found.Matches = append(found.Matches, Match{e.Path, i + 1, line})
		}
	}
	return found, nil
}
