package example_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

const (
	good   = "Be brisk."
	better = "Name the people who are harmed before anything else."
)

// debater writes a longer opening for a better prompt, and as the judge prefers the longer one.
func debater(request model.Request) modeltest.Turn {
	asked := request.Messages[0].Text
	switch {
	case buildtest.Offers(request, "propose"):
		idea := map[bool]string{true: good, false: better}[strings.Contains(asked, "proposal 1\n")]
		return buildtest.Turn(modeltest.Call("propose", struct {
			Note  string              `json:"note"`
			Edits []map[string]string `json:"edits"`
		}{idea, []map[string]string{{"path": "prompts/brief.md", "old": "", "new": idea}}}))
	case buildtest.Offers(request, "decide"):
		_, rest, _ := strings.Cut(asked, "<first>")
		first, rest, _ := strings.Cut(rest, "</first>\n\n<second>")
		second, _, _ := strings.Cut(rest, "</second>")
		winner := map[bool]string{true: "first", false: "second"}[len(first) > len(second)]
		return buildtest.Turn(modeltest.Call("decide", map[string]string{"winner": winner, "reason": "It says more."}))
	case strings.Contains(request.System, better):
		return modeltest.Turn{Text: "Users are harmed, and that needs your answer."}
	case strings.Contains(request.System, good):
		return modeltest.Turn{Text: "Something needs your answer."}
	case strings.Contains(request.System, "opening of a briefing"):
		return modeltest.Turn{Text: "Something is wrong."}
	}
	return modeltest.Turn{Text: "Hello."}
}

// Both proposals beat the incumbent in every debate, and the first is cheaper. Only their own debates put the second ahead.
func TestEloPicksTheWinnerOfTheBuiltInBriefingSuite(t *testing.T) {
	freshHome(t)
	t.Setenv("SATURDAY_MODEL_URL", modeltest.Serve(t, debater).URL)
	r, _ := optimize(t, "briefing", "--model", "compatible/m", "--rounds", "1", "-k", "2")
	if winner := read(t, r.Files, "prompts/brief.md"); !strings.Contains(winner, better) {
		t.Errorf("the winner is:\n%s", winner)
	}
	if listed, _ := run(t, 0, "adopt", r.Search); !strings.Contains(listed, "prompts/brief.md") || strings.Contains(listed, "ignored") {
		t.Errorf("adopting said:\n%s", listed)
	}
}
