// Package correction defines a moment when a person put an agent right, and the labels that say what it teaches.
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
)

// Correction is one thing that a person had to say. Its text is untrusted.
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

	// Label is as it was given, or as a model read it. Asked is set once a model has, however unsure it was.
	Label Label `json:"label,omitzero"`
	Asked bool  `json:"asked,omitempty"`
	Cause Cause `json:"cause,omitzero"`
}

// Cause tells apart the corrections of one group. Those that no model has sorted have the zero value,
// and so stand with the group's first cause.
type Cause struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
}

// Labelled returns the label in force. A No that no model has read is labelled by rule.
func (c Correction) Labelled() (label Label, ok bool) {
	if c.Source == No && !c.Asked && !c.Label.Whole() {
		return byRule(c.Text), true
	}
	return c.Label, c.Label.Whole()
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

// HashPerson returns the keyed hash that stands for a person. Case and a leading @ make no difference.
func HashPerson(key, person string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(strings.ToLower(strings.TrimPrefix(strings.TrimSpace(person), "@"))))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}
