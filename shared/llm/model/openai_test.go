package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestOpenAICitesPagesButNoPassage(t *testing.T) {
	cited := []model.Citation{{URL: "https://example.com/advisory", Title: "Advisory"}}
	usage := model.Usage{Input: 1, CacheRead: 20, CacheWrite: 300, Output: 4, Searches: 1}
	m, server := atOpenAI.playing(t, modeltest.Turn{Text: "It is fixed.", Citations: cited, Usage: &usage}, modeltest.Turn{})
	request := question()
	request.WebSearches = 3
	reply := ask(t, m, request)
	if !slices.Equal(reply.Citations, cited) || reply.Usage != usage || server.Requests()[0].WebSearches != 3 {
		t.Errorf("reply = %+v", reply)
	}
	ask(t, m, answered(request, reply, "Go on."))
}

func TestAnErrorInOpenAIsStream(t *testing.T) {
	const begun = `{"type":"response.output_item.added"}`
	done := events(`{"type":"response.completed","response":{"status":"completed","output":[]}}`)
	for _, fault := range []string{
		`{"type":"error","code":"rate_limit_exceeded","message":"Trouble"}`,
		`{"type":"error","error":{"code":"server_error","message":"Trouble"}}`,
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Trouble"}}}`,
	} {
		if reply := ask(t, atOpenAI.hearing(t, events(fault), done), question()); reply.Stop != model.Ended || reply.Usage.Input == 0 {
			t.Errorf("after %s: reply = %+v", fault, reply)
		}
		if failure := askInVain(t, atOpenAI.hearing(t, events(begun, fault), done), question()); !failure.Billed || !strings.Contains(failure.Message, "Trouble") {
			t.Errorf("output, then %s: failure = %+v", fault, failure)
		}
	}
	full := events(`{"type":"error","error":{"code":"context_length_exceeded","message":"Too long"}}`)
	if reply := ask(t, atOpenAI.hearing(t, full), question()); reply.Stop != model.Overflow {
		t.Errorf("reply = %+v", reply)
	}
}
