package repotools

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/llm/agent"
)

// One read is bounded, since every later turn pays for it again.
const (
	readLines = 800
	readBytes = 40_000
)

type readArguments struct {
	Path string `json:"path" jsonschema:"the file, from the repository's root"`
	From int    `json:"from,omitempty" jsonschema:"the first line to show; 1 by default"`
	To   int    `json:"to,omitempty" jsonschema:"the last line to show; the end by default"`
}

func (x Explorer) read(ctx context.Context, a readArguments) (agent.Output, error) {
	file := Clean(a.Path)
	lines, err := x.Lines(ctx, file)
	if err != nil {
		return agent.Output{}, err
	}
	from, to := max(a.From, 1), len(lines)
	if a.To > 0 {
		to = min(a.To, to)
	}
	if from > to {
		return agent.Output{}, fmt.Errorf("%s has %d lines; none are in that range", file, len(lines))
	}
	text, last := Numbered(lines, from, to)
	head := fmt.Sprintf("%s, lines %d-%d of %d\n", file, from, last, len(lines))
	if last < len(lines) {
		text += fmt.Sprintf("[Cut here: lines %d-%d are not shown. Read on with from=%d before you say that this file lacks something.]\n",
			last+1, len(lines), last+1)
	}
	if len(lines[last-1]) > readBytes { // a line that was cut is the last one shown, and does not count
		last--
	}
	return agent.Output{Text: head + text, Shown: []coverage.Read{{Path: file, From: from, To: last, Lines: len(lines)}}}, nil
}

// Numbered shows lines from..to, counted from 1, as far as one read may go. It returns the last line shown.
func Numbered(lines []string, from, to int) (text string, last int) {
	var out strings.Builder
	to = min(to, len(lines), from+readLines-1)
	for last = from - 1; last < to && out.Len() < readBytes; last++ {
		fmt.Fprintf(&out, "%d\t%s\n", last+1, clip(lines[last], readBytes))
	}
	return out.String(), last
}
