package anthropic

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

type requestBody struct {
	Model     string          `json:"model"`
	MaxTokens int             `json:"max_tokens"`
	Stream    bool            `json:"stream"`
	Tools     []tool          `json:"tools,omitempty"`
	System    []block         `json:"system,omitempty"`
	Messages  []turn          `json:"messages"`
	Thinking  json.RawMessage `json:"thinking,omitempty"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
}

type tool struct {
	Type        string          `json:"type,omitempty"`
	Name        string          `json:"name"`
	Description *string         `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema,omitempty"`
	MaxUses     int             `json:"max_uses,omitempty"`
	Cache       json.RawMessage `json:"cache_control,omitempty"`
}

type turn struct {
	Role    model.Role      `json:"role"`
	Content json.RawMessage `json:"content"`
}

// block is a piece of a request: text, a tool call or a call's result.
type block struct {
	Text    string          `json:"text,omitempty"`
	Type    string          `json:"type"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	CallID  string          `json:"tool_use_id,omitempty"`
	Content []block         `json:"content,omitempty"`
	Failed  bool            `json:"is_error,omitempty"`
	Cache   json.RawMessage `json:"cache_control,omitempty"`
}

// thinksAdaptively matches Claude 4.6 and later. Some of them think only when asked, and earlier ones refuse the request.
var thinksAdaptively = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`claude-[a-z]+-(4-[6-9]|[5-9])\b`) })

func (a adapter) requestBody(request model.Request) requestBody {
	breakpoint := json.RawMessage(`{"type":"ephemeral","ttl":"5m"}`)
	if a.hourCache {
		breakpoint = json.RawMessage(`{"type":"ephemeral","ttl":"1h"}`)
	}
	body := requestBody{Model: a.client.ID, MaxTokens: request.MaxTokens, Stream: true, Messages: turns(request.Messages, breakpoint)}
	body.Output.Effort = request.Effort
	if thinksAdaptively().MatchString(a.client.ID) {
		body.Thinking = []byte(`{"type":"adaptive"}`)
	}
	if request.WebSearches > 0 {
		body.Tools = append(body.Tools, tool{Type: "web_search_20250305", Name: "web_search", MaxUses: request.WebSearches})
	}
	for _, t := range request.Tools {
		body.Tools = append(body.Tools, tool{Name: t.Name, Description: &t.Description, Schema: t.Schema})
	}
	if len(request.Tools) > 0 && request.System == "" { // a request may have four breakpoints, and the next one covers the tools
		body.Tools[len(body.Tools)-1].Cache = breakpoint
	}
	if request.System != "" {
		body.System = []block{{Type: "text", Text: request.System, Cache: breakpoint}}
	}
	return body
}

// turns puts a cache breakpoint at the end of this request and at the end of the one before. The cache looks back
// only 20 blocks from a breakpoint, so after many parallel calls the newest one alone would miss.
func turns(messages []model.Message, breakpoint json.RawMessage) (all []turn) {
	breakpoints := 2
	for _, message := range slices.Backward(messages) {
		if kept := format.Kept(message); len(kept) > 0 {
			all = append(all, turn{message.Role, httpcall.Encode(kept)})
		} else if content := blocks(message); len(content) > 0 { // the API refuses an empty message
			if message.Shared > 0 {
				shared := block{Type: "text", Text: message.Text[:message.Shared], Cache: breakpoint}
				content = []block{shared, {Type: "text", Text: message.Text[message.Shared:]}}
			}
			if message.Role == model.User && breakpoints > 0 {
				breakpoints--
				content[len(content)-1].Cache = breakpoint
			}
			all = append(all, turn{message.Role, httpcall.Encode(content)})
		}
	}
	slices.Reverse(all)
	return all
}

func blocks(message model.Message) (content []block) {
	for _, result := range message.Results {
		if strings.TrimSpace(result.Text) == "" {
			result.Text = "(empty)" // the API refuses blank text
		}
		content = append(content, block{Type: "tool_result", CallID: result.CallID, Failed: result.Failed, Content: []block{{Type: "text", Text: result.Text}}})
	}
	if strings.TrimSpace(message.Text) != "" {
		content = append(content, block{Type: "text", Text: message.Text})
	}
	for _, call := range message.Calls {
		content = append(content, block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: json.RawMessage(httpcall.Arguments(call))})
	}
	return content
}
