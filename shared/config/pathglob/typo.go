package pathglob

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/saturday/saturday/shared/config"
)

// chooser picks the existing name that a mistyped word stands for, or returns "".
type chooser func(word string, names []string) string

// Nearest returns a pattern like the given one that does match a path, or "". It is for a pattern known to be wrong.
func Nearest(pattern string, paths []string) string {
	if corrected := correct(pattern, paths, config.Nearest); corrected != "" {
		return corrected
	}
	// Without its /** a folder is taken literally, which is what app/[id] needs.
	return firstMatching(paths, strings.TrimSuffix(pattern, "/**"), "**/"+pattern, "**/"+pattern+"/**")
}

func firstMatching(paths []string, patterns ...string) string {
	for _, pattern := range patterns {
		if MatchesAny(pattern, paths) {
			return pattern
		}
	}
	return ""
}

// Verbatim rewrites a pattern so that it matches the same paths but Typo no longer flags it.
func Verbatim(pattern string) string {
	if strings.Contains(pattern, "*") {
		return "{" + pattern + "}"
	}
	return "{" + pattern + "," + pattern + "/**}"
}

// Typo is Nearest for a pattern that may rightly match nothing, such as a build folder that is never committed.
// It returns "" unless the pattern matches nothing and is one typo away from a pattern that does.
func Typo(pattern string, paths []string) string {
	if strings.HasPrefix(pattern, "{") || MatchesAny(pattern, paths) {
		return ""
	}
	// People expect *.ext to match in every folder, as it does in .gitignore.
	if deeper := "**/" + pattern; strings.HasPrefix(pattern, "*") && !strings.Contains(pattern, "/") && MatchesAny(deeper, paths) {
		return deeper
	}
	return correct(pattern, paths, oneTypo)
}

// oneTypo ignores numbers, and short words with one letter changed: dist is not a typo for list, nor v1 for v2.
func oneTypo(word string, names []string) string {
	word = strings.ToLower(word)
	for _, name := range names {
		lower := strings.ToLower(name)
		if lower == word {
			return name
		}
		if len(word) < 3 || strings.ContainsAny(word+lower, "0123456789") || config.Typos(word, lower) != 1 {
			continue
		}
		if len(word) > 5 || sameLetters(word, lower) || len(word) != len(lower) && word[0] == lower[0] {
			return name
		}
	}
	return ""
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// correct follows the pattern a folder at a time, and replaces each name that does not exist with one that does.
func correct(pattern string, paths []string, choose chooser) string {
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		if strings.ContainsAny(part, "*?[]{}") {
			continue
		}
		names := namesUnder(path.Join(parts[:i]...), paths)
		if slices.Contains(names, part) {
			continue
		}
		if parts[i] = choose(part, names); parts[i] == "" {
			return ""
		}
	}
	corrected := strings.Join(parts, "/")
	return firstMatching(paths, corrected, corrected+"/**")
}

// namesUnder lists the files and folders directly in any folder that the pattern matches; "" is the root.
func namesUnder(folder string, paths []string) []string {
	children := path.Join(folder, "*")
	names, seen := map[string]bool{}, map[string]bool{}
	for _, p := range paths {
		for ; p != "." && !seen[p]; p = path.Dir(p) {
			seen[p] = true
			if doublestar.MatchUnvalidated(children, p) {
				names[path.Base(p)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
