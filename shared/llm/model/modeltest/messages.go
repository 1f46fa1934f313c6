package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
)

const mostMarks = 4

// messagesRequest is the body of a call to Anthropic's Messages API, or to Bedrock's.
type messagesRequest struct {
	Model     string
	Stream    bool
	MaxTokens int                     `json:"max_tokens"`
	Output    struct{ Effort string } `json:"output_config"`
	Tools     []block
	System    []block
	Messages  []struct {
		Role    model.Role
		Content []block
	}

	Temperature *float64
	TopP        *float64 `json:"top_p"`
	TopK        *float64 `json:"top_k"`
	Thinking    struct{ Type string }
	ToolChoice  struct{ Type string } `json:"tool_choice"`

	bedrock bool
	prompt  prompt
}

// block is a tool, or a piece of the system prompt or of a message.
type block struct {
	Type, ID, Name, Description string
	Text, Signature             string
	Thinking                    *string
	Input, Content              json.RawMessage
	Schema                      json.RawMessage       `json:"input_schema"`
	MaxUses                     int                   `json:"max_uses"`
	CallID                      string                `json:"tool_use_id"`
	Failed                      bool                  `json:"is_error"`
	Mark                        *struct{ TTL string } `json:"cache_control"`

	unmarked json.RawMessage // what caches and signatures are bound to
}

func (b *block) UnmarshalJSON(data []byte) error {
	type plain block
	var fields map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(data, (*plain)(b)), json.Unmarshal(data, &fields)); err != nil {
		return err
	}
	delete(fields, "cache_control")
	b.unmarked = encode(fields)
	return nil
}

func (m *messagesRequest) decode() (model.Request, error) {
	if err := m.checkParameters(); err != nil {
		return model.Request{}, err
	}
	request := model.Request{Effort: m.Output.Effort, MaxTokens: m.MaxTokens}
	for _, tool := range m.Tools {
		if strings.HasPrefix(tool.Type, "web_search_") {
			request.WebSearches = tool.MaxUses
		} else {
			request.Tools = append(request.Tools, model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		}
		m.prompt.add(m.Model, tool, len(tool.Name)+len(tool.Description)+len(tool.Schema))
	}
	for _, piece := range m.System {
		request.System += piece.Text
		m.prompt.add(m.Model, piece, len(piece.Text))
	}
	for i, sent := range m.Messages {
		message, err := m.decodeMessage(sent.Role, sent.Content)
		if err != nil {
			return model.Request{}, fmt.Errorf("messages.%d: %w", i, err)
		}
		request.Messages = append(request.Messages, message)
	}
	if m.bedrock && request.WebSearches > 0 {
		return model.Request{}, errors.New("tools: web search is not available on Bedrock")
	}
	if marks := m.prompt.marks(); marks > mostMarks {
		return model.Request{}, fmt.Errorf("at most %d blocks may have cache_control; found %d", mostMarks, marks)
	}
	return request, m.checkPrefill()
}

func (m *messagesRequest) checkParameters() error {
	switch {
	case m.Model == "" || m.MaxTokens < 1 || !m.Stream:
		return errors.New("model, max_tokens and stream are required")
	case m.Temperature != nil, m.TopP != nil, m.TopK != nil:
		return errors.New("sampling parameters are not supported for this model")
	case m.Thinking.Type == "disabled", m.Thinking.Type == "enabled":
		return errors.New("thinking: it cannot be disabled or given a budget")
	case m.ToolChoice.Type == "any", m.ToolChoice.Type == "tool":
		return errors.New("tool_choice: a tool cannot be forced")
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, m.Output.Effort):
		return fmt.Errorf("output_config.effort: unknown level %q", m.Output.Effort)
	}
	return nil
}

// checkPrefill lets a conversation end with the assistant only when that turn was paused.
func (m *messagesRequest) checkPrefill() error {
	if len(m.Messages) == 0 {
		return nil
	}
	last := m.Messages[len(m.Messages)-1]
	if last.Role == model.Assistant && last.Content[len(last.Content)-1].Type != "server_tool_use" {
		return errors.New("messages: the assistant's turn cannot be prefilled")
	}
	return nil
}

func (m *messagesRequest) decodeMessage(role model.Role, content []block) (model.Message, error) {
	message := model.Message{Role: role}
	if len(content) == 0 {
		return message, errors.New("content must not be empty")
	}
	for _, piece := range content {
		before := messageSize(message)
		if err := m.decodeBlock(&message, piece); err != nil {
			return message, err
		}
		m.prompt.add(m.Model+string(role), piece, messageSize(message)-before)
	}
	return message, nil
}

func (m *messagesRequest) decodeBlock(message *model.Message, piece block) error {
	switch piece.Type {
	case "text":
		if strings.TrimSpace(piece.Text) == "" {
			return errors.New("text blocks must not be blank")
		}
		message.Text += piece.Text
	case "thinking":
		if piece.Thinking == nil || piece.Signature != m.prompt.digest() {
			return errors.New("the thinking block, or what came before it, has changed since it was signed")
		}
	case "tool_use":
		if !strings.HasPrefix(string(piece.Input), "{") {
			return errors.New("tool_use.input must be an object")
		}
		message.Calls = append(message.Calls, model.Call{ID: piece.ID, Name: piece.Name, Arguments: string(piece.Input)})
	case "tool_result":
		var inner []block
		if json.Unmarshal(piece.Content, &inner) != nil || len(inner) != 1 || strings.TrimSpace(inner[0].Text) == "" || message.Text != "" {
			return errors.New("a tool_result holds one block of text, and comes before any other text")
		}
		message.Results = append(message.Results, model.Result{CallID: piece.CallID, Text: inner[0].Text, Failed: piece.Failed})
	case "web_search_tool_result":
		if !strings.Contains(string(piece.Content), encrypted) {
			return errors.New("a search result has lost its encrypted_content")
		}
	case "server_tool_use", "redacted_thinking":
	default:
		return fmt.Errorf("unknown block type %q", piece.Type)
	}
	return nil
}
