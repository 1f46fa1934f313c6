package snapshot

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/saturday/saturday/shared/config/pathglob"
)

// Glob returns the entries that match any of the patterns, sorted by path. Patterns start at the
// root, and ** crosses folders. A folder stands for all that is below it, and "" for everything.
// A pattern that is the very name of a file or folder, such as "app/[id]", means only that.
func (s *Snapshot) Glob(patterns ...string) []Entry {
	var found []Entry
	for _, i := range s.glob(patterns...) {
		found = append(found, s.tree.Entries[i])
	}
	return found
}

// glob returns positions in the tree.
func (s *Snapshot) glob(patterns ...string) []int {
	var found []int
	for _, pattern := range patterns {
		pattern = fromRoot(pattern)
		if i, ok := s.position(pattern); ok {
			found = append(found, i)
			continue
		}
		folder := s.IsDir(pattern)
		if !folder && !doublestar.ValidatePattern(pattern) {
			continue
		}
		prefix := s.fixedPrefix(pattern)
		i, _ := s.position(prefix)
		for ; i < len(s.tree.Entries) && strings.HasPrefix(s.tree.Entries[i].Path, prefix); i++ {
			if folder || pathglob.Match(pattern, s.tree.Entries[i].Path) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// fixedPrefix returns what every path that matches pattern starts with.
func (s *Snapshot) fixedPrefix(pattern string) string {
	if pattern != "" && s.IsDir(pattern) {
		return pattern + "/"
	}
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		return strings.TrimSuffix(pattern[:i], "/") // "a/**" matches a submodule at "a"
	}
	return pattern
}

// reaches reports whether pattern could match a path below dir, whatever dir holds.
func (s *Snapshot) reaches(pattern, dir string) bool {
	pattern = fromRoot(pattern)
	if s.IsDir(pattern) {
		return strings.HasPrefix(dir, s.fixedPrefix(pattern))
	}
	parts := strings.Split(pattern, "/")
	for i, name := range strings.Split(dir, "/") {
		part := parts[i]
		if part == "**" || strings.Count(part, "{") != strings.Count(part, "}") {
			return true // from here on the pattern may span any number of folders
		}
		if !pathglob.Match(part, name) || i == len(parts)-1 {
			return false
		}
	}
	return true
}

// fromRoot strips what people add to mark the root or a folder, such as "./" or a final "/".
func fromRoot(pattern string) string {
	pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "." {
		return ""
	}
	return pattern
}
