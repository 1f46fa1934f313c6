package correction

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config/jsonl"
)

// Given is a correction as another tool exported it. Its person is not yet hashed.
type Given struct {
	ID, Person, Text, Path string
	At                     time.Time
	Label                  Label
}

type line struct {
	ID         jsonl.ID `json:"id"`
	At         string   `json:"at"`
	Person     jsonl.ID `json:"person"`
	Text       string   `json:"text"`
	Path       string   `json:"path"`
	Wrong      string   `json:"went_wrong"`
	Prevention string   `json:"prevention"`
}

// Read reads JSON lines. If any is bad it returns none, and the error names that line.
func Read(file string, in io.Reader) ([]Given, error) {
	var all []Given
	_, err := jsonl.Read(file, in, func(l *line) error {
		given, err := l.given()
		all = append(all, given)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func (l line) given() (g Given, err error) {
	g = Given{ID: strings.TrimSpace(string(l.ID)), Person: strings.TrimSpace(string(l.Person)), Text: strings.TrimSpace(l.Text), Path: l.Path}
	switch {
	case g.ID == "":
		return g, errors.New(`it has no "id"; give each correction its own, so that importing twice adds nothing`)
	case g.Person == "":
		return g, errors.New(`it has no "person"; any name will do, and only a keyed hash of it is stored`)
	case g.Text == "":
		return g, errors.New(`it has no "text"; give the words of the correction`)
	}
	if g.At, err = parseTime(l.At); err != nil {
		return g, err
	}
	g.Label, err = ParseLabel(l.Wrong, l.Prevention)
	return g, err
}

// parseTime takes a time with no zone to be in UTC.
func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`"at" is %.40q; write a time like 2026-03-14T09:30:00Z, or a date like 2026-03-14`, text)
}
