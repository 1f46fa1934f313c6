package flow_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestABrokenRunIsNeverQuiet(t *testing.T) {
	for cause, c := range map[string]struct {
		researcher, judge modeltest.Script
		verdicts          []finding.Verdict
	}{
		"model-cut-off": {researcher: always(modeltest.Turn{Stop: model.CutOff, Calls: []model.Call{finish(true)}})},
		"model-refused": {researcher: always(modeltest.Turn{Stop: model.Refused})},
		"model-silent":  {researcher: always(modeltest.Turn{Text: "All good."})},
		"model-broke":   {researcher: always(modeltest.Turn{Break: true})},
		"report-refused": {researcher: func(request model.Request) modeltest.Turn {
			return []modeltest.Turn{calls(model.Call{Name: "report_finding", Arguments: `{"title": "SQL`}), calls(finish(true))}[turnOf(request)]
		}},
		"second-pass": {
			researcher: reports("store.go", injection()), judge: always(modeltest.Turn{Status: http.StatusInternalServerError}),
			verdicts: []finding.Verdict{finding.Unproven},
		},
	} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t, shop())
			r.researcher, r.judge = c.researcher, c.judge
			told := r.scout("security")
			r.want(told, briefing.Incomplete, 1, c.verdicts...)
			if got := told.IncompleteReasons[0].Cause; got != cause || !r.turn("security").Done.IsZero() {
				t.Errorf("cause %s, topic %+v; want %s, and the topic not done", got, r.turn("security"), cause)
			}
			r.wait(24 * time.Hour)
			r.want(r.scout("security"), briefing.Incomplete, 1, c.verdicts...)
			r.wait(week)
			r.want(r.scout("security"), briefing.Incomplete, 2, c.verdicts...)
		})
	}
}

type noCode struct{ checkout }

func (noCode) Open(context.Context, *record.Repo, string) (*snapshot.Snapshot, func(), error) {
	return nil, nil, errors.New("GitHub is down")
}

func TestAStepThatKeepsFailingIsTold(t *testing.T) {
	r := newRig(t, shop())
	r.code = noCode{}
	told := r.scout("")
	r.want(told, briefing.Incomplete, 1)
	r.contains(told.IncompleteReasons[0].Text, "GitHub is down")

	r.code = checkout{}
	r.want(r.scout(""), briefing.Quiet, 1)
}

func TestAMistypedTopicIsTold(t *testing.T) {
	r := newRig(t, map[string]string{"src/a.go": "package a\n", ".saturday/topics/money.md": "---\npaths: [scr/**]\n---\nRounding.\n"})
	told := r.scout("")
	r.want(told, briefing.Incomplete, 1)
	r.contains(told.IncompleteReasons[0].Text, ".saturday/topics/money.md:2")
	r.contains(told.IncompleteReasons[0].Text, "src/**")
}

func TestTheCapHoldsAgainstAModelThatNeverStops(t *testing.T) {
	files := map[string]string{}
	var reported []model.Call
	for i := range 180 {
		file, line := fmt.Sprintf("f%d.go", i), fmt.Sprintf("total%d := price%d / count%d", i, i, i)
		files[file] = "package shop\n" + line + "\n"
		c := closeIgnored().citing(finding.Evidence{Path: file, Line: 2, Quote: line})
		c.Title, c.Body = fmt.Sprintf("count%d can be zero", i), fmt.Sprintf("Dividing price%d by count%d panics.", i, i)
		reported = append(reported, modeltest.Call("report_finding", c))
	}
	r := newRig(t, files)
	r.caps.Scout, r.price = money.Dollar, model.Price{Output: 300 * money.Dollar / 16}
	thirtyCents := &model.Usage{Output: 16_000}
	r.researcher = always(modeltest.Turn{Calls: append(slices.Clone(reported), open("read", "f0.go")), Usage: thirtyCents})
	r.judge = always(modeltest.Turn{Calls: []model.Call{modeltest.Call("rule", ruling{Verdict: "confirmed", Reason: "It can."})}, Usage: thirtyCents})

	told := r.scout("correctness")
	if told.Status != briefing.Incomplete || told.Spent != 90*money.Cent || len(told.Findings) != 180 || len(told.Calls()) != 1 {
		t.Fatalf("got %s, %s, %d claims, %d proved; want incomplete, $0.90, 180, 1", told.Status, told.Spent, len(told.Findings), len(told.Calls()))
	}
	r.contains(told.Markdown(), "partial")
	if ledger := must(r.DB.Ledger(t.Context(), record.Month(r.Now()))); ledger.Committed() != told.Spent {
		t.Errorf("the ledger has %s, want %s", ledger.Committed(), told.Spent)
	}
}

func TestTheMonthsCapStopsModelsAndIsToldAt80Percent(t *testing.T) {
	r := newRig(t, shop())
	r.caps.Month, r.price = money.Dollar, model.Price{Output: money.Dollar}
	r.researcher = func(request model.Request) modeltest.Turn {
		turn := reports("store.go")(request)
		turn.Usage = &model.Usage{Output: 16_000}
		return turn
	}
	spend := func(amount money.Amount) {
		err := r.DB.Update(t.Context(), func(tx *record.Tx) error {
			ledger := must(r.DB.Ledger(t.Context(), record.Month(r.Now())))
			ledger.Spent = amount
			tx.Put(ledger)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	spend(78 * money.Cent)
	r.want(r.scout("security"), briefing.Briefed, 1)
	r.contains(r.resend.Sent()[0].Text, "$0.81 of the month's cap")
	r.want(r.scout("tests"), briefing.Quiet, 1)

	spend(money.Dollar)
	r.want(r.scout("correctness"), briefing.Incomplete, 2)
	if len(r.requests) != 0 {
		t.Errorf("%d calls were made past the month's cap", len(r.requests))
	}
}
