package recurring

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/correction"
)

// Key is what the corrections of a group share: a label, and either a folder and a cause, or a habit.
type Key struct {
	correction.Label
	Area  string `json:"area"`
	Cause int    `json:"cause"`
	// Habit is set for a group that spans folders. It is a hash, so that a key holds nobody's words.
	Habit string `json:"habit,omitempty"`
}

func folderKey(c correction.Correction) Key {
	label, _ := c.Labelled()
	return Key{Label: label, Area: correction.Area(c.Path), Cause: c.Cause.Number}
}

func habitKey(c correction.Correction) Key {
	label, _ := c.Labelled()
	sum := sha256.Sum256([]byte(c.Habit()))
	return Key{Label: label, Habit: fmt.Sprintf("%x", sum[:6])}
}

// Holds reports whether a correction, of any age, belongs to the group.
func (k Key) Holds(c correction.Correction) bool {
	if k.Habit != "" {
		return habitKey(c) == k
	}
	return k.Whole() && folderKey(c) == k
}

// Covers reports whether a file is in the group's part of the repository.
func (k Key) Covers(path string) bool { return k.Habit != "" || correction.Area(path) == k.Area }

func (k Key) String() string {
	return fmt.Sprintf("%s/%s/%s/%d%s", k.Wrong, k.Prevention, k.Area, k.Cause, strings.TrimSuffix("/"+k.Habit, "/"))
}

// Kind names the group by what went wrong and where. It uses no text from the corrections.
func (k Key) Kind() string {
	kind := strings.ToUpper(string(k.Wrong[:1])) + string(k.Wrong[1:])
	if k.Area != "" {
		kind += " in " + k.Area + "/"
	} else if k.Habit != "" {
		kind += " across folders"
	}
	return kind
}

// Advice says what to do about a group that no edit to the harness can fix. It is empty for the others.
func (k Key) Advice() string {
	return map[correction.Prevention]string{
		correction.ClearerTicket: "No edit to the harness prevents this. Say more in the ticket, or in the note that goes with a Yes.",
		correction.StrongerModel: "No edit to the harness prevents this. Name a stronger model, or a higher effort, for that work.",
		correction.ToolAccess:    "No edit to the harness prevents this. Give the agent the tool or the source that it lacked.",
		correction.Nothing:       "Those who made these corrections know of nothing that would prevent them.",
	}[k.Prevention]
}
