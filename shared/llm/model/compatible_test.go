package model_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

const stopped = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func TestALocalServersCallsAreUnderstood(t *testing.T) {
	const a, b = `"function":{"name":"read","arguments":"{\"path\":\"a\"}"}`, `"function":{"name":"read","arguments":"{\"path\":\"b\"}"}`
	for name, body := range map[string]string{
		"no ids or indexes": events(delta(`"tool_calls":[{`+a+`},{`+b+`}]`), stopped),
		"one id and index":  events(delta(`"tool_calls":[{"index":0,"id":"x",`+a+`}]`), delta(`"tool_calls":[{"index":0,"id":"x",`+b+`}]`), stopped),
		"not streamed":      `{"choices":[{"message":{"content":null,"tool_calls":[{` + a + `},{` + b + `}]},"finish_reason":"stop"}]}`,
	} {
		reply := ask(t, atCompatible.hearing(t, body), question())
		calls := reply.Message.Calls
		if reply.Stop != model.Called || len(calls) != 2 || calls[0].ID == calls[1].ID || calls[1].Arguments != `{"path":"b"}` {
			t.Fatalf("%s: reply = %+v", name, reply)
		}
		if reply.Usage.Input < len(question().System)/4 || reply.Usage.Output < 2*len(calls[1].Arguments)/4 {
			t.Errorf("%s: the missing usage was estimated at %+v", name, reply.Usage)
		}
		strict, _ := atCompatible.playing(t, modeltest.Turn{})
		ask(t, strict, answered(question(), reply, "text"))
	}
}

func TestReasoningGoesBackAndBrokenArgumentsDoNot(t *testing.T) {
	reply := ask(t, atCompatible.hearing(t, events(delta(`"reasoning_details":[{"data":"sealed"}]`),
		delta(`"tool_calls":[{"id":"x","function":{"name":"read","arguments":"{oops"}}]`), stopped)), question())
	if len(reply.Message.Calls) != 1 || reply.Message.Calls[0].Arguments != "{oops" {
		t.Fatalf("reply = %+v", reply)
	}
	var body string
	_, server := atCompatible.playing(t, modeltest.Turn{})
	ask(t, atCompatible.at(tap(t, server, &body)), answered(question(), reply, "That is not JSON."))
	if !strings.Contains(body, `"reasoning_details":[{"data":"sealed"}]`) || strings.Contains(body, "oops") {
		t.Errorf("sent %s", body)
	}
}

func TestAnErrorInsideA200(t *testing.T) {
	const upstream = `{"error":{"code":502,"message":"Upstream trouble"}}`
	fine := events(delta(`"content":"Here."`), stopped)
	if reply := ask(t, atCompatible.hearing(t, upstream, events(upstream), fine), question()); reply.Message.Text != "Here." {
		t.Errorf("reply = %+v", reply)
	}
	broke := atCompatible.hearing(t, `{"error":{"code":402,"message":"No credits"}}`, fine)
	if failure := askInVain(t, broke, question()); failure.Status != 402 || failure.Billed || failure.Passing {
		t.Errorf("failure = %+v", failure)
	}
	late := atCompatible.hearing(t, events(delta(`"content":"So"`), upstream), fine)
	if failure := askInVain(t, late, question()); !failure.Billed || !strings.Contains(failure.Message, "Upstream trouble") {
		t.Errorf("failure = %+v", failure)
	}
}
