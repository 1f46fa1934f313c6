package compatible

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// turn is a message, or a piece of one, with the reasoning fields that various servers want back.
type turn struct {
	Role             model.Role        `json:"role"`
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal,omitempty"`
	CallID           string            `json:"tool_call_id,omitempty"`
	Calls            []toolCall        `json:"tool_calls,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"` // DeepSeek wants even an empty one back
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

func (t turn) reasoningContent() string { return *cmp.Or(t.ReasoningContent, new("")) }

type toolCall struct {
	Index    *int            `json:"index,omitempty"`
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function function        `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

type chunk struct {
	Choices []struct {
		Delta   turn   `json:"delta"`
		Message *turn  `json:"message"` // from a server that does not stream
		Finish  string `json:"finish_reason"`
	} `json:"choices"`
}

// answer joins the chunks of a stream into one turn.
type answer struct {
	turn   turn
	finish string
	usage  gjson.Result
}

func (a *answer) add(event gjson.Result) error {
	var next chunk
	if err := json.Unmarshal([]byte(event.Raw), &next); err != nil {
		return fmt.Errorf("not a chat completion: %w", err)
	}
	if usage := event.Get("usage"); usage.IsObject() {
		a.usage = usage
	}
	if len(next.Choices) == 0 {
		return nil
	}
	choice := next.Choices[0]
	a.finish = cmp.Or(choice.Finish, a.finish)
	if choice.Message != nil {
		a.turn = *choice.Message
		return nil
	}
	a.turn.Content.add(choice.Delta.Content)
	a.turn.Refusal += choice.Delta.Refusal
	a.turn.Reasoning += choice.Delta.Reasoning
	if piece := choice.Delta.ReasoningContent; piece != nil {
		a.turn.ReasoningContent = new(a.turn.reasoningContent() + *piece)
	}
	for _, fragment := range choice.Delta.ReasoningDetails {
		a.turn.ReasoningDetails = joinDetail(a.turn.ReasoningDetails, fragment)
	}
	for _, piece := range choice.Delta.Calls {
		a.addCall(piece)
	}
	return nil
}

func (a *answer) addCall(piece toolCall) {
	for i, call := range slices.Backward(a.turn.Calls) {
		if piece.continues(call) {
			a.turn.Calls[i].ID = cmp.Or(call.ID, piece.ID)
			if len(piece.Extra) > len(call.Extra) {
				a.turn.Calls[i].Extra = piece.Extra
			}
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
	size := sizeOfParts(a.turn.Content.asParts()) + len(a.turn.Refusal) + len(a.turn.Reasoning) + len(a.turn.reasoningContent())
	for _, call := range a.turn.Calls {
		size += len(call.Function.Name) + len(call.Function.Arguments)
	}
	return size
}

// reply needs the request's size to estimate usage. The turn is kept with the prompt's count, for promptWasCut.
func (a *answer) reply(request model.Request, requestBytes int) model.Reply {
	reply := model.Reply{Message: model.Message{Text: a.turn.Content.text}, Usage: a.tokens(requestBytes)}
	reply.Stop, reply.Detail = a.stop()
	counted := a.count("prompt_tokens")
	if promptWasCut(request, counted) {
		reply.Stop = model.Overflow
		reply.Detail = fmt.Sprintf("the server cut the prompt to %d tokens without saying so; give it a larger context, and state that as context_size", counted)
	}
	a.turn.Role, a.turn.CallID = model.Assistant, ""
	taken := map[string]bool{"": true}
	for i, sent := range a.turn.Calls {
		call := model.Call{ID: sent.ID, Name: sent.Function.Name, Arguments: cmp.Or(string(sent.Function.Arguments), "{}")}
		if taken[call.ID] {
			call.ID = fmt.Sprintf("call_%d_%d", len(request.Messages), i)
		}
		taken[call.ID] = true
		reply.Message.Calls = append(reply.Message.Calls, call)
		a.turn.Calls[i] = toolCall{ID: call.ID, Type: "function", Function: function{call.Name, arguments(httpcall.Arguments(call))}, Extra: sent.Extra}
	}
	reply.Message.Raw = format.Keep([]json.RawMessage{httpcall.Encode(a.turn), httpcall.Encode(counted)})
	return reply
}

func (a *answer) stop() (model.Stop, string) {
	switch {
	case a.turn.Refusal != "", a.finish == "content_filter":
		return model.Refused, cmp.Or(a.turn.Refusal, a.finish)
	case a.finish == "length":
		return model.CutOff, ""
	case a.finish == "model_length": // Mistral
		return model.Overflow, ""
	case a.finish == "tool_calls", a.finish == "stop" && len(a.turn.Calls) > 0: // local servers say "stop" with calls too
		return model.Called, ""
	case a.finish == "stop":
		return model.Ended, ""
	}
	return model.Unknown, a.finish
}
