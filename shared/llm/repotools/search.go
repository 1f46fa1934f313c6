package repotools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	searchMatches = 60
	matchBytes    = 240
	contextLines  = 10
	searchBytes   = 30_000
)

type searchArguments struct {
	Pattern    string `json:"pattern" jsonschema:"what to look for"`
	In         string `json:"in,omitempty" jsonschema:"a file, folder or glob such as **/*.py; by default all but vendored code"`
	Literal    bool   `json:"literal,omitempty" jsonschema:"take the pattern as plain text"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"lines to show around each match, up to 10"`
}

func (x Explorer) search(ctx context.Context, a searchArguments) (string, error) {
	if a.Pattern == "" {
		return "", errors.New("the pattern is empty")
	}
	in := Clean(a.In)
	found, err := x.Code().Search(ctx, snapshot.Query{
		Pattern: a.Pattern, Literal: a.Literal, IgnoreCase: a.IgnoreCase, In: in, Limit: searchMatches,
		Skip: func(file string) bool { return redact.IsFile(file) || (in == "" && x.Code().Vendored(file)) },
	})
	if errors.Is(err, snapshot.ErrBadQuery) && !a.Literal {
		return "", fmt.Errorf("%w; to search for plain text, set literal", err)
	} else if err != nil {
		return "", err
	}
	if found.Searched == 0 && len(found.Matches) == 0 {
		return "", fmt.Errorf("%s holds no file that can be searched; use ** to look in every folder", in)
	}
	text, err := x.show(ctx, found.Matches, min(max(a.Context, 0), contextLines))
	if err != nil {
		return "", err
	}
	switch {
	case found.More:
		text += fmt.Sprintf("[Cut here: only the first %d matches are shown. Narrow the pattern, or say where to look.]\n", searchMatches)
	case len(found.Matches) == 0:
		text = fmt.Sprintf("No match in %d files.\n", found.Searched)
	}
	if n := len(found.Unsearched); n > 0 {
		text += fmt.Sprintf("[%d files could not be searched, such as %s.]\n", n, found.Unsearched[0])
	}
	return text, nil
}

// show masks each line in the setting of its file: a line from inside a private key does not look like a secret by itself.
func (x Explorer) show(ctx context.Context, matches []snapshot.Match, around int) (string, error) {
	var out strings.Builder
	for len(matches) > 0 {
		file := matches[0].Path
		var numbers []int
		for ; len(matches) > 0 && matches[0].Path == file; matches = matches[1:] {
			numbers = append(numbers, matches[0].Line)
		}
		text, err := x.Code().Text(ctx, file)
		if err != nil {
			return "", err
		}
		out.WriteString(file + "\n")
		numbers = widen(numbers, around, 1+strings.Count(strings.TrimSuffix(text, "\n"), "\n"))
		for i, line := range redact.MaskLines(x.Mask, text, numbers) {
			if around == 0 { // among its neighbours, a line's indent has meaning
				line = strings.TrimSpace(line)
			}
			fmt.Fprintf(&out, "%d\t%s\n", numbers[i], clip(line, matchBytes))
		}
	}
	return bounded(out.String(), searchBytes, "Ask for less context, or say where to look."), nil
}

// widen adds to ascending line numbers those around each, as far as the last line.
func widen(numbers []int, around, last int) []int {
	var wide []int
	next := 1
	for _, n := range numbers {
		for next = max(next, n-around); next <= min(n+around, last); next++ {
			wide = append(wide, next)
		}
	}
	return wide
}
