package coverage

import (
	"fmt"
	"maps"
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
	return slices.DeleteFunc(slices.Clone(scope), c.Covers)
}

// Covers reports whether every line of a file has been read, as it is now.
func (c Coverage) Covers(e snapshot.Entry) bool {
	return c[e.Path].ID == e.ID && len(c[e.Path].Left) == 0
}

// Left returns the lines that are still unread in a file that was read in part, as it is now.
func (c Coverage) Left(e snapshot.Entry) []Span {
	if mark := c[e.Path]; mark.ID == e.ID {
		return mark.Left
	}
	return nil
}

// Whole returns the coverage in which every file of a scope counts as read.
func Whole(scope Scope) Coverage {
	c := make(Coverage, len(scope))
	for _, e := range scope {
		c[e.Path] = FileCoverage{ID: e.ID}
	}
	return c
}

// With returns the coverage after some lines of code were shown. Showing a file that is gone settles its deletion.
func (c Coverage) With(code *snapshot.Snapshot, shown []Read) Coverage {
	next := Coverage{}
	maps.Copy(next, c)
	for _, read := range shown {
		e, exists := code.Stat(read.Path)
		if !exists {
			delete(next, read.Path)
			continue
		}
		file := next[e.Path]
		if file.ID != e.ID {
			file = FileCoverage{e.ID, []Span{{1, read.Lines}}}
		}
		file.Left = less(file.Left, read)
		next[e.Path] = file
	}
	return next
}

// Deleted lists, in order, the files that were covered and are no longer in the code.
func (c Coverage) Deleted(code *snapshot.Snapshot) (deleted []string) {
	for file := range c {
		if _, exists := code.Stat(file); !exists {
			deleted = append(deleted, file)
		}
	}
	slices.Sort(deleted)
	return deleted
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
