package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Writes     struct {
		Hour int `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Tools struct {
		Searches int `json:"web_search_requests"`
	} `json:"server_tool_use"`
}

// streamedBlock is a content block: the JSON that opened it, and the sum of its deltas.
type streamedBlock struct {
	start                            json.RawMessage
	text, thinking, signature, input string
	citations                        []json.RawMessage
}

// answer joins the events of a stream into one turn.
type answer struct {
	blocks []streamedBlock
	usage  usage
	ending gjson.Result // holds the reason for stopping
}

func readReply(attempt *httpcall.Attempt) (model.Reply, error) {
	var a answer
	for event, err := range attempt.Events {
		if err != nil {
			return model.Reply{}, err
		}
		if event.Get("type").Str == "message_stop" {
			return a.reply(), nil
		}
		if err := a.add(event); err != nil {
			return model.Reply{}, err
		}
		attempt.HasOutput = len(a.blocks) > 0
	}
	return model.Reply{}, httpcall.ErrUnfinished
}

// add ignores an event of an unknown type. Token counts are running totals, so a later one replaces an earlier one.
func (a *answer) add(event gjson.Result) error {
	switch kind, index := event.Get("type").Str, int(event.Get("index").Int()); {
	case kind == "message_start":
		for _, whole := range event.Get("message.content").Array() {
			a.blocks = append(a.blocks, streamedBlock{start: []byte(whole.Raw)})
		}
		return json.Unmarshal([]byte(cmp.Or(event.Get("message.usage").Raw, "{}")), &a.usage)
	case kind == "message_delta":
		a.ending = event.Get("delta")
		return json.Unmarshal([]byte(cmp.Or(event.Get("usage").Raw, "{}")), &a.usage)
	case kind == "content_block_start" && index == len(a.blocks):
		a.blocks = append(a.blocks, streamedBlock{start: []byte(event.Get("content_block").Raw)})
	case kind == "content_block_delta" && index >= 0 && index < len(a.blocks):
		b, delta := &a.blocks[index], event.Get("delta")
		b.text += delta.Get("text").Str
		b.thinking += delta.Get("thinking").Str
		b.signature += delta.Get("signature").Str
		b.input += delta.Get("partial_json").Str
		if cited := delta.Get("citation"); cited.IsObject() {
			b.citations = append(b.citations, []byte(cited.Raw))
		}
	case kind == "content_block_start", kind == "content_block_delta":
		return fmt.Errorf("content block %d came out of order", index)
	}
	return nil
}

// whole applies the deltas to the opening JSON. Every other field stays as it came, because the API wants it back.
func (b *streamedBlock) whole() json.RawMessage {
	whole := b.start
	set := func(path string, value []byte) { whole, _ = sjson.SetRawBytes(whole, path, value) } // it fails only on a bad path
	for _, field := range [][2]string{{"text", b.text}, {"thinking", b.thinking}, {"signature", b.signature}} {
		if name, added := field[0], field[1]; added != "" {
			set(name, httpcall.Encode(gjson.GetBytes(b.start, name).Str+added))
		}
	}
	if json.Valid([]byte(b.input)) { // a call that was cut off keeps the empty input that opened it
		set("input", []byte(b.input))
	}
	if b.citations != nil {
		set("citations", httpcall.Encode(b.citations))
	}
	return whole
}

func (a *answer) reply() (reply model.Reply) {
	var pieces []json.RawMessage
	for _, streamed := range a.blocks {
		whole := streamed.whole()
		pieces = append(pieces, whole)
		b := gjson.ParseBytes(whole)
		reply.Message.Text += b.Get("text").Str
		if b.Get("type").Str == "tool_use" {
			reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: b.Get("id").Str, Name: b.Get("name").Str, Arguments: b.Get("input").Raw})
		}
		for _, cited := range b.Get("citations").Array() {
			reply.Citations = append(reply.Citations, model.Citation{URL: cited.Get("url").Str, Title: cited.Get("title").Str, Text: cited.Get("cited_text").Str})
		}
	}
	u := a.usage
	reply.Usage = model.Usage{
		Input: u.Input, CacheRead: u.CacheRead, Output: u.Output, Searches: u.Tools.Searches,
		CacheWrite: max(0, u.CacheWrite-u.Writes.Hour), CacheWriteHour: u.Writes.Hour,
	}
	reply.Stop, reply.Detail = stop(a.ending)
	reply.Message.Raw = format.Keep(pieces)
	return reply
}

func stop(ending gjson.Result) (model.Stop, string) {
	reason := ending.Get("stop_reason").Str
	switch reason {
	case "end_turn", "stop_sequence":
		return model.Ended, ""
	case "tool_use":
		return model.Called, ""
	case "pause_turn":
		return model.Paused, ""
	case "max_tokens":
		return model.CutOff, ""
	case "schema_enforcement_failed":
		return model.Malformed, ""
	case "model_context_window_exceeded":
		return model.Overflow, ""
	case "refusal":
		return model.Refused, strings.TrimSpace(ending.Get("stop_details.category").Str + " " + ending.Get("stop_details.explanation").Str)
	}
	return model.Unknown, reason
}
