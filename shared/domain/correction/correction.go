// Package correction defines a correction, which is something that a person had to tell an agent it got wrong, and its labels.
package correction

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"
	"time"
)

// Source is where a correction came from.
type Source string

// The sources.
const (
	No       Source = "no"
	Other    Source = "other"
	Review   Source = "review"
	Closed   Source = "closed"
	Reverted Source = "reverted"
	Imported Source = "import"
	// Transcript is a turn of a conversation with a coding agent.
	Transcript Source = "transcript"
)

// Correction is one correction. Its text is untrusted.
type Correction struct {
	ID     string    `json:"id"`
	Repo   string    `json:"repo"`
	Source Source    `json:"source"`
	At     time.Time `json:"at"`
	// Person is a keyed hash. It is empty where no name comes with the act, as for the owner's answers.
	Person string `json:"person,omitempty"`
	Text   string `json:"text"`
	Path   string `json:"path,omitempty"`
	// Finding is the id of the finding that was corrected, if any, and About its title.
	Finding string `json:"finding,omitempty"`
	About   string `json:"about,omitempty"`

	// Label was given with the correction, or assigned by a model. Asked is set once a model has seen it, even if it was
	// unsure.
	Label Label `json:"label,omitzero"`
	Asked bool  `json:"asked,omitempty"`
	Cause Cause `json:"cause,omitzero"`
}

// Cause splits the corrections of one group. A correction that no model has split has the zero value, and so counts
// towards the group's first cause.
type Cause struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
}

// Labelled returns the label in force. One that no model has read is labelled by its keywords.
func (c Correction) Labelled() (label Label, ok bool) {
	switch label = c.Label; {
	case c.Asked || label.Whole():
	case c.Source == No:
		label = byRule(c.Text)
	case c.Source == Imported || c.Source == Transcript || c.Source == Review:
		label = label.Or(byCommonHabit(c.Text))
	}
	return label, label.Whole()
}

// Area is the top-level folder of a path. It is empty for a file at the root, and for no path.
func Area(name string) string {
	name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	top, _, nested := strings.Cut(path.Clean("/" + name)[1:], "/")
	if nested || strings.HasSuffix(name, "/") {
		return top
	}
	return ""
}

// HashPerson returns the keyed hash that is stored instead of a name. It ignores case and a leading @.
func HashPerson(key, person string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(strings.ToLower(strings.TrimPrefix(strings.TrimSpace(person), "@"))))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}
