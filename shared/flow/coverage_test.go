package flow_test

import (
	"fmt"
	"regexp"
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
	slices.Sort(studied)
	if want := []string{"correctness", "dependencies", "performance", "security", "tests"}; !slices.Equal(studied, want) {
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
	if opening := r.requests[0].Messages[0].Text; !strings.Contains(opening, "store.go") || strings.Contains(opening, "other.go") {
		t.Errorf("the review should list only what changed:\n%s", opening)
	}
	r.contains(shown(r.requests[1]), "+9\t\tquery := ")
	if len(told.Passes) != 3 || told.Passes[1].Topic != "changes" || told.Passes[2].Topic != told.Topic {
		t.Errorf("passes %+v; want drift, changes, then a topic", told.Passes)
	}
	if again := r.scout(""); slices.ContainsFunc(again.Passes, func(p briefing.Pass) bool { return p.Topic == "changes" }) {
		t.Error("the same changes were reviewed twice")
	}
}

func TestACappedTopicYieldsAndGoesOnWithWhatIsUnread(t *testing.T) {
	files := map[string]string{".saturday/config.yaml": "skip: [performance, dependencies, tests]\nignore: [.saturday/**]\n"}
	for i := range 4 {
		files[fmt.Sprintf("part%d.go", i)] = "package shop\n"
	}
	r := newRig(t, files)
	r.caps.ResearchTurns = 3
	r.researcher = func(request model.Request) modeltest.Turn {
		listed := regexp.MustCompile(`part\d\.go`).FindAllString(request.Messages[0].Text, -1)
		return calls(open("read", listed[min(turnOf(request), len(listed)-1)]))
	}
	first := r.scout("")
	r.want(first, briefing.Incomplete, 1)
	// The third read's text never reached the model.
	if turn := r.turn(first.Topic); turn.Read != 2 || turn.Files != 4 || !turn.Done.IsZero() {
		t.Fatalf("after a capped pass: %+v", turn)
	}
	if second := r.scout(""); second.Topic == first.Topic {
		t.Fatalf("%s did not yield", first.Topic)
	}
	r.wait(2 * week)
	third := r.scout("")
	r.want(third, briefing.Incomplete, 1) // a cap that only slows progress is told once
	if opening := r.requests[0].Messages[0].Text; third.Topic != first.Topic || strings.Contains(opening, "part0.go") {
		t.Fatalf("the third run studied %s, with:\n%s", third.Topic, opening)
	}
	if turn := r.turn(first.Topic); turn.Read != 4 || turn.Done.IsZero() {
		t.Errorf("after every file was read: %+v", turn)
	}
}

func TestACappedPassGoesOnInsideALongFile(t *testing.T) {
	r := newRig(t, map[string]string{"long.go": strings.Repeat("// line\n", 2000)})
	r.caps.ResearchTurns = 2 // so what the second turn asks for never reaches the model
	reads := func(first, second [2]int) briefing.Briefing {
		r.researcher = func(request model.Request) modeltest.Turn {
			lines := [][2]int{first, second}[turnOf(request)]
			return calls(model.Call{Name: "read", Arguments: fmt.Sprintf(`{"path": "long.go", "from": %d, "to": %d}`, lines[0], lines[1])})
		}
		return r.scout("security")
	}
	for i, c := range []struct {
		first, second [2]int
		told          string
	}{
		{[2]int{801, 1200}, [2]int{1, 800}, "long.go"},
		{[2]int{1, 0}, [2]int{1201, 0}, "long.go [1-800 1201-2000]"},
		{[2]int{1201, 0}, [2]int{1, 1}, "long.go [1201-2000]"},
	} {
		if i > 0 && r.turn("security").Read > 0 {
			t.Fatalf("before lines %v were shown: %+v", c.first, r.turn("security"))
		}
		r.want(reads(c.first, c.second), briefing.Incomplete, 1)
		r.contains(r.requests[0].Messages[0].Text, c.told)
	}
	if turn := r.turn("security"); turn.Read != 1 || turn.Done.IsZero() {
		t.Errorf("after every line was shown: %+v", turn)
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
