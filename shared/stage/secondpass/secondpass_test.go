package secondpass_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

type hideToken struct{}

func (hideToken) Mask(text string) string { return strings.ReplaceAll(text, "tok_123", redact.Mask) }

func claim() finding.Finding {
	return finding.Finding{
		Topic: "changes", Title: "Every upload is refused", Body: "The limit is too low.", Fix: "Raise it.", Severity: finding.High, Doubt: "Run it.",
		Evidence: []finding.Evidence{{Path: "limit.py", Line: 2, Quote: "LIMIT = 5"}},
	}
}

// review has the model call rule with each of the arguments in turn, and then fall silent.
func review(t *testing.T, rulings ...string) *secondpass.Review {
	t.Helper()
	code := snapshot.FromFiles(map[string]string{"limit.py": "# deliberate\nLIMIT = 5\n"})
	var turns []modeltest.Turn
	for _, arguments := range rulings {
		turns = append(turns, modeltest.Turn{Calls: []model.Call{{Name: "rule", Arguments: arguments}}})
	}
	script := modeltest.Sequence(append(turns, modeltest.Turn{Text: "Hm."}, modeltest.Turn{Text: "Hm."})...)
	judge := secondpass.Judge{
		Evidence: evidence.Checker{Code: code, Mask: hideToken{}}, Explorer: repotools.Of(code, hideToken{}), Harness: harness.New(secondpass.Prompts()...),
		Before: snapshot.FromFiles(map[string]string{"limit.py": "LIMIT = 500\n"}),
		Agent:  agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}}),
	}
	earlier := finding.Rejection{Finding: finding.Finding{ID: "old", Title: "Uploads are small"}, Reason: "tok_123 needs that"}
	r, err := judge.Begin(t.Context(), secondpass.Question{Claim: claim(), Similar: []finding.Rejection{earlier}, Doubts: []string{"37 is not cited"}})
	if err == nil {
		err = judge.Run(t.Context(), r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheOpeningShowsTheClaimItsCodeAndWhatChanged(t *testing.T) {
	opening := review(t).Conversation.Messages[0].Text
	for _, want := range []string{"Every upload is refused", "Run it.", "1\t# deliberate", "LIMIT = 500", "37 is not cited", "id old", redact.Mask + " needs that"} {
		if !strings.Contains(opening, want) {
			t.Errorf("%q is not in:\n%s", want, opening)
		}
	}
}

func TestOnlyAWellFormedRulingCounts(t *testing.T) {
	for arguments, want := range map[string]finding.Ruling{
		`{"verdict": " Confirmed", "reason": "Yes."}`:                   {Heard: true, Upheld: true},
		`{"verdict": "refuted", "reason": "No."}`:                       {Heard: true},
		`{"verdict": "confirmed", "reason": "Yes.", "same_as": "old"}`:  {Heard: true, Upheld: true, SameAs: "old"},
		`{"verdict": "confirmed", "reason": "Yes.", "same_as": "made"}`: {},
		`{"verdict": "probably", "reason": "Yes."}`:                     {},
		`{"verdict": "confirmed", "reason": " "}`:                       {},
	} {
		if got := review(t, arguments).Ruling(); got.Heard != want.Heard || got.Upheld != want.Upheld || got.SameAs != want.SameAs {
			t.Errorf("%s gave %+v", arguments, got)
		}
	}
}

func TestARulingCorrectsTheWordingAndNeverRaisesTheSeverity(t *testing.T) {
	got := review(t, `{"verdict": "confirmed", "reason": "Half holds.", "title": "Large uploads with tok_123 are refused", "severity": "critical", "reach": "few"}`).Ruling().Correct(claim())
	if got.Title != "Large uploads with "+redact.Mask+" are refused" || got.Body != claim().Body || got.Severity != finding.High || got.Reach != finding.Few || got.Doubt != "" {
		t.Errorf("got %+v", got)
	}
}
