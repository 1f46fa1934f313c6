package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
)

// encrypted stands for the opaque data that vendors want back untouched.
const encrypted = "c2VhbGVk"

func (m *messagesRequest) fault(turn Turn) string {
	const overloaded = 529
	kinds := map[int]string{
		http.StatusBadRequest: "invalid_request_error", http.StatusUnauthorized: "authentication_error",
		http.StatusTooManyRequests: "rate_limit_error", overloaded: "overloaded_error",
	}
	details := ""
	if turn.SpendLimit {
		details = `,"details":{"error_code":"enforced_spend_limit_reached"}`
	}
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s%s}}`, cmp.Or(kinds[turn.Status], "api_error"), encode(turn.Text), details)
}

func (m *messagesRequest) stream(turn Turn, usage model.Usage) (content, ending []string) {
	out := blockStream{events: []string{
		event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":{`+
			`"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,`+
			`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d},"output_tokens":1}}`,
			len(m.Messages), encode(m.Model), usage.Input, usage.CacheRead, usage.CacheWrite+usage.CacheWriteHour, usage.CacheWrite, usage.CacheWriteHour)),
		event("ping", ""),
		event("not_invented_yet", ""),
	}}
	// Thinking is always on, and its text is withheld.
	out.add(`{"type":"thinking","thinking":"","signature":""}`, fmt.Sprintf(`{"type":"signature_delta","signature":%q}`, m.prompt.digest()))
	out.addText(turn)
	for i, call := range turn.Calls {
		var deltas []string
		for _, piece := range turn.fragments(i) {
			deltas = append(deltas, fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(piece)))
		}
		out.add(fmt.Sprintf(`{"type":"tool_use","id":%s,"name":%s,"input":{}}`, encode(call.ID), encode(call.Name)), deltas...)
	}
	if turn.Stop == model.Paused {
		out.addSearch()
	}
	// Only message_stop is held back from a broken stream: the hardest break to notice.
	counts := fmt.Sprintf(`{"output_tokens":%d,"server_tool_use":{"web_search_requests":%d}}`, usage.Output, usage.Searches)
	return append(out.events, event("message_delta", `,"delta":`+stopDelta(turn.Stop)+`,"usage":`+counts)), []string{event("message_stop", "")}
}

func stopDelta(stop model.Stop) string {
	if stop == model.Refused {
		return `{"stop_reason":"refusal","stop_details":{"type":"refusal","category":"cyber"}}`
	}
	reasons := map[model.Stop]string{
		model.Ended: "end_turn", model.Called: "tool_use", model.Paused: "pause_turn", model.CutOff: "max_tokens",
		model.Malformed: "schema_enforcement_failed", model.Overflow: "model_context_window_exceeded",
	}
	return fmt.Sprintf(`{"stop_reason":%q}`, cmp.Or(reasons[stop], string(stop)))
}

type blockStream struct {
	events []string
	blocks int
}

func (s *blockStream) add(start string, deltas ...string) {
	index := fmt.Sprintf(`,"index":%d`, s.blocks)
	s.blocks++
	s.events = append(s.events, event("content_block_start", index+`,"content_block":`+start))
	for _, delta := range deltas {
		s.events = append(s.events, event("content_block_delta", index+`,"delta":`+delta))
	}
	s.events = append(s.events, event("content_block_stop", index))
}

func (s *blockStream) addSearch() {
	s.add(`{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{}}`, `{"type":"input_json_delta","partial_json":"{\"query\":\"q\"}"}`)
}

func (s *blockStream) addText(turn Turn) {
	var found, deltas []string
	for _, cited := range turn.Citations {
		page := fmt.Sprintf(`"url":%s,"title":%s`, encode(cited.URL), encode(cited.Title))
		found = append(found, fmt.Sprintf(`{"type":"web_search_result",%s,"encrypted_content":%q}`, page, encrypted))
		deltas = append(deltas, fmt.Sprintf(`{"type":"citations_delta","citation":{"type":"web_search_result_location",%s,"cited_text":%s,"encrypted_index":%q}}`,
			page, encode(cited.Text), encrypted))
	}
	if found != nil {
		s.addSearch()
		s.add(`{"type":"web_search_tool_result","tool_use_id":"srvtoolu_1","content":[` + strings.Join(found, ",") + `]}`)
	}
	if turn.Text == "" {
		return
	}
	for _, piece := range halves(turn.Text) {
		deltas = append(deltas, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(piece)))
	}
	s.add(`{"type":"text","text":""}`, deltas...)
}
