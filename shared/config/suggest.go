package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that word is most likely a typo for, or "" if none is close.
func Nearest(word string, known []string) string {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	best, least := "", max(1, length/3)+1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if gap := utf8.RuneCountInString(lower) - length; gap >= least || -gap >= least {
			continue
		}
		if d := Typos(word, lower); d < least {
			best, least = candidate, d
		}
	}
	if best != "" || length < 4 {
		return best
	}
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if len(lower) >= 4 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower) || strings.HasSuffix(word, lower)) {
			return candidate
		}
	}
	return ""
}

// Typos counts the typing mistakes between two words. One swap of neighbouring letters counts once.
func Typos(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d != 2 || len(a) != len(b) {
		return d
	}
	for i := range len(a) - 1 {
		if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return d
}

// Suggest says what to write in place of an unknown word: the nearest known one, or else the list of them all.
func Suggest(word string, known []string) string {
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of: " + strings.Join(known, ", ")
}
