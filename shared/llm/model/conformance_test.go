package model_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestTextAndUsage(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		usage := model.Usage{Input: 11, CacheRead: 700, Output: 13}
		m, server := p.playing(t, modeltest.Turn{Text: "Là: \"a < b\"\n", Usage: &usage})
		reply := ask(t, m, question())
		if reply.Message.Role != model.Assistant || reply.Message.Text != "Là: \"a < b\"\n" || reply.Stop != model.Ended || reply.Usage != usage {
			t.Errorf("reply = %+v", reply)
		}
		if got := server.Requests(); !reflect.DeepEqual(got, []model.Request{question()}) {
			t.Errorf("the server read %+v", got)
		}
	})
}

func TestParallelCallsAreAnsweredTogether(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		calls := []model.Call{{ID: "a", Name: "read", Arguments: `{"path":"é.go"}`}, {ID: "b", Name: "read", Arguments: `{}`}}
		m, server := p.playing(t, modeltest.Turn{Text: "Looking.", Calls: calls}, modeltest.Turn{Text: "Done."})
		request := question()
		reply := ask(t, m, request)
		if reply.Stop != model.Called || !slices.Equal(reply.Message.Calls, calls) {
			t.Fatalf("reply = %+v", reply)
		}
		request.Messages = append(request.Messages, reply.Message, model.Message{Role: model.User, Text: "Two turns are left.",
			Results: []model.Result{{CallID: "a", Text: "package é"}, {CallID: "b", Text: "no path", Failed: true}}})
		ask(t, m, request)
		request.Messages[1].Raw = nil
		if got := server.Requests()[1]; !reflect.DeepEqual(got, request) {
			t.Errorf("the server read %+v, want %+v", got, request)
		}
	})
}

func TestACheckpointKeepsTheThinking(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		turn := modeltest.Turn{Text: "<b> & \u2028", Calls: []model.Call{read("a<b.go")}}
		_, server := p.playing(t, turn, turn, turn)
		var body string
		url := tap(t, server, &body)
		request := question()
		for range 3 {
			saved, err := json.MarshalIndent(answered(request, ask(t, p.at(url), request), "text"), "", " ")
			request = model.Request{}
			if err != nil || json.Unmarshal(saved, &request) != nil {
				t.Fatalf("the checkpoint does not load: %v", err)
			}
		}
		thinking := map[provider]string{atAnthropic: `"thinking":""`, atBedrock: `"thinking":""`, atOpenAI: `"encrypted_content":"`, atCompatible: `"tool_calls"`}
		if n := strings.Count(body, thinking[p]); n != 2 {
			t.Errorf("%s was sent back %d times, want 2: %s", thinking[p], n, body)
		}
	})
}

func TestAConversationResumesWithAnotherProvider(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for _, next := range providers() {
			first, server := p.playing(t, modeltest.Turn{Text: "Looking.", Calls: []model.Call{read("a.go")}}, modeltest.Turn{})
			ask(t, next.at(server.URL), answered(question(), ask(t, first, question()), "text"))
			if got := server.Requests()[1].Messages[1]; got.Text != "Looking." || len(got.Calls) != 1 {
				t.Errorf("%s sent %+v", next, got)
			}
		}
	})
}

func TestEmptyRepliesAndResultsCanBeSentBack(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		m, _ := p.playing(t, modeltest.Turn{}, modeltest.Turn{Calls: []model.Call{read("empty")}}, modeltest.Turn{Text: "Done."})
		request := answered(question(), ask(t, m, question()), "Call a tool.")
		request = answered(request, ask(t, m, request), "")
		if reply := ask(t, m, request); reply.Message.Text != "Done." {
			t.Errorf("reply = %+v", reply)
		}
	})
}

func TestAnUnfinishedTurnHasNoCallsToRun(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for sent, want := range map[model.Stop]model.Stop{model.CutOff: model.CutOff, model.Refused: model.Refused, "sunspots": model.Unknown} {
			m, _ := p.playing(t, modeltest.Turn{Stop: sent, Calls: []model.Call{read("whole.go"), read("cut.go")}})
			reply := ask(t, m, question())
			if reply.Stop != want || reply.Message.Calls != nil || reply.Message.Raw != nil || reply.Usage.Output == 0 {
				t.Errorf("%s: reply = %+v", sent, reply)
			}
			if want == model.Refused && reply.Detail == "" || want == model.Unknown && reply.Detail != "sunspots" {
				t.Errorf("%s: detail = %q", sent, reply.Detail)
			}
		}
	})
}

func TestAnUnansweredCallIsRefused(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		m, _ := p.playing(t, modeltest.Turn{Calls: []model.Call{read("a.go"), read("b.go")}}, modeltest.Turn{})
		request := answered(question(), ask(t, m, question()), "text")
		request.Messages[2].Results = request.Messages[2].Results[:1]
		if failure := askInVain(t, m, request); failure.Status != 400 || !strings.Contains(failure.Message, "has no result") {
			t.Errorf("failure = %+v", failure)
		}
	})
}

func TestTheEnvironmentIsNotRead(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		m, server := p.playing(t, modeltest.Turn{})
		decoy := modeltest.Serve(t, modeltest.Sequence())
		for _, vendor := range []string{"ANTHROPIC", "OPENAI"} {
			t.Setenv(vendor+"_BASE_URL", decoy.URL)
			t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: ambient")
			for _, name := range []string{"_API_KEY", "_AUTH_TOKEN", "_ADMIN_KEY", "_ORG_ID", "_PROJECT_ID"} {
				t.Setenv(vendor+name, "ambient")
			}
		}
		t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "ambient")
		ask(t, m, question())
		if header := fmt.Sprint(server.Exchanges()[0].Header); strings.Contains(header, "ambient") || !strings.Contains(header, ownersKey) {
			t.Errorf("header = %s", header)
		}
	})
}
