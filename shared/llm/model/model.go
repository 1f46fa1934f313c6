// Package model is the small interface between Saturday and a language model.
// Its subpackages adapt each vendor's HTTP API; modeltest is a fake server that speaks all of them.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Model answers one request. It retries temporary failures itself, so an error is final for this call.
// Errors are of type *Error, unless the context ended.
type Model interface {
	Reply(ctx context.Context, request Request) (Reply, error)
}

// Prober is a Model that can check its key with the provider.
type Prober interface {
	// Probe asks once for the provider's list of models, which is free, or on Bedrock for one token. Errors are as for Reply.
	Probe(ctx context.Context) error
}

// Choice is the model that the owner named for a stage, with what it costs.
type Choice struct {
	Model  Model
	Name   string // as the owner wrote it, such as "anthropic/claude-opus-5-6"
	Effort string
	Price  Price
	// ContextSize is how many tokens fit in a prompt and its reply. Zero means that the owner has not said.
	ContextSize int
	// Parallel is how many conversations may run at once. Zero means one.
	Parallel int
}

// Request is a whole conversation so far. Between requests only Messages may change, and only by growing:
// prompt caches and thinking signatures are only valid while the earlier content stays the same.
type Request struct {
	System    string
	Tools     []Tool
	Messages  []Message
	Effort    string
	MaxTokens int
	// WebSearches allows the provider's own web search that many times. Zero leaves it off.
	WebSearches int
	// Session is the same for each request of a conversation, and the caller closes it. It may be nil.
	Session *Session
}

// Tool describes a tool to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Role says who wrote a message.
type Role string

// The two sides of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn. It survives a JSON round trip, which is how a conversation is checkpointed.
type Message struct {
	Role    Role     `json:"role"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"` // sent ahead of Text
	// Shared is how many bytes at the start of Text other conversations open with too, and so are worth caching apart.
	Shared int `json:"shared,omitempty"`
	// Raw is the provider's own form of an assistant turn, sent back untouched.
	Raw json.RawMessage `json:"raw,omitempty"`
}

// Call is the model's request to run a tool.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // meant to be JSON, but not always
}

// Result answers a Call.
type Result struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Reply is the model's next turn.
type Reply struct {
	Message Message
	Stop    Stop
	Detail  string // the provider's explanation of a refusal or an unknown stop
	Usage   Usage
	// Citations are passages that the provider's web search returned.
	Citations []Citation
}

// Citation is a passage of a web page, as the provider gave it.
type Citation struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Stop says why a reply ended.
type Stop string

// The reasons to stop, the same for every provider.
const (
	Ended     Stop = "ended"
	Called    Stop = "called"    // the only stop after which calls may run
	Paused    Stop = "paused"    // send the conversation again with this turn appended
	CutOff    Stop = "cut-off"   // MaxTokens ran out, perhaps inside a call
	Malformed Stop = "malformed" // the provider discarded its own output; the request may be sent again
	Refused   Stop = "refused"
	Overflow  Stop = "overflow" // the context window is full
	Unknown   Stop = "unknown"
)

// Error is a call that gave no reply.
type Error struct {
	Status  int    // the HTTP status, or 0
	Message string // for the owner; it holds no key
	// Billed is set when the provider may have charged for the call, as when a stream broke.
	// The adapter does not retry such a call: the caller must first reserve its cost again.
	Billed bool
	// Passing is set when the retries ran out on a temporary failure, as when the provider is overloaded.
	Passing bool
	// Until, unless zero, is when a subscription's usage limit resets. No call can succeed sooner.
	Until time.Time
}

func (e *Error) Error() string { return e.Message }

// UsageLimit reports whether an error is a subscription's usage limit, and when that resets.
func UsageLimit(err error) (until time.Time, reached bool) {
	if failure, ok := errors.AsType[*Error](err); ok {
		until = failure.Until
	}
	return until, !until.IsZero()
}
