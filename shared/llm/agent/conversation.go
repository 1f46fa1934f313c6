package agent

import (
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

// Conversation is the state of one loop. Its history only grows, and its prompt and tools never change,
// because prompt caches and thinking signatures are bound to them.
type Conversation struct {
	System   string          `json:"system"`
	Tools    []model.Tool    `json:"tools,omitempty"`
	Messages []model.Message `json:"messages"`
	MaxTurns int             `json:"max_turns"`
	// CompactAt, unless zero, is the size in tokens at which a fresh conversation takes over. Past keeps the earlier ones.
	CompactAt int             `json:"fold_at,omitempty"`
	Past      []model.Message `json:"past,omitempty"`
	// Notes are what the model has asked to keep for the conversations that follow.
	Notes []string `json:"notes,omitempty"`
	// WebSearches is how many of the provider's own searches one call may make.
	WebSearches int              `json:"web_searches,omitempty"`
	Citations   []model.Citation `json:"citations,omitempty"`

	// Transcript is where the messages are stored, once an ended conversation has been moved out of its checkpoint.
	Transcript string `json:"transcript,omitempty"`
	// Shown is the lines of files that have reached the model. Sending is those that go with the next request.
	Shown   []coverage.Read `json:"shown,omitempty"`
	Sending []coverage.Read `json:"sending,omitempty"`

	Turns  int          `json:"turns"` // replies that called tools
	Cost   money.Amount `json:"cost"`
	End    Ending       `json:"end,omitempty"`
	Detail string       `json:"detail,omitempty"` // what went wrong, for the owner

	// Counted is the size in tokens of the first CountedMessages messages, as the provider last reported it.
	Counted         int  `json:"counted,omitempty"`
	CountedMessages int  `json:"counted_messages,omitempty"`
	BadReplies      int  `json:"mishaps,omitempty"` // unusable replies in a row
	LargeReplies    bool `json:"roomy,omitempty"`   // a reply was cut off, so later ones get more room
	Waits           int  `json:"waits,omitempty"`   // for a busy provider, in a row
	Compacting      bool `json:"folding,omitempty"`
	Reminded        bool `json:"reminded,omitempty"`
	Warned          bool `json:"warned,omitempty"`
}

// Ending says why a conversation is over. It is empty while the conversation goes on.
type Ending string

// The endings. Only Finished means that the model did its job.
const (
	Finished   Ending = "finished"
	OutOfTurns Ending = "out-of-turns"
	OutOfMoney Ending = "out-of-money"
	OutOfRoom  Ending = "out-of-room" // the context window is full
	Silent     Ending = "silent"      // it stopped without its final tool, even when reminded
	Refused    Ending = "refused"
	CutOff     Ending = "cut-off"
	Broke      Ending = "broke"
)

// Capped reports whether a limit ended the conversation, as opposed to a fault.
func (e Ending) Capped() bool { return e == OutOfTurns || e == OutOfMoney || e == OutOfRoom }

// Open starts a conversation. With a final tool it lasts until that is called; without, until the model stops.
func Open(system, opening string, tools []Tool, maxTurns int) *Conversation {
	c := &Conversation{System: system, MaxTurns: maxTurns, Messages: []model.Message{{Role: model.User, Text: opening}}}
	for _, tool := range tools {
		c.Tools = append(c.Tools, tool.spec)
	}
	return c
}

// Extend lets a conversation that ran out of turns or money go on, with that many more turns.
func (c *Conversation) Extend(turns int) {
	if c.End == OutOfTurns || c.End == OutOfMoney {
		c.End, c.Detail, c.Warned = "", "", false
		c.MaxTurns += turns
	}
}

// LastWords returns the text of the model's latest turn that had any.
func (c *Conversation) LastWords() string {
	for i := len(c.Messages) - 1; i >= 0; i-- {
		if m := c.Messages[i]; m.Role == model.Assistant && m.Text != "" {
			return m.Text
		}
	}
	return ""
}

func (c *Conversation) end(ending Ending, detail string) { c.End, c.Detail = ending, detail }

// framing covers the tokens that a provider adds around messages and tools.
const framing = 1000

// promptBound is an upper bound on the next prompt: the provider's last count, plus a token for each byte since.
func (c *Conversation) promptBound() int { return c.promptEstimate(1) }

func (c *Conversation) promptEstimate(bytesPerToken int) int {
	bytes := 0
	if c.CountedMessages == 0 {
		bytes += len(c.System)
		for _, tool := range c.Tools {
			bytes += len(tool.Name) + len(tool.Description) + len(tool.Schema)
		}
	}
	for _, m := range c.Messages[c.CountedMessages:] {
		bytes += len(m.Text)
		for _, result := range m.Results {
			bytes += len(result.CallID) + len(result.Text)
		}
	}
	return c.Counted + framing + bytes/bytesPerToken
}
