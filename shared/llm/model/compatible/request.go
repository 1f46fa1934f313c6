package compatible

import (
	"cmp"
	"encoding/json"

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
	body := requestBody{Model: a.client.ID, Messages: messages(request), Effort: request.Effort, Stream: true, StreamOptions: []byte(`{"include_usage":true}`)}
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

func messages(request model.Request) (all []json.RawMessage) {
	add := func(t turn) { all = append(all, httpcall.Encode(t)) }
	if request.System != "" {
		add(turn{Role: "system", Content: request.System})
	}
	for _, message := range request.Messages {
		if kept := format.Kept(message); len(kept) == 1 {
			all = append(all, kept[0])
			continue
		}
		for _, result := range message.Results {
			add(turn{Role: "tool", Content: httpcall.ResultText(result), CallID: result.CallID})
		}
		built := turn{Role: message.Role, Content: message.Text}
		for _, call := range message.Calls {
			built.Calls = append(built.Calls, toolCall{ID: call.ID, Type: "function", Function: function{call.Name, httpcall.Arguments(call)}})
		}
		if message.Role == model.Assistant || message.Text != "" {
			add(built)
		}
	}
	return all
}
