package model_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
	"github.com/saturday/saturday/shared/llm/model/compatible"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func eachDialect(t *testing.T, turns []modeltest.Turn, test func(*testing.T, *client, *modeltest.Server)) {
	for _, dialect := range modeltest.Dialects() {
		t.Run(string(dialect), func(t *testing.T) {
			m, server := atCompatible.playing(t, turns...)
			server.Dialect = dialect
			test(t, m, server)
		})
	}
}

func TestEachServerGetsBackWhatItRequires(t *testing.T) {
	turn := modeltest.Turn{Text: "Reading.", Calls: []model.Call{read("a.go"), read("b.go")}}
	eachDialect(t, []modeltest.Turn{turn, turn, turn}, func(t *testing.T, m *client, server *modeltest.Server) {
		request := question()
		for range 3 {
			reply := ask(t, m, request)
			if calls := reply.Message.Calls; reply.Message.Text != "Reading." || len(calls) != 2 || calls[1].Arguments != `{"path":"b.go"}` {
				t.Fatalf("reply = %+v", reply)
			}
			request = answered(request, reply, "package a")
			request.Messages[len(request.Messages)-1].Text = "A cap is near."
		}
		if last := fmt.Sprint(server.Requests()[2].Messages); strings.Count(last, "A cap is near.") != 2 {
			t.Errorf("the server heard %s", last)
		}
	})
}

func TestEachServersUsageIsCountedWhole(t *testing.T) {
	usage := model.Usage{Input: 700, CacheRead: 300, Output: 16_000, Charged: 32 * money.Cent}
	eachDialect(t, []modeltest.Turn{{Usage: &usage}}, func(t *testing.T, m *client, server *modeltest.Server) {
		want, cost := usage, usage.Charged
		if server.Dialect != modeltest.OpenRouter && server.Dialect != modeltest.XAI {
			want.Charged, cost = 0, 0
		}
		if got := ask(t, m, question()).Usage; got != want || (model.Price{}).Cost(got) != cost {
			t.Errorf("usage = %+v, want %+v", got, want)
		}
	})
	for fields, want := range map[string]model.Usage{
		`"completion_tokens":5,"completion_tokens_details":{"reasoning_tokens":900}`:                    {Input: 9, Output: 905},
		`"completion_tokens":5,"cost":0.01,"is_byok":true,"cost_details":{"upstream_inference_cost":1}`: {Input: 9, Output: 5, Charged: 101 * money.Cent},
		`"completion_tokens":5,"cost":-3,"total_tokens":null`:                                           {Input: 9, Output: 5},
	} {
		if got := ask(t, atCompatible.hearing(t, events(stopped, `{"usage":{"prompt_tokens":9,`+fields+`}}`)), question()).Usage; got != want {
			t.Errorf("%s gave %+v", fields, got)
		}
	}
}

func TestAPromptThatDoesNotFitIsNeverAnswered(t *testing.T) {
	eachDialect(t, []modeltest.Turn{{Text: "Nothing found."}}, func(t *testing.T, m *client, server *modeltest.Server) {
		server.ContextSize = 4096
		request := question()
		request.Messages[0].Text = strings.Repeat("if err != nil { return err }\n", 2000)
		if reply := ask(t, m, request); reply.Stop != model.Overflow || !strings.Contains(reply.Detail, "4096") {
			t.Errorf("reply = %+v", reply)
		}
	})
	for _, message := range []string{"Input is too long for requested model.", "The model returned the following errors: prompt is too long: 9 > 8"} {
		m, _ := atBedrock.playing(t, modeltest.Turn{Status: 400, Text: message})
		if reply := ask(t, m, question()); reply.Stop != model.Overflow {
			t.Errorf("%s: reply = %+v", message, reply)
		}
	}
}

func TestACountThatStopsGrowingMeansACutPrompt(t *testing.T) {
	for counts, want := range map[[2]int]model.Stop{{3900, 3000}: model.Overflow, {4096, 4096}: model.Overflow, {3900, 3950}: model.Ended} {
		m, _ := atCompatible.playing(t, modeltest.Turn{Calls: []model.Call{read("a")}, Usage: &model.Usage{Input: counts[0]}}, modeltest.Turn{Usage: &model.Usage{Input: counts[1]}})
		if reply := ask(t, m, answered(question(), ask(t, m, question()), "text")); reply.Stop != want {
			t.Errorf("%v: reply = %+v", counts, reply)
		}
	}
}

func TestEachServersOwnWordsReachTheOwner(t *testing.T) {
	eachDialect(t, []modeltest.Turn{{Status: 400, Text: "No such effort"}}, func(t *testing.T, m *client, _ *modeltest.Server) {
		if said := askInVain(t, m, question()).Message; !strings.Contains(said, "No such effort;") {
			t.Error(said)
		}
	})
}

func TestOnlyClaudeBehindAGatewayGetsCacheMarks(t *testing.T) {
	for id, want := range map[string]int{"anthropic/claude-opus-5.6": 3, "deepseek-chat": 0} {
		var body string
		_, server := atCompatible.playing(t, modeltest.Turn{Calls: []model.Call{read("a.go")}}, modeltest.Turn{})
		m := compatible.New(compatible.Options{Endpoint: model.Endpoint{ID: id, URL: tap(t, server, &body)}})
		ask(t, m, answered(question(), ask(t, m, question()), "package a"))
		if strings.Count(body, "cache_control") != want || server.Requests()[1].Messages[2].Results[0].Text != "package a" {
			t.Errorf("%s was sent %s", id, body)
		}
	}
}

func TestAKeyOfSeveralWorkspacesNeedsOneNamed(t *testing.T) {
	_, server := atAnthropic.playing(t, modeltest.Turn{})
	server.Workspace = "wrkspc_1"
	if failure := askInVain(t, atAnthropic.at(server.URL), question()); failure.Status != http.StatusBadRequest || !strings.Contains(failure.Message, "anthropic_workspace") {
		t.Errorf("failure = %+v", failure)
	}
	ask(t, anthropic.New(anthropic.Options{Endpoint: model.Endpoint{ID: "claude", URL: server.URL}, Workspace: "wrkspc_1"}), question())
}

func TestModelsThatCanThinkAdaptivelyAreAskedTo(t *testing.T) {
	for id, want := range map[string]bool{"claude-opus-4-7": true, "global.anthropic.claude-opus-5-6": true, "claude-haiku-4-5": false, "claude-3-7-sonnet": false} {
		var body string
		_, server := atAnthropic.playing(t, modeltest.Turn{})
		ask(t, anthropic.New(anthropic.Options{Endpoint: model.Endpoint{ID: id, URL: tap(t, server, &body)}}), question())
		if strings.Contains(body, `"thinking":{"type":"adaptive"}`) != want {
			t.Errorf("%s was sent %s", id, body)
		}
	}
}

func TestBedrockIsProbedWithOneToken(t *testing.T) {
	m, server := atBedrock.playing(t, modeltest.Turn{Stop: model.CutOff}, modeltest.Turn{Status: 403},
		modeltest.Turn{Status: 400, Text: "Invocation with on-demand throughput isn't supported. Retry with an inference profile."})
	for _, want := range []string{"<nil>", "use-case form", "global."} {
		if said := fmt.Sprint(m.Model.(model.Prober).Probe(t.Context())); !strings.Contains(said, want) || server.Requests()[0].MaxTokens != 1 {
			t.Errorf("got %s, want %s", said, want)
		}
	}
}
