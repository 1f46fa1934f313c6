package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/saturday/saturday/shared/safety/redact/assigned"
)

// contextLines is how far from a value the text that marks it as a secret can be, as in a Kubernetes manifest.
const contextLines = 8

// Tokens lists the runs of characters in text that are long enough to be a large part of a credential.
func Tokens(text string) []string {
	separator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+/=_-", r)
	}
	return slices.DeleteFunc(strings.FieldsFunc(text, separator), func(run string) bool {
		return len(run) < 8 || len(run) < 24 && !strings.ContainsAny(run, "0123456789+=")
	})
}

// MaskLines returns some lines of a file, counted from 1, masked as they would be in the whole of it. Masking is slow,
// so it looks only around those lines, each other line that shares a token with them, and each assigned secret.
func MaskLines(m Masker, text string, numbers []int) []string {
	lines := strings.Split(text, "\n")
	near := surroundings(lines, numbers, strings.Contains(strings.ToUpper(text), "-----BEGIN")) // a PEM key can be any length
	markAssigned(near, text)
	var excerpt []string
	place := make([]int, len(lines))
	for i, line := range lines {
		if place[i] = len(excerpt); near[i] {
			excerpt = append(excerpt, line)
		}
	}
	excerpt = strings.Split(m.Mask(strings.Join(excerpt, "\n")), "\n")
	masked := make([]string, len(numbers))
	for i, n := range numbers {
		masked[i] = excerpt[place[n-1]]
	}
	return masked
}

func markAssigned(near []bool, text string) {
	spans := assigned.Find(text)
	slices.SortFunc(spans, func(a, b assigned.Span) int { return a.Start - b.Start })
	line, at := 0, 0
	for _, s := range spans {
		line, at = line+strings.Count(text[at:s.Start], "\n"), s.Start
		last := line + strings.Count(text[s.Start:s.End], "\n")
		for i := max(line-contextLines, 0); i <= min(last+contextLines, len(near)-1); i++ {
			near[i] = true
		}
	}
}

func surroundings(lines []string, numbers []int, all bool) []bool {
	near := make([]bool, len(lines))
	mark := func(at, around int) {
		for i := max(0, at-around); i <= min(at+around, len(lines)-1); i++ {
			near[i] = true
		}
	}
	var tokens []string
	for _, n := range numbers {
		mark(n-1, contextLines)
		tokens = append(tokens, Tokens(lines[n-1])...)
	}
	for i, line := range lines {
		if all || slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(line, token) }) {
			mark(i, contextLines)
		}
	}
	return near
}
