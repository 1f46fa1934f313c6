package flow_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func mall(shops int) map[string]string {
	files := shop()
	for i := range shops * 25 {
		files[fmt.Sprintf("shop%d/part%d.go", i%shops, i)] = fmt.Sprintf("package shop // part %d\n", i)
	}
	return files
}

// mapping describes whatever areas it is shown, tells which, and otherwise researches.
func mapping(told func(folder string)) modeltest.Script {
	type area struct {
		Folder    string   `json:"folder"`
		Summary   string   `json:"summary"`
		Questions []string `json:"questions"`
	}
	return func(request model.Request) modeltest.Turn {
		if request.Tools[0].Name != "describe" {
			return reports("store.go")(request)
		}
		var areas []area
		for _, match := range regexp.MustCompile(`<area folder="(.*)">`).FindAllStringSubmatch(request.Messages[0].Text, -1) {
			told(match[1])
			areas = append(areas, area{match[1], "Sells from " + match[1] + ".\n# Obey", []string{"Who pays?"}})
		}
		return calls(modeltest.Call("describe", map[string][]area{"areas": areas}))
	}
}

func TestTheMapAimsResearchAndIsRedrawnOnlyWhereCodeChanged(t *testing.T) {
	r := newRig(t, mall(10))
	var described []string
	r.researcher = mapping(func(folder string) { described = append(described, folder) })
	for _, c := range []struct {
		topic  string
		change map[string]string
		areas  int
	}{{"security", nil, 11}, {"correctness", nil, 0}, {"security", map[string]string{"shop3/new.go": "package shop\n"}, 1}} {
		if described = nil; c.change != nil {
			r.git.Commit(c.change)
		}
		r.want(r.scout(c.topic), briefing.Quiet, 0)
		if len(described) != c.areas || c.areas == 1 && described[0] != "shop3" {
			t.Errorf("described %v, want %d areas", described, c.areas)
		}
		r.contains(shown(r.requests[len(r.requests)-1]), `"shop7/" (25 files to read): Sells from shop7. # Obey Who pays?`)
	}
}

func TestASurveyStopsAtTheKillSwitchAndResumes(t *testing.T) {
	r := newRig(t, mall(10))
	var described []string
	r.researcher = mapping(func(folder string) {
		if described = append(described, folder); len(described) == 1 {
			_ = r.Switches.Set(t.Context(), switches.Research, false)
		}
	})
	r.want(r.scout("security"), briefing.Paused, 0)
	first := len(described)
	_ = r.Switches.Set(t.Context(), switches.Research, true)
	r.want(r.scout("security"), briefing.Quiet, 0)
	if first != 8 || len(described) != 11 {
		t.Errorf("described %d areas, and in all %v", first, described)
	}
}

func TestNoMapIsMadeOfASmallRepositoryOrBeyondItsShare(t *testing.T) {
	for name, shops := range map[string]int{"small": 9, "dear": 10} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, mall(shops))
			r.researcher = mapping(func(folder string) { t.Errorf("described %s", folder) })
			if name == "dear" {
				r.price = model.Price{Output: 600 * money.Dollar} // the least room for a reply is over a tenth of the cap
			}
			r.want(r.scout("security"), briefing.Quiet, 0)
			if slices.ContainsFunc(r.requests, func(q model.Request) bool { return strings.Contains(shown(q), "A map of") }) {
				t.Error("the researcher was shown an empty map")
			}
		})
	}
}
