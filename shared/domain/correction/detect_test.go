package correction_test

import (
	"os"
	"testing"

	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/domain/correction"
)

func TestWhichRemarksCorrect(t *testing.T) {
	for remark, want := range map[correction.Remark]bool{
		{Text: "No, put it in the handler"}:                                 true,
		{Text: "You didn’t run the tests"}:                                  true,
		{Text: "The export still fails"}:                                    true,
		{Text: "There is a helper for that", Reply: "You're right, I see."}: true,
		{Text: "Use a table instead", Stopped: true}:                        true,
		{Text: "Use a table instead", Reply: "Good point."}:                 true,
		{Text: "What should we do next?"}:                                   false,
		{Text: "Commit and push", Stopped: true}:                            false,
		{Text: "No problem, carry on"}:                                      false,
		{Text: "Not sure, you choose"}:                                      false,
		{Text: "No."}:                                                       false,
		{Text: "Thanks, now add a page for refunds"}:                        false,
	} {
		if got := remark.Corrects(); got != want {
			t.Errorf("%+v: got %t", remark, got)
		}
	}
}

// BenchmarkLabelled prints the figures of docs/figures/corrections.md.
func BenchmarkLabelled(b *testing.B) {
	name := os.Getenv("SATURDAY_TURNS")
	if name == "" {
		b.Skip("set SATURDAY_TURNS to a file of labelled turns")
	}
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	type turn struct {
		correction.Remark
		Correction bool
	}
	turns, err := jsonl.Read(name, file, func(*turn) error { return nil })
	if err != nil {
		b.Fatal(err)
	}
	type outcome struct{ correction, kept bool }
	count := map[outcome]float64{}
	for b.Loop() {
		clear(count)
		for _, t := range turns {
			count[outcome{t.Correction, t.Corrects()}]++
		}
	}
	b.ReportMetric(count[outcome{true, true}], "corrections-kept")
	b.ReportMetric(count[outcome{true, false}], "corrections-missed")
	b.ReportMetric(count[outcome{false, true}], "others-kept")
	b.ReportMetric(count[outcome{false, false}], "others-dropped")
}

func TestForbiddingATestRunIsNotAskingForOne(t *testing.T) {
	for text, asks := range map[string]bool{
		"You never run the tests": true, "Why don't you run the tests?": true, "The tests do not run, so run the tests first": true,
		"Don’t run the tests, they are slow": false, "No, please stop running the linter": false, "You don't need to re-run the build": false,
	} {
		if label, _ := (correction.Correction{Source: correction.Transcript, Text: text}).Labelled(); (label.Wrong == correction.UnverifiedDone) != asks {
			t.Errorf("%q is labelled %v", text, label)
		}
	}
}
