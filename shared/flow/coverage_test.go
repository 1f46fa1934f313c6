package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestWithoutAModelOnlyDriftIsDone(t *testing.T) {
	r := newRig(t, shop())
	told := r.scout("")
	r.want(told, briefing.Quiet, 0)
	r.contains(strings.Join(told.Notes, " "), "SATURDAY_MODEL")
	if r.turn("drift").Done.IsZero() || !r.turn("security").Done.IsZero() {
		t.Errorf("drift %+v, security %+v; want only drift done", r.turn("drift"), r.turn("security"))
	}
	r.want(r.scout("security"), briefing.Incomplete, 1)
}

func TestTopicsTakeTurnsAndUnchangedCodeIsFree(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("go.mod")
	var studied []string
	for range 5 {
		studied = append(studied, r.scout("").Topic)
		r.wait(week)
	}
	if want := []string{"correctness", "security", "dependencies", "performance", "tests"}; !slices.Equal(studied, want) {
		t.Fatalf("five weeks studied %v, want %v", studied, want)
	}
	for range 6 {
		if r.want(r.scout(""), briefing.Quiet, 0); len(r.requests) > 0 {
			t.Fatalf("a week in which nothing changed made %d calls", len(r.requests))
		}
		r.wait(week)
	}
}

func TestTuesdaysBugIsFoundOnSaturday(t *testing.T) {
	r := newRig(t, map[string]string{"store.go": strings.Replace(storeGo, `" + order.ID`, `?"`, 1), "other.go": "package shop\n"})
	r.researcher = reports("other.go")
	r.scout("")
	r.git.Commit(map[string]string{"store.go": storeGo})
	r.wait(week)
	r.researcher = func(request model.Request) modeltest.Turn {
		switch {
		case !strings.HasPrefix(request.Messages[0].Text, `<topic name="changes">`):
			return reports("other.go")(request)
		case turnOf(request) == 0:
			return calls(open("diff", "store.go"), open("read", "store.go"))
		}
		return reports("store.go", injection())(request)
	}
	told := r.scout("")
	r.want(told, briefing.Briefed, 1, finding.Kept)
	if opening := r.requests[0].Messages[0].Text; !strings.Contains(opening, `<diff path="store.go"`) || strings.Contains(opening, `path="other.go"`) {
		t.Errorf("the review should show only what changed:\n%s", opening)
	}
	r.contains(shown(r.requests[1]), "+9\t\tquery := ")
	if len(told.Passes) != 3 || told.Passes[1].Topic != "changes" || told.Passes[2].Topic != told.Topic {
		t.Errorf("passes %+v; want drift, changes, then a topic", told.Passes)
	}
	if again := r.scout(""); slices.ContainsFunc(again.Passes, func(p briefing.Pass) bool { return p.Topic == "changes" }) {
		t.Error("the same changes were reviewed twice")
	}
}

func TestFilesThatNoModelCanReadCostNothing(t *testing.T) {
	r := newRig(t, map[string]string{"store.go": storeGo, ".saturday/config.yaml": "skip: [performance, security, tests]\n"})
	r.researcher = reports("store.go")
	r.scout("")
	r.git.Commit(map[string]string{
		"fixture.db": "SQLite\x00",
		"model.bin":  "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
	})
	// Through the index alone, since not every file system takes this name.
	r.git.Feed("100644 "+r.git.Git("rev-parse", "HEAD:store.go")+"\tcaf\xe9.txt\n", "update-index", "--index-info")
	r.git.Git("commit", "-m", "Add a name in Latin-1")
	if r.want(r.scout(""), briefing.Quiet, 0); len(r.requests) > 0 {
		t.Errorf("%d calls were made with nothing to read", len(r.requests))
	}
}

func TestOnlyAScoutWithItsWholeCapSaysWhatTheNextWillCost(t *testing.T) {
	r := newRig(t, shop())
	r.researcher, r.price = reports("store.go"), model.Price{Input: money.Dollar}
	spent := r.scout("security").Spent
	r.scout("drift")
	r.caps.Month = spent + money.Dollar
	r.scout("correctness")
	if costs := must(r.DB.Repo(t.Context(), repoID)).Costs; spent == 0 || !slices.Equal(costs, []money.Amount{spent}) {
		t.Errorf("the costs are %v, want only %v", costs, spent)
	}
}
