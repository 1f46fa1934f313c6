package flow_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestTheSecondPassSeesTheOldCodeAndTheCommitMessage(t *testing.T) {
	const safe = `WHERE id = ?"`
	r := newRig(t, map[string]string{"store.go": strings.Replace(storeGo, `" + order.ID`, `?"`, 1), "other.go": "package shop\n"})
	before := r.git.Git("rev-parse", "HEAD")
	r.researcher = reports("other.go")
	r.scout("")
	r.git.Commit(map[string]string{"store.go": storeGo})
	r.git.Git("commit", "--amend", "--message=Inline the id on purpose")
	r.wait(week)

	regression := injection()
	regression.Evidence = append(regression.Evidence, finding.Evidence{Path: "store.go", Line: 9, Quote: safe, Commit: before[:7]})
	r.researcher = reports("store.go", regression)
	seen := ""
	r.judge = func(request model.Request) modeltest.Turn {
		if turnOf(request) == 0 {
			return calls(open("diff", "store.go"), open("log", "store.go"))
		}
		seen = shown(request)
		return rules(ruling{Verdict: "confirmed", Reason: "It was a parameter."})(request)
	}
	told := r.scout("")
	r.contains(seen, "-9\t\tquery := ")
	r.contains(seen, "Inline the id on purpose")
	if told.Status != briefing.Briefed {
		t.Fatal(told.Markdown())
	}
	id := told.Findings[0].ID
	if got, want := r.finding(id).Introduced, (finding.Commit{ID: r.git.Git("rev-parse", "HEAD"), Subject: "Inline the id on purpose"}); got != want {
		t.Errorf("introduced in %+v, want %+v", got, want)
	}
	r.contains(told.Markdown(), "Inline the id on purpose")
	r.contains(told.Markdown(), "as it was at commit "+before[:7])

	r.researcher = reports("other.go")
	r.git.Commit(map[string]string{"other.go": "package shop // edited\n"})
	if r.scout(""); r.finding(id).State != finding.Waiting {
		t.Errorf("the removed line left the finding %s", r.finding(id).State)
	}
}
