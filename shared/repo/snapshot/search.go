package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// ErrBadQuery is returned for a pattern or a glob that does not parse.
var ErrBadQuery = errors.New("bad search")

// Query says what to search for, and where.
type Query struct {
	// Pattern is a regular expression in Go's syntax. It is tried on each line, unless it spells
	// out a line end (\n, or a dot under (?s)); then it may span lines.
	Pattern    string
	Literal    bool // Pattern is plain text
	IgnoreCase bool
	In         string                 // as for Glob
	Limit      int                    // on matches; 0 for none
	Skip       func(path string) bool // leaves files out; may be nil
}

// Match is a line on which a match starts. Its text is not masked.
type Match struct {
	Path string
	Line int
	Text string
}

// Found is the result of a search.
type Found struct {
	Matches []Match // by path, then line
	// More says that the limit cut the search short; the fields below then cover only its start.
	More     bool
	Searched int // text files
	// Unsearched lists what is in scope and may hold text, but cannot be read: submodules, and
	// files that are ErrUnavailable. Binary files and symbolic links have no text to miss.
	Unsearched []string
}

var errEnough = errors.New("the limit is reached")

// Search returns the lines that match. The first search of a file loads and indexes it, which
// makes later ones quick.
func (s *Snapshot) Search(ctx context.Context, q Query) (Found, error) {
	m, err := compile(q)
	if err != nil {
		return Found{}, fmt.Errorf("%w: %w", ErrBadQuery, err)
	}
	scope := s.glob(q.In)
	if len(scope) == 0 && !doublestar.ValidatePattern(q.In) {
		return Found{}, fmt.Errorf("%w: the glob %q has a bracket or brace that is not closed", ErrBadQuery, q.In)
	}
	skipped := func(e Entry) bool { return q.Skip != nil && q.Skip(e.Path) }
	scope = slices.DeleteFunc(scope, func(i int) bool {
		e := s.tree.Entries[i]
		return e.Mode == Symlink || e.Mode == Submodule || skipped(e)
	})

	var found Found
	for _, e := range s.tree.Entries {
		if e.Mode == Submodule && (e.Path == fromRoot(q.In) || s.reaches(q.In, e.Path)) && !skipped(e) {
			found.Unsearched = append(found.Unsearched, e.Path)
		}
	}
	size := func(i int) int64 { return s.tree.Entries[i].Size }
	search := func(ctx context.Context, batch []int) (Found, error) { return s.searchBatch(ctx, batch, m, q.Limit) }
	err = inOrder(ctx, batches(scope, size), search, func(part Found) error {
		found.Matches = append(found.Matches, part.Matches...)
		found.Searched += part.Searched
		found.Unsearched = append(found.Unsearched, part.Unsearched...)
		if q.Limit > 0 && len(found.Matches) > q.Limit {
			found.Matches, found.More = found.Matches[:q.Limit], true
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return Found{}, err
	}
	return found, nil
}

// searchBatch stops at one match past the limit, which shows that there are more.
func (s *Snapshot) searchBatch(ctx context.Context, batch []int, m *matcher, limit int) (Found, error) {
	files, err := s.indexed(ctx, batch, m.mayMatch)
	if err != nil {
		return Found{}, err
	}
	var found Found
	for j, f := range files {
		path := s.tree.Entries[batch[j]].Path
		if f.err != nil {
			if errors.Is(f.err, ErrUnavailable) {
				found.Unsearched = append(found.Unsearched, path)
			}
			continue
		}
		found.Searched++
		if !m.mayMatch(f) {
			continue
		}
		for line, text := range m.lines(f) {
			found.Matches = append(found.Matches, Match{path, line, text})
			if limit > 0 && len(found.Matches) > limit {
				return found, nil
			}
		}
	}
	return found, nil
}
