package agent

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func TestArgumentsAreReadAsGenerouslyAsTheirMeaningAllows(t *testing.T) {
	type arguments struct {
		Path  string   `json:"path"`
		New   string   `json:"new,omitempty"`
		Line  int      `json:"start_line,omitempty"`
		Force bool     `json:"force,omitempty"`
		Tags  []string `json:"tags,omitempty"`
	}
	tool := NewTool("t", "", func(_ context.Context, a arguments) (string, error) { return fmt.Sprint(a), nil })
	for sent, want := range map[string]string{
		`{"path":"a","start_line":" 12","force":"True","tags":"x"}`: "{a  12 true [x]}",
		`{"Path":["a"],"startLine":12.0,"tags":"[\"x\",7]"}`:        "{a  12 false [x 7]}",
		`{"path":404,"new":"[1]","start_line":"","tags":null}`:      "{404 [1] 0 false []}",
		`"{\"path\":\"a\"}"`:                       "{a  0 false []}",
		"```json\n{\"path\":\"a\"}\n```":           "{a  0 false []}",
		`{"path":"a","new":"b","reason":"to fix"}`: "were ignored: reason",
		`{"path":"a","new_text":"b"}`:              `unknown field "new_text"`,
		`{"file":1}`:                               `unknown field "file"`,
		`{"path":"a","start_line":1.5}`:            "do not fit",
		`{"path":"a","force":"perhaps"}`:           "do not fit",
		`{"path":["a","b"]}`:                       "do not fit",
		`{"path":"a`:                               "do not fit",
	} {
		if out, err := tool.run(t.Context(), sent); !strings.Contains(fmt.Sprint(out.Text, err), want) {
			t.Errorf("%s gave %q, %v", sent, out.Text, err)
		}
	}
}
