package openai

import (
	"encoding/json"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

type requestBody struct {
	Model        string            `json:"model"`
	Instructions string            `json:"instructions,omitempty"`
	Input        []json.RawMessage `json:"input"`
	Tools        []tool            `json:"tools,omitempty"`
	MaxTokens    int               `json:"max_output_tokens,omitempty"`
	MaxSearches  int               `json:"max_tool_calls,omitempty"` // counts built-in tools only
	Include      []string          `json:"include"`
	Store        bool              `json:"store"`
	Stream       bool              `json:"stream"`
	Reasoning    struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name,omitempty"`
	Description *string         `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Strict      *bool           `json:"strict,omitempty"`
}

// inputItem is a message, a function call or a call's output.
type inputItem struct {
	Type      string     `json:"type,omitempty"`
	Role      model.Role `json:"role,omitempty"`
	Content   string     `json:"content,omitempty"`
	CallID    string     `json:"call_id,omitempty"`
	Name      string     `json:"name,omitempty"`
	Arguments string     `json:"arguments,omitempty"`
	Output    *string    `json:"output,omitempty"` // required even when it is empty
}

func newRequestBody(id string, request model.Request) requestBody {
	body := requestBody{
		Model: id, Instructions: request.System, MaxTokens: request.MaxTokens, MaxSearches: request.WebSearches,
		Include: []string{"reasoning.encrypted_content"}, Stream: true,
	}
	body.Reasoning.Effort = request.Effort
	if request.WebSearches > 0 {
		body.Tools = append(body.Tools, tool{Type: "web_search"})
	}
	for _, t := range request.Tools {
		// Strict mode, the default here, would make every optional argument required.
		body.Tools = append(body.Tools, tool{Type: "function", Name: t.Name, Description: &t.Description, Parameters: t.Schema, Strict: new(false)})
	}
	for _, message := range request.Messages {
		body.Input = append(body.Input, items(message)...)
	}
	return body
}

func items(message model.Message) (input []json.RawMessage) {
	if kept := format.Kept(message); len(kept) > 0 {
		return kept
	}
	add := func(item inputItem) { input = append(input, httpcall.Encode(item)) }
	for _, result := range message.Results {
		add(inputItem{Type: "function_call_output", CallID: result.CallID, Output: new(httpcall.ResultText(result))})
	}
	if message.Text != "" {
		add(inputItem{Role: message.Role, Content: message.Text})
	}
	for _, call := range message.Calls {
		add(inputItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: httpcall.Arguments(call)})
	}
	return input
}
