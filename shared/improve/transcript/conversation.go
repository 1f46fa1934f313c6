package transcript

import (
	"regexp"
	"strings"
	"sync"
)

// conversation gathers turns from the events that both agents have in common.
type conversation struct {
	turns      []Turn
	agentActed bool
	stopped    bool
	edited     string
	undated    int // turns that were left out for having no time
}

func (c *conversation) agentSaid(text string) {
	c.agentActed = true
	if n := len(c.turns); n > 0 && c.turns[n-1].Reply == "" {
		c.turns[n-1].Reply = strings.TrimSpace(text)
	}
}

func (c *conversation) agentEdited(path string) {
	if c.agentActed = true; path != "" {
		c.edited = path
	}
}

// personSaid adds a turn, unless the agent has done nothing yet that it could correct.
func (c *conversation) personSaid(t Turn) {
	if t.Text = typed(t.Text); t.Text == "" {
		return
	}
	n := len(c.turns)
	repeated := n > 0 && c.turns[n-1].Reply == "" && c.turns[n-1].Text == t.Text
	if c.agentActed && t.At.IsZero() {
		c.undated++
	} else if c.agentActed && !repeated {
		t.Edited, t.Stopped = c.edited, c.stopped
		c.turns = append(c.turns, t)
	}
	c.edited, c.stopped = "", false
}

// The agents wrap what they add to a message in tags such as <system-reminder> and <environment_context>. The hyphen or
// underscore tells those from HTML that a person typed.
var addedTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*<([a-z]+[-_][a-z_-]+)(?:\s[^>]*)?>`) })

// typed removes from a message what the person did not type.
func typed(text string) string {
	if _, request, found := strings.Cut(text, "## My request for Codex:"); found { // an editor's open files come first
		text = request
	}
	var kept strings.Builder
	for {
		tag := addedTag().FindStringSubmatchIndex(text)
		if tag == nil {
			return strings.TrimSpace(kept.String() + text)
		}
		_, after, closed := strings.Cut(text[tag[1]:], "</"+text[tag[2]:tag[3]]+">")
		if !closed { // a person is naming an element, such as <date-picker>
			kept.WriteString(text[:tag[1]])
			after = text[tag[1]:]
		} else {
			kept.WriteString(text[:tag[0]])
		}
		text = after
	}
}

// content is a message's body, which both agents write as a string or as a list of blocks.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Name    string  `json:"name"`
	IsError bool    `json:"is_error"`
	Content content `json:"content"`
	Input   struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	} `json:"input"`
}

// UnmarshalJSON reads either form, and any other as empty.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		decode(data, &(*c)[0].Text)
	} else {
		decode(data, (*[]block)(c))
	}
	return nil
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}
