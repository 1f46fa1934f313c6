package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// chatRequest is the body of a chat completion.
type chatRequest struct {
	Model    string
	Stream   bool
	Messages []chatMessage
	Tools    []struct{ Function function }
	Effort   string `json:"reasoning_effort"`
	Options  struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
}

type chatMessage struct {
	Role, Content string
	CallID        string `json:"tool_call_id"`
	Calls         []struct {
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
	for i, sent := range c.Messages {
		switch sent.Role {
		case "system":
			request.System += sent.Content
		case "user":
			userTurn(&request).Text = sent.Content
		case "tool":
			addResult(&request, sent.CallID, sent.Content)
		case "assistant":
			message := model.Message{Role: model.Assistant, Text: sent.Content}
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
	return request, nil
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

func (c *chatRequest) fault(turn Turn) string { return openAIFault(turn) }

func openAIFault(turn Turn) string {
	code := "null"
	if turn.SpendLimit {
		code = `"insufficient_quota"`
	}
	return fmt.Sprintf(`{"error":{"message":%s,"type":"api_error","param":null,"code":%s}}`, encode(turn.Text), code)
}

func (c *chatRequest) stream(turn Turn, usage model.Usage) (content, ending []string) {
	const chunk = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk",`
	add := func(delta string) {
		content = append(content, chunk+`"choices":[{"index":0,"delta":`+delta+`,"finish_reason":null}]}`)
	}
	add(`{"role":"assistant","content":null}`)
	for _, piece := range halves(turn.Text) {
		add(fmt.Sprintf(`{"content":%s}`, encode(piece)))
	}
	for i, call := range turn.Calls {
		add(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]}`, i, encode(call.ID), encode(call.Name)))
		for _, piece := range turn.fragments(i) {
			add(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, encode(piece)))
		}
	}
	reasons := map[model.Stop]string{model.Ended: "stop", model.Called: "tool_calls", model.CutOff: "length", model.Refused: "content_filter"}
	ending = []string{chunk + fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, cmp.Or(reasons[turn.Stop], string(turn.Stop)))}
	if c.Options.Usage {
		ending = append(ending, chunk+fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}}`,
			usage.Prompt(), usage.Output, usage.CacheRead))
	}
	return content, append(ending, "data: [DONE]")
}
