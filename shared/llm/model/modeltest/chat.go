package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// chatRequest is the body of a chat completion.
type chatRequest struct {
	Model    string
	Stream   bool
	Messages []json.RawMessage
	Tools    []struct{ Function function }
	Effort   string `json:"reasoning_effort"`
	Options  struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`

	dialect Dialect
}

type chatMessage struct {
	Role   string
	CallID string `json:"tool_call_id"`
	Calls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

type function struct {
	Name, Description string
	Parameters        json.RawMessage
}

func (f function) tool() model.Tool {
	return model.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters}
}

func (c *chatRequest) decode() (model.Request, error) {
	if c.Model == "" || !c.Stream {
		return model.Request{}, errors.New("model and stream are required")
	}
	request := model.Request{Effort: c.Effort, MaxTokens: cmp.Or(c.MaxCompletionTokens, c.MaxTokens)}
	for _, tool := range c.Tools {
		request.Tools = append(request.Tools, tool.Function.tool())
	}
	for i, raw := range c.Messages {
		var sent chatMessage
		if err := json.Unmarshal(raw, &sent); err != nil {
			return model.Request{}, err
		}
		text := textOf(gjson.GetBytes(raw, "content"))
		switch sent.Role {
		case "system":
			request.System += text
		case "user":
			userTurn(&request).Text = text
		case "tool":
			addResult(&request, sent.CallID, text)
		case "assistant":
			message := model.Message{Role: model.Assistant, Text: text}
			for _, call := range sent.Calls {
				if call.ID == "" || !json.Valid([]byte(call.Function.Arguments)) {
					return model.Request{}, fmt.Errorf("messages.%d: a tool call needs an id and JSON arguments", i)
				}
				message.Calls = append(message.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
			}
			request.Messages = append(request.Messages, message)
		default:
			return model.Request{}, fmt.Errorf("messages.%d: unknown role %q", i, sent.Role)
		}
	}
	return request, c.dialect.check(c.Messages)
}

// textOf reads content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	text := content.Str
	for _, part := range content.Array() {
		text += part.Get("text").Str
	}
	return text
}

// userTurn returns the message that a result or a user's text belongs to. OpenAI's formats send each on its own.
func userTurn(request *model.Request) *model.Message {
	if n := len(request.Messages); n == 0 || request.Messages[n-1].Role != model.User || request.Messages[n-1].Text != "" {
		request.Messages = append(request.Messages, model.Message{Role: model.User})
	}
	return &request.Messages[len(request.Messages)-1]
}

func addResult(request *model.Request, callID, sent string) {
	text, failed := strings.CutPrefix(sent, httpcall.FailedPrefix)
	message := userTurn(request)
	message.Results = append(message.Results, model.Result{CallID: callID, Text: text, Failed: failed})
}

func (c *chatRequest) fault(turn Turn) string { return c.dialect.fault(turn) }

func openAIFault(turn Turn) string {
	code := "null"
	if turn.SpendLimit {
		code = `"insufficient_quota"`
	}
	return fmt.Sprintf(`{"error":{"message":%s,"type":"api_error","param":null,"code":%s}}`, encode(turn.Text), code)
}

func (c *chatRequest) stream(turn Turn, usage model.Usage) (content, ending []string) {
	const chunk = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk",`
	add := func(deltas ...string) {
		for _, delta := range deltas {
			content = append(content, chunk+`"choices":[{"index":0,"delta":`+delta+`,"finish_reason":null}]}`)
		}
	}
	add(`{"role":"assistant","content":null}`)
	add(c.dialect.reasoning()...)
	for _, piece := range halves(turn.Text) {
		add(fmt.Sprintf(`{"content":%s}`, encode(piece)))
	}
	for i := range turn.Calls {
		add(c.dialect.call(turn, i)...)
	}
	reasons := map[model.Stop]string{model.Ended: "stop", model.Called: "tool_calls", model.CutOff: "length", model.Refused: "content_filter"}
	if slices.Contains([]Dialect{Gemini, Ollama}, c.dialect) {
		reasons[model.Called] = "stop"
	}
	ending = []string{chunk + fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, cmp.Or(reasons[turn.Stop], string(turn.Stop)))}
	if c.Options.Usage {
		ending = append(ending, chunk+`"choices":[],"usage":{`+c.dialect.usage(usage)+`}}`)
	}
	return content, append(ending, "data: [DONE]")
}
