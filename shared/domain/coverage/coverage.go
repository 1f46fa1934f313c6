package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Coverage maps the path of each file that was read to the content that it had. It needs no history,
// so it works alike on a tarball, a shallow clone and a rewritten branch.
type Coverage map[string]FileCoverage

// FileCoverage is how much of a file was read.
type FileCoverage struct {
	ID string
	// Left are the lines that were not, in order.
	Left []Span
}

// Span is the lines From to To of a file, counted from 1.
type Span struct{ From, To int }

func (s Span) String() string { return fmt.Sprintf("%d-%d", s.From, s.To) }

// Read is one look at a file that has Lines lines.
type Read struct {
	Path  string `json:"path"`
	From  int    `json:"from"`
	To    int    `json:"to"`
	Lines int    `json:"lines"`
}

// MarshalText writes the id, and after it any lines that are left: "9f2c 801-1200".
func (m FileCoverage) MarshalText() ([]byte, error) {
	text := []byte(m.ID)
	for _, span := range m.Left {
		text = fmt.Append(text, " "+span.String())
	}
	return text, nil
}

// UnmarshalText reads what MarshalText wrote.
func (m *FileCoverage) UnmarshalText(text []byte) error {
	id, left, _ := strings.Cut(string(text), " ")
	*m = FileCoverage{ID: id}
	for field := range strings.FieldsSeq(left) {
		var span Span
		if _, err := fmt.Sscanf(field, "%d-%d", &span.From, &span.To); err != nil {
			return fmt.Errorf("%q is not a range of lines", field)
		}
		m.Left = append(m.Left, span)
	}
	return nil
}

// Unread lists the files of a scope that were never read whole, or have changed since.
func (c Coverage) Unread(scope Scope) Scope {
	return slices.DeleteFunc(slices.Clone(scope), func(e snapshot.Entry) bool { return c[e.Path].ID == e.ID && len(c[e.Path].Left) == 0 })
}

// Left returns the lines that are still unread in a file that was read in part, as it is now.
func (c Coverage) Left(e snapshot.Entry) []Span {
	if mark := c[e.Path]; mark.ID == e.ID {
		return mark.Left
	}
	return nil
}

// Advance returns the coverage after a pass that read some of the scope whole, and saw parts of other files.
// Files that have left the scope are forgotten.
func (c Coverage) Advance(scope Scope, whole func(path string) bool, parts ...Read) Coverage {
	sights := map[string][]Read{}
	for _, s := range parts {
		sights[s.Path] = append(sights[s.Path], s)
	}
	next := Coverage{}
	for _, e := range scope {
		mark := c[e.Path]
		if whole(e.Path) {
			mark = FileCoverage{ID: e.ID}
		}
		for _, s := range sights[e.Path] {
			if mark.ID != e.ID {
				mark = FileCoverage{e.ID, []Span{{1, s.Lines}}}
			}
			mark.Left = less(mark.Left, s)
		}
		if mark.ID != "" {
			next[e.Path] = mark
		}
	}
	return next
}

// Ahead reports whether coverage that was advanced from before holds any more lines.
func (c Coverage) Ahead(before Coverage) bool {
	for path, mark := range c {
		if mark.ID != before[path].ID || !slices.Equal(mark.Left, before[path].Left) {
			return true
		}
	}
	return false
}

func less(spans []Span, s Read) (left []Span) {
	for _, span := range spans {
		for _, part := range []Span{{span.From, min(span.To, s.From-1)}, {max(span.From, s.To+1), span.To}} {
			if part.From <= part.To {
				left = append(left, part)
			}
		}
	}
	return left
}
