package briefing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/safety/escape"
)

// maxUnread bounds the list of unread files.
const maxUnread = 500

// Coverage says how much of what a run was about has been read by a model, in this run or an earlier one.
type Coverage struct {
	Files  int               `json:"files"`
	Read   int               `json:"read"`
	Unread []coverage.Unread `json:"unread"`
	// Cut is how many unread files the list leaves out.
	Cut int `json:"cut,omitempty"`
	// Reasons counts the unread files by their reason.
	Reasons map[string]int `json:"reasons,omitempty"`
	// RunsLeft is about how many more runs like this one it takes to read the rest.
	RunsLeft int `json:"runs_left,omitempty"`
}

// Count fills in the counts from each file's reason for being unread, which is "" for one that was read.
// The list starts with the rarest reasons, so that cutting it hides no kind of gap.
func (c *Coverage) Count(reasons map[string]string) {
	c.Files, c.Reasons = len(reasons), map[string]int{}
	for file, reason := range reasons {
		if reason == "" {
			c.Read++
			continue
		}
		c.Reasons[reason]++
		c.Unread = append(c.Unread, coverage.Unread{Path: file, Reason: reason})
	}
	slices.SortFunc(c.Unread, func(a, b coverage.Unread) int {
		return cmp.Or(c.Reasons[a.Reason]-c.Reasons[b.Reason], strings.Compare(a.Reason, b.Reason), strings.Compare(a.Path, b.Path))
	})
	c.Cut = max(len(c.Unread)-maxUnread, 0)
	c.Unread = c.Unread[:len(c.Unread)-c.Cut]
}

// String says what is unread, and how long the rest will take. It is empty if all was read.
func (c Coverage) String() string {
	if c.Read == c.Files {
		return ""
	}
	reasons := each(slices.Sorted(maps.Keys(c.Reasons)), func(reason string) string { return fmt.Sprintf("%s (%d)", reason, c.Reasons[reason]) })
	text := fmt.Sprintf("A model has read %d of %s. Unread: %s.", c.Read, Count(c.Files, "file", "files"), strings.Join(reasons, "; "))
	if c.RunsLeft > 0 {
		text += " About " + Count(c.RunsLeft, "more run", "more runs") + " will finish the reading."
	}
	return text
}

func (c Coverage) markdown() []string {
	rows := each(c.Unread, func(u coverage.Unread) string { return escape.Inline(u.Path) + ": " + phrase(u.Reason) })
	if c.Cut > 0 {
		rows = append(rows, AndMore(c.Cut))
	}
	return rows
}
