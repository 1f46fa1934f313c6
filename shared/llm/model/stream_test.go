package model_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// The paths and headers are those that the vendors' Go SDKs send.
func TestRequestsAreAddressedAsTheVendorsExpect(t *testing.T) {
	const bearer = "Bearer " + ownersKey
	wanted := map[provider]struct{ path, version, authorization string }{
		atAnthropic:  {"/gateway/v1/messages", "2026-10-21", bearer},
		atBedrock:    {"/gateway/v1/messages", "2026-10-21", "AWS4-HMAC-SHA256 Credential=" + ownersKey},
		atOpenAI:     {"/gateway/responses", "", bearer},
		atCompatible: {"/gateway/chat/completions", "", bearer},
	}
	eachProvider(t, func(t *testing.T, p provider) {
		_, server := p.playing(t, modeltest.Turn{}, modeltest.Turn{})
		url := listen(t, func(w http.ResponseWriter, r *http.Request) {
			if want := wanted[p]; r.URL.Path != want.path || r.Header.Get("Anthropic-Version") != want.version ||
				!strings.HasPrefix(r.Header.Get("Authorization"), want.authorization) || r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("%s came with %v", r.URL, r.Header)
			}
			server.ServeHTTP(w, r)
		})
		ask(t, p.at(url+"/gateway"), question())
		ask(t, p.at(url+"/gateway/"), question())
	})
}

func TestAStreamsFramingDoesNotChangeTheReply(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		turn := modeltest.Turn{Text: strings.Repeat("long é ", 30_000), Calls: []model.Call{{ID: "a", Name: "read", Arguments: `{"path":"a"}`}}}
		m, _ := p.playing(t, turn)
		want := ask(t, m, question())
		for name, framing := range map[string]*strings.Replacer{
			"CRLF":        strings.NewReplacer("\n", "\r\n"),
			"keep-alives": strings.NewReplacer("\n\n", "\n\n: still working\n\n\nevent: ping\n\n"),
			"no space":    strings.NewReplacer("data: ", "data:"),
		} {
			_, server := p.playing(t, turn)
			url := listen(t, func(w http.ResponseWriter, r *http.Request) {
				plain := httptest.NewRecorder()
				server.ServeHTTP(plain, r)
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = io.WriteString(w, framing.Replace(plain.Body.String()))
			})
			if got := ask(t, p.at(url), question()); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %d bytes of text, calls %v and usage %+v", name, len(got.Message.Text), got.Message.Calls, got.Usage)
			}
		}
	})
}

func TestAnEventThatIsNotJSONBreaksTheReply(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		if failure := askInVain(t, p.hearing(t, events(`{"type":"message_stop"`)), question()); !failure.Billed || !strings.Contains(failure.Message, "not valid JSON") {
			t.Errorf("failure = %+v", failure)
		}
	})
}

func TestAnthropicsBlocksAreJoinedByIndex(t *testing.T) {
	start := func(index int, block string) string {
		return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block)
	}
	add := func(index int, delta string) string {
		return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta)
	}
	reply := ask(t, atAnthropic.hearing(t, events(
		`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":5,"cache_read_input_tokens":7,"output_tokens":1}}}`,
		start(0, `{"type":"thinking","thinking":"","signature":"","new":[1]}`), start(1, `{"type":"tool_use","id":"a","name":"finish","input":{}}`),
		add(0, `{"thinking":"Hm"}`), add(1, `{"partial_json":""}`), add(0, `{"thinking":"m."}`), add(0, `{"signature":"sig"}`),
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":6,"cache_read_input_tokens":null,"output_tokens":9}}`,
		`{"type":"message_stop"}`)), question())
	const kept = `{"messages":[{"type":"thinking","thinking":"Hmm.","signature":"sig","new":[1]},{"type":"tool_use","id":"a","name":"finish","input":{}}]}`
	if string(reply.Message.Raw) != kept || reply.Message.Calls[0].Arguments != "{}" || reply.Usage != (model.Usage{Input: 6, CacheRead: 7, Output: 9}) {
		t.Errorf("reply = %+v, kept as %s", reply, reply.Message.Raw)
	}
	if failure := askInVain(t, atAnthropic.hearing(t, events(add(0, `{"text":"a"}`))), question()); !strings.Contains(failure.Message, "out of order") {
		t.Errorf("failure = %+v", failure)
	}
}
