package brief_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/brief"
)

func summarise(t *testing.T, b briefing.Briefing, script modeltest.Script) (string, bool) {
	run := agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}, Cap: money.Dollar})
	return brief.Summarise(t.Context(), run, harness.New(brief.Prompts()...), voice.Overlay{}, b)
}

func says(text string) modeltest.Script {
	return func(model.Request) modeltest.Turn { return modeltest.Turn{Text: text} }
}

func TestPlain(t *testing.T) {
	all := briefingtest.Sample().Findings
	for want, b := range map[string]briefing.Briefing{
		"Nothing new needs your call in shop.": {Status: briefing.Quiet, Findings: all[4:]},
		"There is one thing to decide in shop (high severity): A retried payment can charge the card twice.":              {Findings: all[:1]},
		"There are 2 things to decide in shop (both low severity). First up: The README links to a guide that has moved.": {Findings: all[2:]},
		"There are 3 things to decide in shop (1 high, 1 medium, 1 low). The most serious: A retried payment can charge the card twice. " +
			"Saturday fixed and merged 1 finding by itself.": briefingtest.Sample(),
		"Saturday has nothing new to ask about shop so far. The run did not finish, so this is partial and there may be more.": {Status: briefing.Incomplete},
		"Saturday has nothing new to ask about shop so far. This audit is partial; a later run goes on with what is unread.": {
			Status: briefing.Incomplete, IncompleteReasons: []briefing.IncompleteReason{{Progress: true}},
		},
	} {
		b.Name = "shop"
		if got := brief.Plain(b); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheModelSeesNoDroppedClaim(t *testing.T) {
	var seen string
	summarise(t, briefingtest.Sample(), func(r model.Request) modeltest.Turn {
		seen = fmt.Sprintf("%+v", r)
		return modeltest.Turn{Text: "Fine."}
	})
	for part, want := range map[string]bool{"opening of a briefing": true, "idempotency key": true, "renamed heading": true, briefingtest.Dropped: false} {
		if strings.Contains(seen, part) != want {
			t.Errorf("the model saw %q: %t", part, !want)
		}
	}
}

func TestASummaryIsHeldToTheFindings(t *testing.T) {
	b := briefingtest.Sample()
	b.Findings[0].Body += " It hit 1,200 orders in twenty-one days, 15% of them. See https://pay.example/retries."
	for text, want := range map[string]bool{
		"`Charge()` can bill a card twice (billing/charge.go:58).":   true,
		"Three findings wait, and two are mild, e.g. in README.md.":  true,
		"It hit 1200 orders in 21 days, 15 percent of them.":         true,
		"The bug in charge.go is known: https://pay.example/retries": true,
		"":                                      false,
		"It hit 120 orders.":                    false,
		"It hit 21% of orders.":                 false,
		"Seven customers were hit.":             false,
		"It went on for twenty-three days.":     false,
		"Thousands of customers were hit.":      false,
		"It can be redeemed 77 times.":          false,
		"Look at billing/refund.go.":            false,
		"Look at arge.go.":                      false,
		"The .env file is public.":              false,
		"`Refund` is wrong too.":                false,
		"`Char` is wrong too.":                  false,
		"See https://pay.example/login for it.": false,
		strings.Repeat("Words. ", 300):          false,
	} {
		got, narrated := summarise(t, b, says(text))
		if narrated != want || narrated && got != text || !narrated && got != brief.Plain(b) {
			t.Errorf("%.60q gave %.60q, narrated %t", text, got, narrated)
		}
	}
}

func TestCodeSaysWhenARunIsPartial(t *testing.T) {
	b := briefingtest.Sample()
	b.Status = briefing.Incomplete
	if got, narrated := summarise(t, b, says("A card can be charged twice.")); !narrated || !strings.Contains(got, "twice. The run did not finish") {
		t.Errorf("got %q, narrated %t", got, narrated)
	}
}

func TestFailureFallsBackToPlain(t *testing.T) {
	b := briefingtest.Sample()
	broken := func(model.Request) modeltest.Turn { return modeltest.Turn{Status: http.StatusBadRequest} }
	if got, narrated := summarise(t, b, broken); narrated || got != brief.Plain(b) {
		t.Errorf("with a broken model: %q", got)
	}
	if got, narrated := brief.Summarise(t.Context(), nil, harness.New(), voice.Overlay{}, b); narrated || got != brief.Plain(b) {
		t.Errorf("with no model: %q", got)
	}
}

func TestNoFindingsCostNothing(t *testing.T) {
	summarise(t, briefing.Briefing{Status: briefing.Quiet}, func(model.Request) modeltest.Turn {
		t.Error("the model was asked")
		return modeltest.Turn{}
	})
}
