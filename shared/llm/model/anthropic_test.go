package model_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestAnthropicsOwnStops(t *testing.T) {
	for _, stop := range []model.Stop{model.Malformed, model.Overflow} {
		m, _ := atAnthropic.playing(t, modeltest.Turn{Stop: stop, Calls: []model.Call{read("a.go")}})
		if reply := ask(t, m, question()); reply.Stop != stop || reply.Message.Calls != nil {
			t.Errorf("%s: reply = %+v", stop, reply)
		}
	}
}

func TestAPausedSearchGoesOnWithItsCitations(t *testing.T) {
	cited := []model.Citation{{URL: "https://example.com/advisory", Title: "Advisory", Text: "Fixed in 1.2."}}
	m, server := atAnthropic.playing(t, modeltest.Turn{Text: "It is fixed.", Citations: cited, Stop: model.Paused}, modeltest.Turn{Text: "Done."})
	request := question()
	request.WebSearches = 3
	reply := ask(t, m, request)
	if reply.Stop != model.Paused || !slices.Equal(reply.Citations, cited) || reply.Usage.Searches != 1 || server.Requests()[0].WebSearches != 3 {
		t.Fatalf("reply = %+v", reply)
	}
	request.Messages = append(request.Messages, reply.Message)
	ask(t, m, request)

	if failure := askInVain(t, atBedrock.at(server.URL), request); !strings.Contains(failure.Message, "has no web search") {
		t.Errorf("failure = %+v", failure)
	}
}

func TestThinkingIsBoundToWhatCameBefore(t *testing.T) {
	for name, change := range map[string]func(*model.Request){
		"system":  func(r *model.Request) { r.System += " It is noon." },
		"tools":   func(r *model.Request) { r.Tools = nil },
		"history": func(r *model.Request) { r.Messages[0].Text = "trimmed" },
	} {
		m, _ := atAnthropic.playing(t, modeltest.Turn{Text: "Hm."}, modeltest.Turn{})
		request := answered(question(), ask(t, m, question()), "Go on.")
		change(&request)
		if failure := askInVain(t, m, request); failure.Status != 400 || !strings.Contains(failure.Message, "thinking") {
			t.Errorf("%s: failure = %+v", name, failure)
		}
	}
}

func TestAnErrorInAnthropicsStreamIsBilledOnlyAfterOutput(t *testing.T) {
	const start, overloaded = `{"type":"message_start","message":{"content":[]}}`, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	early := atAnthropic.hearing(t, events(start, overloaded))
	if failure := askInVain(t, early, question()); failure.Billed || failure.Status != 529 || !failure.Passing || early.waits == nil {
		t.Errorf("failure = %+v after waits %v", failure, early.waits)
	}
	late := atAnthropic.hearing(t, events(start, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"So"}}`, overloaded))
	if failure := askInVain(t, late, question()); !failure.Billed || !failure.Passing || !strings.Contains(failure.Message, "Overloaded") {
		t.Errorf("failure = %+v", failure)
	}
}

func TestEachTurnReadsTheLastFromTheCache(t *testing.T) {
	for _, c := range []struct {
		hour, hits bool
		gap        time.Duration
	}{
		{gap: 4 * time.Minute, hits: true},
		{gap: 6 * time.Minute},
		{gap: 50 * time.Minute, hour: true, hits: true},
		{gap: 61 * time.Minute, hour: true},
	} {
		// Thirty calls and their results put the last request's end far outside the look-back of the newest mark.
		server := modeltest.Serve(t, func(model.Request) modeltest.Turn {
			return modeltest.Turn{Calls: slices.Repeat([]model.Call{read("a.go")}, 30)}
		})
		var elapsed atomic.Int64
		server.Now = func() time.Time { return time.Unix(0, elapsed.Add(int64(c.gap))) }
		m := anthropic.New(anthropic.Options{Endpoint: model.Endpoint{ID: "claude", URL: server.URL}, HourCache: c.hour})
		request := question()
		request.Messages[0].Text = strings.Repeat("word ", 4000)
		cached := 0
		for turn := range 4 {
			reply := ask(t, m, request)
			want := model.Usage{CacheRead: cached, CacheWrite: reply.Usage.Prompt() - cached, Output: reply.Usage.Output}
			if c.hour {
				want.CacheWrite, want.CacheWriteHour = 0, want.CacheWrite
			}
			if reply.Usage != want || server.Exchanges()[turn].Usage != want {
				t.Errorf("%+v, turn %d: usage = %+v, want %+v", c, turn, reply.Usage, want)
			}
			if c.hits {
				cached = reply.Usage.Prompt()
			}
			request = answered(request, reply, "package a")
		}
	}
}
