package history

import (
	"regexp"
	"sync"
)

var reverts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`This reverts commit ([0-9a-f]{40,64})`) })

// Standing returns the commits of a log, latest first, whose change is their own and still stands. That leaves out
// merges, the first commit, reverts and what they undid.
func Standing(log []Commit) (kept []Commit) {
	reverted := map[string]bool{}
	for _, c := range log {
		if reverted[c.ID] {
			continue // and if it is itself a revert, what it undid stands
		}
		undone := reverts().FindAllStringSubmatch(c.Message, -1)
		for _, match := range undone {
			reverted[match[1]] = true
		}
		if len(c.Parents) == 1 && len(undone) == 0 {
			kept = append(kept, c)
		}
	}
	return kept
}
