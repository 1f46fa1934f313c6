package compatible

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

type requestBody struct {
	Model         string            `json:"model"`
	Messages      []json.RawMessage `json:"messages"`
	Tools         []tool            `json:"tools,omitempty"`
	Effort        string            `json:"reasoning_effort,omitempty"`
	Stream        bool              `json:"stream"`
	StreamOptions json.RawMessage   `json:"stream_options"`
}

type tool struct {
	Type     string     `json:"type"`
	Function definition `json:"function"`
}

type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
}

// body encodes a request, with the fields that the owner's settings add.
func (a adapter) body(request model.Request) ([]byte, error) {
	body := requestBody{Model: a.client.ID, Messages: a.messages(request), Effort: request.Effort, Stream: true, StreamOptions: []byte(`{"include_usage":true}`)}
	for _, t := range request.Tools {
		body.Tools = append(body.Tools, tool{"function", definition(t)})
	}
	data, err := json.Marshal(body)
	if err == nil && request.MaxTokens > 0 {
		data, err = sjson.SetBytes(data, cmp.Or(a.options.MaxTokensField, "max_tokens"), request.MaxTokens)
	}
	for field, value := range a.options.Extra {
		if err == nil {
			data, err = sjson.SetBytes(data, field, value)
		}
	}
	return data, err
}

func (a adapter) messages(request model.Request) (all []json.RawMessage) {
	add := func(turns []turn, cached bool) {
		if cached && len(turns) > 0 {
			a.markForCache(&turns[len(turns)-1].Content)
		}
		for _, t := range turns {
			all = append(all, httpcall.Encode(t))
		}
	}
	if request.System != "" {
		add([]turn{{Role: "system", Content: content{text: request.System}}}, true)
	}
	for i, message := range request.Messages {
		if kept := format.Kept(message); len(kept) > 0 {
			all = append(all, kept[0])
			continue
		}
		// The cache is written at the end of this request, and read at the end of the one before.
		add(a.turns(message), message.Role == model.User && i >= len(request.Messages)-3)
	}
	return all
}

func (a adapter) turns(message model.Message) (turns []turn) {
	for _, result := range message.Results {
		turns = append(turns, turn{Role: "tool", Content: content{text: httpcall.ResultText(result)}, CallID: result.CallID})
	}
	built := turn{Role: message.Role, Content: content{text: message.Text}}
	for _, call := range message.Calls {
		built.Calls = append(built.Calls, toolCall{ID: call.ID, Type: "function", Function: function{call.Name, arguments(httpcall.Arguments(call))}})
	}
	switch {
	case message.Role == model.User && message.Text == "":
		return turns
	case len(turns) > 0 && a.strictRoles.Load():
		turns[len(turns)-1].Content.text += "\n\n" + message.Text
		return turns
	}
	return append(turns, built)
}

// markForCache asks a gateway such as OpenRouter to cache the prompt up to here. Claude caches nothing unasked.
func (a adapter) markForCache(c *content) {
	if !strings.Contains(a.client.ID, "anthropic/") || c.text == "" {
		return
	}
	mark := `{"type":"ephemeral"}`
	if a.options.HourCache {
		mark = `{"type":"ephemeral","ttl":"1h"}`
	}
	c.parts = []part{{Type: "text", Text: c.text, Cache: []byte(mark)}}
}

// refusedRoleOrder reports whether a server refused a user's text straight after a tool's result, as Mistral's do.
func refusedRoleOrder(failure *model.Error) bool {
	return slices.ContainsFunc([]string{"after role 'tool'", "roles must alternate"}, func(words string) bool { return strings.Contains(failure.Message, words) })
}
