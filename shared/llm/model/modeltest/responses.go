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

// responsesRequest is the body of a call to OpenAI's Responses API. The stand-in stores nothing, as with store=false.
type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	Include             []string
	Reasoning           struct{ Effort string }
	MaxTokens           int `json:"max_output_tokens"`
	MaxToolCalls        int `json:"max_tool_calls"`
	Temperature         *float64
	TopP                *float64 `json:"top_p"`
	Input               []item
	Tools               []struct {
		Type string
		function
	}
}

type item struct {
	Type, ID, Name, Arguments, Output string
	Role                              model.Role
	Content                           itemText
	CallID                            string `json:"call_id"`
	Encrypted                         string `json:"encrypted_content"`
}

func (r *responsesRequest) decode() (model.Request, error) {
	switch {
	case r.Model == "" || !r.Stream || r.Store == nil || *r.Store:
		return model.Request{}, errors.New("model, stream and store=false are required")
	case r.Temperature != nil, r.TopP != nil:
		return model.Request{}, errors.New("sampling parameters are not supported with this model")
	}
	request := model.Request{System: r.Instructions, Effort: r.Reasoning.Effort, MaxTokens: r.MaxTokens}
	for _, tool := range r.Tools {
		if tool.Type == "web_search" {
			request.WebSearches = r.MaxToolCalls
		} else {
			request.Tools = append(request.Tools, tool.tool())
		}
	}
	reasoned := false
	for i, sent := range r.Input {
		// An item that keeps the id it was given is bound to the reasoning that led to it.
		reasoned = sent.Type == "reasoning" || reasoned && sent.ID != ""
		if sent.ID != "" && !reasoned {
			return model.Request{}, fmt.Errorf("input.%d: item %q was provided without its reasoning item", i, sent.ID)
		}
		if err := sent.addTo(&request); err != nil {
			return model.Request{}, fmt.Errorf("input.%d: %w", i, err)
		}
	}
	return request, nil
}

func (sent item) addTo(request *model.Request) error {
	switch cmp.Or(sent.Type, "message") {
	case "message":
		if sent.Role == model.User {
			userTurn(request).Text = string(sent.Content)
		} else {
			assistantTurn(request).Text += string(sent.Content)
		}
	case "function_call_output":
		addResult(request, sent.CallID, sent.Output)
	case "function_call":
		message := assistantTurn(request)
		message.Calls = append(message.Calls, model.Call{ID: sent.CallID, Name: sent.Name, Arguments: sent.Arguments})
	case "reasoning":
		if sent.Encrypted != encrypted {
			return fmt.Errorf("item %q not found: items are not stored when store is false", sent.ID)
		}
		request.Messages = append(request.Messages, model.Message{Role: model.Assistant})
	case "web_search_call":
	default:
		return fmt.Errorf("unknown item type %q", sent.Type)
	}
	return nil
}

func assistantTurn(request *model.Request) *model.Message {
	if n := len(request.Messages); n == 0 || request.Messages[n-1].Role != model.Assistant {
		request.Messages = append(request.Messages, model.Message{Role: model.Assistant})
	}
	return &request.Messages[len(request.Messages)-1]
}

// itemText is sent either as a string or as a list of parts.
type itemText string

func (t *itemText) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts []struct{ Text itemText }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*t += part.Text
	}
	return err
}

func (r *responsesRequest) fault(turn Turn) string { return openAIFault(turn) }

func (r *responsesRequest) stream(turn Turn, usage model.Usage) (content, ending []string) {
	content = []string{event("response.created", `,"response":{"id":"resp_1","status":"in_progress","error":null,"output":[]}`)}
	items := r.output(turn)
	for i, whole := range items {
		content = append(content, event("response.output_item.done", fmt.Sprintf(`,"output_index":%d,"item":%s`, i, whole)))
	}
	status, details := "completed", "null"
	if !slices.Contains([]model.Stop{model.Ended, model.Called, model.Refused}, turn.Stop) {
		reasons := map[model.Stop]string{model.CutOff: "max_output_tokens"}
		status, details = "incomplete", fmt.Sprintf(`{"reason":%q}`, cmp.Or(reasons[turn.Stop], string(turn.Stop)))
	}
	return content, []string{event("response."+status, fmt.Sprintf(`,"response":{"id":"resp_1","status":%q,"error":null,"incomplete_details":%s,"output":[%s],`+
		`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"output_tokens":%d}}`,
		status, details, strings.Join(items, ","), usage.Prompt(), usage.CacheRead, usage.CacheWrite+usage.CacheWriteHour, usage.Output))}
}

func (r *responsesRequest) output(turn Turn) []string {
	sealed := "null"
	if slices.Contains(r.Include, "reasoning.encrypted_content") {
		sealed = string(encode(encrypted))
	}
	at := len(r.Input)
	items := []string{fmt.Sprintf(`{"type":"reasoning","id":"rs_%d","summary":[],"encrypted_content":%s}`, at, sealed)}
	var notes []string
	for _, cited := range turn.Citations {
		notes = append(notes, fmt.Sprintf(`{"type":"url_citation","url":%s,"title":%s,"start_index":0,"end_index":1}`, encode(cited.URL), encode(cited.Title)))
	}
	if notes != nil {
		items = append(items, fmt.Sprintf(`{"type":"web_search_call","id":"ws_%d","status":"completed","action":{"type":"search","query":"q"}}`, at))
	}
	part := fmt.Sprintf(`{"type":"output_text","text":%s,"annotations":[%s]}`, encode(turn.Text), strings.Join(notes, ","))
	if turn.Stop == model.Refused {
		part = fmt.Sprintf(`{"type":"refusal","refusal":%s}`, encode(cmp.Or(turn.Text, "I cannot help with that.")))
	}
	if turn.Text != "" || turn.Stop == model.Refused {
		items = append(items, fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","status":"completed","content":[%s]}`, at, part))
	}
	for i, call := range turn.Calls {
		items = append(items, fmt.Sprintf(`{"type":"function_call","id":"fc_%d_%d","call_id":%s,"name":%s,"arguments":%s}`,
			at, i, encode(call.ID), encode(call.Name), encode(strings.Join(turn.fragments(i), ""))))
	}
	return items
}
