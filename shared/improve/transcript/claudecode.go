package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Claude Code records an interruption and a refused tool call as messages from the user, in these words.
const (
	interrupted = "[Request interrupted by user"
	refused     = "The user doesn't want to proceed with this tool use."
	reasonGiven = "the user said:"
	noteAdded   = "\n\nNote: The user's next message"
)

// notTyped lists how the messages begin that Claude Code writes in the user's name without marking them.
func notTyped() []string {
	return []string{
		"This session is being continued from", "Caveat: The messages below", "Stop hook feedback:", "Implement the following plan:",
		"The user wants to clarify these questions", "Base directory for this skill:", "<task-notification>", "<teammate-message",
	}
}

type claudeRecord struct {
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	UUID      string `json:"uuid"`
	Session   string `json:"sessionId"`
	Leaf      string `json:"leafUuid"`
	MessageID string `json:"messageId"`
	Dir       string `json:"cwd"`
	Subagent  bool   `json:"isSidechain"`
	Summary   bool   `json:"isCompactSummary"`
	author
	Message struct {
		Content content `json:"content"`
	} `json:"message"`
	// An Attachment of the type queued_command is a message that was typed while the agent worked.
	Attachment struct {
		author
		Type   string  `json:"type"`
		Mode   string  `json:"commandMode"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
}

type author struct {
	Meta   bool `json:"isMeta"`
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
}

func (a author) human() bool { return !a.Meta && cmp.Or(a.Origin.Kind, "human") == "human" }

// time is zero for a record that has none.
func (r *claudeRecord) time() time.Time {
	at, _ := time.Parse(time.RFC3339, r.Timestamp)
	return at.UTC()
}

type claudeCode struct {
	conversation
	recognised bool
}

func (c *claudeCode) read(r *claudeRecord) {
	c.recognised = c.recognised || cmp.Or(r.Session, r.UUID, r.Leaf, r.MessageID) != ""
	switch queued := r.Attachment; {
	case r.Subagent || r.Summary: // a subagent's user is the agent
	case r.Type == "assistant":
		c.agentSaid(r.Message.Content.text())
		for _, b := range r.Message.Content {
			if slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, b.Name) {
				c.agentEdited(cmp.Or(b.Input.File, b.Input.Notebook))
			}
		}
	case r.Type == "user" && r.human():
		for _, b := range r.Message.Content {
			if result := b.Content.text(); b.IsError && strings.HasPrefix(result, refused) {
				_, reason, _ := strings.Cut(result, reasonGiven)
				reason, _, _ = strings.Cut(reason, noteAdded)
				c.stopped = true
				c.said(r, reason)
			}
		}
		c.said(r, r.Message.Content.text())
	case queued.Type == "queued_command" && queued.human() && cmp.Or(queued.Mode, "prompt") == "prompt":
		c.said(r, queued.Prompt.text())
	}
}

func (c *claudeCode) said(r *claudeRecord, text string) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, interrupted) {
		_, text, _ = strings.Cut(text, "]")
		c.stopped = true
	}
	if slices.ContainsFunc(notTyped(), func(start string) bool { return strings.HasPrefix(text, start) }) {
		return
	}
	c.personSaid(Turn{ID: "claude-code/" + cmp.Or(r.UUID, r.Session+r.Timestamp), At: r.time(), Text: text, Dir: r.Dir})
}
