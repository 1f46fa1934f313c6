package pathglob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether a path matches a pattern. Brackets and braces are common in names, as in app/[id] or
// {{project}}, so a pattern also matches where they stand for themselves.
func Match(pattern, path string) bool {
	if doublestar.MatchUnvalidated(pattern, path) {
		return true
	}
	if !strings.ContainsAny(pattern, "[{") || !strings.ContainsAny(path, "[{") {
		return false
	}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		if slices.Contains(strings.Split(path, "/"), part) {
			parts[i] = plainBraces.Replace(plainBrackets.Replace(part))
		}
	}
	return doublestar.MatchUnvalidated(strings.Join(parts, "/"), path) || doublestar.MatchUnvalidated(plainBrackets.Replace(pattern), path)
}

var (
	plainBrackets = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)
	plainBraces   = strings.NewReplacer("{", `\{`, "}", `\}`)
)
