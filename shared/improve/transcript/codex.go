package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

type codexPayload struct {
	Type       string `json:"type"`
	ID         string `json:"id"`
	ForkedFrom string `json:"forked_from_id"`
	Dir        string `json:"cwd"`
	Source     struct {
		Subagent json.RawMessage `json:"subagent"`
	} `json:"source"`
	Message   string  `json:"message"`
	Reason    string  `json:"reason"`
	Role      string  `json:"role"`
	Content   content `json:"content"`
	Input     string  `json:"input"`
	Arguments string  `json:"arguments"`
	Item      struct {
		Type    string              `json:"type"`
		Content content             `json:"content"`
		Changes map[string]struct{} `json:"changes"`
	} `json:"item"`
}

// codex reads the events that Codex showed to its user. It leaves out the messages that were sent to the model in the
// user's name, since those repeat the events and add instructions.
type codex struct {
	conversation
	recognised, subagent bool
	dir                  string
	// history is a hash of the first conversation's id and of all that the person has said. It serves as a turn's id,
	// because a fork copies the turns under new times.
	history string
}

func (c *codex) turns() []Turn {
	if c.subagent {
		return nil
	}
	return c.conversation.turns
}

var patchedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\r?\n|\\n)`)
})

func (c *codex) read(kind string, at time.Time, p *codexPayload) {
	switch kind {
	case "session_meta":
		if !c.recognised {
			c.recognised, c.subagent, c.history, c.dir = true, p.Source.Subagent != nil, cmp.Or(p.ForkedFrom, p.ID), p.Dir
		}
	case "turn_context":
		c.dir = cmp.Or(p.Dir, c.dir)
	case "event_msg":
		c.event(at, p)
	case "response_item":
		if p.Role == "assistant" || strings.HasSuffix(p.Type, "_call") {
			c.agentSaid(p.Content.text())
		}
		for _, file := range patchedFile().FindAllStringSubmatch(p.Input+p.Arguments, -1) {
			c.agentEdited(file[1])
		}
	}
}

// event reads both the events of Codex before 0.147, and the completed items that replaced them.
func (c *codex) event(at time.Time, p *codexPayload) {
	name := p.Type
	if name == "item_completed" {
		name = p.Item.Type
	}
	switch text := cmp.Or(p.Message, p.Item.Content.text()); name {
	case "user_message", "UserMessage":
		c.history = fmt.Sprintf("%x", sha256.Sum256([]byte(c.history+text)))
		c.personSaid(Turn{ID: "codex/" + c.history, At: at, Text: text, Dir: c.dir})
	case "agent_message", "AgentMessage":
		c.agentSaid(text)
	case "CommandExecution":
		c.agentActed = true
	case "FileChange":
		for _, path := range slices.Sorted(maps.Keys(p.Item.Changes)) {
			c.agentEdited(path)
		}
	case "turn_aborted":
		c.stopped = p.Reason == "interrupted"
	}
}
