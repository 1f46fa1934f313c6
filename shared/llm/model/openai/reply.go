package openai

import (
	"cmp"
	"encoding/json"

	"github.com/openai/openai-go/v3/responses"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

func readReply(response responses.Response, sent responses.ResponseNewParams) (reply model.Reply, err error) {
	reply.Usage = counted(response, sent)
	var pieces []json.RawMessage
	for _, item := range response.Output {
		pieces = append(pieces, json.RawMessage(item.RawJSON()))
		switch item.Type {
		case "message":
			readMessage(&reply, item.AsMessage())
		case "function_call":
			call := item.AsFunctionCall()
			reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: call.CallID, Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")})
		case "web_search_call":
			reply.Usage.Searches++
		}
	}
	if reply.Stop != model.Refused {
		reply.Stop, reply.Detail = stop(response, len(reply.Message.Calls))
	}
	// The API refuses reasoning that leads to nothing, so an empty reply is not sent back.
	if reply.Message.Text != "" || len(reply.Message.Calls) > 0 {
		reply.Message.Raw, err = format.Keep(pieces)
	}
	return reply, err
}

func readMessage(reply *model.Reply, message responses.ResponseOutputMessage) {
	for _, part := range message.Content {
		reply.Message.Text += part.Text
		if part.Type == "refusal" {
			reply.Stop, reply.Detail = model.Refused, part.Refusal
		}
		for _, note := range part.Annotations {
			// A note points into the model's words, not the page's, so the citation has no passage.
			if note.Type == "url_citation" {
				reply.Citations = append(reply.Citations, model.Citation{URL: note.URL, Title: note.Title})
			}
		}
	}
}

func stop(response responses.Response, calls int) (model.Stop, string) {
	switch reason := response.IncompleteDetails.Reason; {
	case response.Status == responses.ResponseStatusCompleted && calls > 0:
		return model.Called, ""
	case response.Status == responses.ResponseStatusCompleted:
		return model.Ended, ""
	case reason == "max_output_tokens":
		return model.CutOff, ""
	case reason == "content_filter":
		return model.Refused, reason
	default:
		return model.Unknown, cmp.Or(reason, string(response.Status))
	}
}

// counted splits the input tokens, which here include the cached ones.
func counted(response responses.Response, sent responses.ResponseNewParams) model.Usage {
	used := response.Usage
	prompt := int(used.InputTokens)
	if prompt <= 0 {
		body, _ := json.Marshal(sent) // it has just been sent, so it encodes
		prompt = httpcall.Estimate(len(body))
	}
	read := min(max(0, int(used.InputTokensDetails.CachedTokens)), prompt)
	written := min(max(0, int(used.InputTokensDetails.CacheWriteTokens)), prompt-read)
	return model.Usage{
		Input: prompt - read - written, CacheRead: read, CacheWrite: written,
		Output: cmp.Or(max(0, int(used.OutputTokens)), httpcall.Estimate(len(response.JSON.Output.Raw()))),
	}
}
