package brief_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/brief"
)

func TestASummaryThatFailsTheVoiceGuardIsRewrittenOnce(t *testing.T) {
	const (
		good     = "A retried payment can charge the card twice."
		banned   = "Kindly look at the retried payment."
		mannered = "This audit uncovered a crucial issue in the payment flow, highlighting the need for robust safeguards. " +
			"Moreover, addressing these challenges will ensure a seamless, secure, and dependable journey."
	)
	b := briefingtest.Sample()
	for _, c := range []struct {
		drafts     []string
		want, told string
	}{
		{[]string{good}, good, ""},
		{[]string{banned, good}, good, "Banned word"},
		{[]string{mannered, good}, good, "Inflated word"},
		{[]string{mannered, banned}, brief.Plain(b), "Inflated word"},
		{[]string{banned, "It struck 9000 cards."}, brief.Plain(b), "Banned word"},
	} {
		var asked []string
		script := modeltest.Script(func(r model.Request) modeltest.Turn {
			asked = append(asked, fmt.Sprintf("%+v", r))
			return modeltest.Turn{Text: c.drafts[min(len(asked), len(c.drafts))-1]}
		})
		run := agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}, Cap: money.Dollar})
		got, _ := brief.Summarise(t.Context(), run, harness.New(brief.Prompts()...), voice.Overlay{Words: []string{"kindly"}}, b)
		if got != c.want || len(asked) != len(c.drafts) || !strings.Contains(asked[len(asked)-1], c.told) {
			t.Errorf("%q: got %q after %d calls", c.drafts, got, len(asked))
		}
	}
}
