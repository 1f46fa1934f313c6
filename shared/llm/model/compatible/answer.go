package compatible

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// turn is a message, or a piece of one, with the reasoning fields that various servers want back.
type turn struct {
	Role             model.Role        `json:"role"`
	Content          string            `json:"content"`
	Refusal          string            `json:"refusal,omitempty"`
	CallID           string            `json:"tool_call_id,omitempty"`
	Calls            []toolCall        `json:"tool_calls,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

type toolCall struct {
	Index    *int            `json:"index,omitempty"`
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function function        `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chunk struct {
	Choices []struct {
		Delta   turn   `json:"delta"`
		Message *turn  `json:"message"` // from a server that does not stream
		Finish  string `json:"finish_reason"`
	} `json:"choices"`
	Usage *usage `json:"usage"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// answer joins the chunks of a stream into one turn.
type answer struct {
	turn   turn
	finish string
	usage  usage
}

func (a *answer) add(data string) error {
	var next chunk
	if err := json.Unmarshal([]byte(data), &next); err != nil {
		return fmt.Errorf("not a chat completion: %w", err)
	}
	a.usage = *cmp.Or(next.Usage, &a.usage)
	if len(next.Choices) == 0 {
		return nil
	}
	choice := next.Choices[0]
	a.finish = cmp.Or(choice.Finish, a.finish)
	if choice.Message != nil {
		a.turn = *choice.Message
		return nil
	}
	a.turn.Content += choice.Delta.Content
	a.turn.Refusal += choice.Delta.Refusal
	a.turn.Reasoning += choice.Delta.Reasoning
	a.turn.ReasoningContent += choice.Delta.ReasoningContent
	a.turn.ReasoningDetails = append(a.turn.ReasoningDetails, choice.Delta.ReasoningDetails...)
	for _, piece := range choice.Delta.Calls {
		a.addCall(piece)
	}
	return nil
}

func (a *answer) addCall(piece toolCall) {
	for i, call := range slices.Backward(a.turn.Calls) {
		if piece.continues(call) {
			a.turn.Calls[i].ID = cmp.Or(call.ID, piece.ID)
			a.turn.Calls[i].Function = function{cmp.Or(call.Function.Name, piece.Function.Name), call.Function.Arguments + piece.Function.Arguments}
			return
		}
	}
	a.turn.Calls = append(a.turn.Calls, piece)
}

// continues reports whether c is a further piece of an earlier call. Some servers send no index, or the same one for all.
func (c toolCall) continues(earlier toolCall) bool {
	switch {
	case c.ID != "" && earlier.ID != "" && c.ID != earlier.ID:
		return false
	case c.Function.Name != "" && json.Valid([]byte(earlier.Function.Arguments)) && c.Function.Arguments != "":
		return false
	case c.Index != nil && earlier.Index != nil:
		return *c.Index == *earlier.Index
	}
	return c.Function.Name == ""
}

// size is the number of bytes that the model has written.
func (a *answer) size() int {
	size := len(a.turn.Content) + len(a.turn.Refusal) + len(a.turn.Reasoning) + len(a.turn.ReasoningContent)
	for _, call := range a.turn.Calls {
		size += len(call.Function.Name) + len(call.Function.Arguments)
	}
	return size
}

// reply needs the turn's position in the conversation to make up call ids, and the request's size to estimate usage.
func (a *answer) reply(position, requestBytes int) model.Reply {
	reply := model.Reply{Message: model.Message{Text: a.turn.Content}, Usage: a.tokens(requestBytes)}
	reply.Stop, reply.Detail = a.stop()
	a.turn.Role, a.turn.CallID = model.Assistant, ""
	taken := map[string]bool{"": true}
	for i, sent := range a.turn.Calls {
		call := model.Call{ID: sent.ID, Name: sent.Function.Name, Arguments: cmp.Or(sent.Function.Arguments, "{}")}
		if taken[call.ID] {
			call.ID = fmt.Sprintf("call_%d_%d", position, i)
		}
		taken[call.ID] = true
		reply.Message.Calls = append(reply.Message.Calls, call)
		a.turn.Calls[i] = toolCall{ID: call.ID, Type: "function", Function: function{call.Name, httpcall.Arguments(call)}, Extra: sent.Extra}
	}
	reply.Message.Raw = format.Keep([]json.RawMessage{httpcall.Encode(a.turn)})
	return reply
}

func (a *answer) stop() (model.Stop, string) {
	switch {
	case a.turn.Refusal != "", a.finish == "content_filter":
		return model.Refused, cmp.Or(a.turn.Refusal, a.finish)
	case a.finish == "length":
		return model.CutOff, ""
	case a.finish == "tool_calls", a.finish == "stop" && len(a.turn.Calls) > 0: // local servers say "stop" with calls too
		return model.Called, ""
	case a.finish == "stop":
		return model.Ended, ""
	}
	return model.Unknown, a.finish
}

// tokens returns the usage, with an estimate for any count that the server left out.
func (a *answer) tokens(requestBytes int) model.Usage {
	prompt := cmp.Or(max(0, a.usage.Prompt), httpcall.Estimate(requestBytes))
	cached := min(max(0, a.usage.Details.Cached), prompt)
	return model.Usage{Input: prompt - cached, CacheRead: cached, Output: cmp.Or(max(0, a.usage.Completion), httpcall.Estimate(a.size()))}
}
