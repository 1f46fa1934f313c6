package openai

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

func readReply(response gjson.Result, requestBytes int) (reply model.Reply) {
	reply.Usage = tokens(response, requestBytes)
	var pieces []json.RawMessage
	for _, item := range response.Get("output").Array() {
		pieces = append(pieces, json.RawMessage(item.Raw))
		switch item.Get("type").Str {
		case "message":
			readMessage(&reply, item)
		case "function_call":
			call := model.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: cmp.Or(item.Get("arguments").String(), "{}")}
			reply.Message.Calls = append(reply.Message.Calls, call)
		case "web_search_call":
			reply.Usage.Searches++
		}
	}
	if reply.Stop != model.Refused {
		reply.Stop, reply.Detail = stop(response, len(reply.Message.Calls))
	}
	// The API refuses reasoning that leads to nothing, so an empty reply is not sent back.
	if reply.Message.Text != "" || len(reply.Message.Calls) > 0 {
		reply.Message.Raw = format.Keep(pieces)
	}
	return reply
}

func readMessage(reply *model.Reply, message gjson.Result) {
	for _, part := range message.Get("content").Array() {
		reply.Message.Text += part.Get("text").Str
		if part.Get("type").Str == "refusal" {
			reply.Stop, reply.Detail = model.Refused, part.Get("refusal").Str
		}
		// An annotation marks the model's own text, so the citation has no passage from the page.
		for _, note := range part.Get(`annotations.#(type=="url_citation")#`).Array() {
			reply.Citations = append(reply.Citations, model.Citation{URL: note.Get("url").Str, Title: note.Get("title").Str})
		}
	}
}

func stop(response gjson.Result, calls int) (model.Stop, string) {
	switch status, reason := response.Get("status").Str, response.Get("incomplete_details.reason").Str; {
	case status == "completed" && calls > 0:
		return model.Called, ""
	case status == "completed":
		return model.Ended, ""
	case reason == "max_output_tokens":
		return model.CutOff, ""
	case reason == "content_filter":
		return model.Refused, reason
	default:
		return model.Unknown, cmp.Or(reason, status)
	}
}

// tokens returns the usage, with an estimate for any count that is missing. The input count includes cached tokens.
func tokens(response gjson.Result, requestBytes int) model.Usage {
	count := func(path string) int { return max(0, int(response.Get("usage."+path).Int())) }
	prompt := cmp.Or(count("input_tokens"), httpcall.Estimate(requestBytes))
	read := min(count("input_tokens_details.cached_tokens"), prompt)
	written := min(count("input_tokens_details.cache_write_tokens"), prompt-read)
	output := cmp.Or(count("output_tokens"), httpcall.Estimate(len(response.Get("output").Raw)))
	return model.Usage{Input: prompt - read - written, CacheRead: read, CacheWrite: written, Output: output}
}
