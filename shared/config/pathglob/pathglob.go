// Package pathglob checks the path patterns that people write in configuration, and works out what a mistyped one
// was meant to be.
package pathglob

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matching takes time exponential in the count of braces and of **, so a pattern may hold only a few.
const (
	maxLength = 512
	maxBraces = 3
	maxDeep   = 4
)

// Pattern is a doublestar pattern from the repository's root. The plain name of a folder means all below it.
type Pattern string

// UnmarshalText validates a pattern, and drops the "./" or "/" that people put around it.
func (p *Pattern) UnmarshalText(data []byte) error {
	text := strings.TrimSpace(string(data))
	if text == "." || text == "./" || text == "/" {
		text = "**"
	}
	text = strings.Trim(strings.TrimPrefix(text, "./"), "/")
	switch {
	case text == "":
		return errors.New("the pattern is empty; write one like src/**")
	case len(text) > maxLength || strings.Count(text, "{") > maxBraces || strings.Count(text, "**") > maxDeep:
		return fmt.Errorf("a pattern may hold %d bytes, %d {…} groups and %d **; split it into several", maxLength, maxBraces, maxDeep)
	case strings.HasPrefix(text, "!"):
		return fmt.Errorf("%q: patterns cannot be negated; list the paths that you do mean", text)
	case strings.Contains(strings.NewReplacer(`\[`, "", `\]`, "", `\{`, "", `\}`, "").Replace(text), `\`):
		return fmt.Errorf("%#q has a backslash; separate folders with / on every system", text)
	case slices.Contains(strings.Split(text, "/"), ".."):
		return fmt.Errorf("%q has a .. in it; write the path from the repository's root", text)
	case !doublestar.ValidatePattern(text):
		return fmt.Errorf("%q is not a valid pattern; close each [ and {", text)
	case strings.Contains(text, "\n"), strings.Contains(text, ", "), strings.Contains(text, "*,") && !strings.Contains(text, "{"):
		return fmt.Errorf("%q looks like several patterns; write them as a list, like [src/**, docs/**]", text)
	}
	*p = Pattern(text)
	return nil
}

// Strings returns patterns as plain strings, and nil for none.
func Strings(patterns []Pattern) []string {
	var texts []string
	for _, p := range patterns {
		texts = append(texts, string(p))
	}
	return texts
}

// MatchesAny reports whether a snapshot of the paths would find a file for the pattern.
func MatchesAny(pattern string, paths []string) bool {
	return slices.ContainsFunc(paths, Filter([]string{pattern}))
}

// Filter returns a function that reports whether a path is, lies below or matches one of the patterns.
// Plain names are looked up, so that a long list of files costs no more than a short one.
func Filter(patterns []string) func(path string) bool {
	names := map[string]bool{}
	var globs []string
	for _, pattern := range patterns {
		if names[pattern] = true; strings.ContainsAny(pattern, `*?[{\`) {
			globs = append(globs, pattern)
		}
	}
	return func(path string) bool {
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if names[path[:end]] {
				return true
			}
		}
		return slices.ContainsFunc(globs, func(pattern string) bool { return Match(pattern, path) })
	}
}
