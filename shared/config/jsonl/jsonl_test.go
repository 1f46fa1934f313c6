package jsonl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config/jsonl"
)

type row struct {
	ID jsonl.ID `json:"id"`
	Tally
}

type Tally struct {
	Count int `json:"count"`
}

func read(text string) ([]row, error) {
	return jsonl.Read("rows.jsonl", strings.NewReader(text), func(r *row) error {
		if r.ID == "" {
			return errors.New("no id")
		}
		return nil
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"{\"id\": \"é\"}\n{\"id\": \"7\", \"count\": 2}\n",
		"\ufeff{\"id\": \"é\"}\r\n\r\n  \r\n\ufeff{\"ID\": 7, \"count\": 2, \"extra\": true}",
	} {
		if got, err := read(text); err != nil || !slices.Equal(got, []row{{"é", Tally{0}}, {"7", Tally{2}}}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\"id\": 1}\n\n{}":                  "rows.jsonl:3: no id",
		`[{"id": 1}]`:                        "for a JSON array",
		"{\n  \"id\": 1\n}":                  "for indented JSON",
		`{"id": 1, "count": "2"}`:            `"count" cannot be a JSON string; it must be a whole number`,
		"{\"id\": 1}\r{\"id\": 2}":           "bare CR",
		"\xff\xfe{\x00":                      "save the file as UTF-8",
		"{\"id\": \"caf\xe9\"}":              "save the file as UTF-8",
		strings.Repeat("x", jsonl.MaxLine+1): "over the limit",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}
