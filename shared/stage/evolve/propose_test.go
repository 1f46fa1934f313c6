package evolve_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/stage/evolve"
)

func TestEachKindOfEditIsMadeAndThenRecognised(t *testing.T) {
	const agents, skill = "AGENTS.md", ".agents/skills/a/SKILL.md"
	const style, tests = "## Style\n\n- Be brief.\n\n", "## Tests\n\nRun them.\n"
	before := []harness.File{{Path: agents, Text: style + tests}}
	for want, e := range map[string]edit.Edit{
		"## Style\n\n- Be brief.\n- Be kind.\n\n" + tests:                  {Kind: edit.Bullet, Path: agents, Heading: "style", Text: "Be kind."},
		style + tests + "\n## " + edit.LearnedHeading + "\n\n- Be kind.\n": {Kind: edit.Bullet, Path: agents, Text: "- Be\nkind."},
		style + "## Tests\n\nRun all of them.\n":                           {Kind: edit.Replace, Path: agents, Old: "them", Text: "all of them"},
		tests:                                                              {Kind: edit.Remove, Path: agents, Heading: "## Style"},
		"Deploy with care.\n":                                              {Kind: edit.Skill, Path: skill, Text: " Deploy with care. "},
	} {
		after, err := evolve.Apply(before, e)
		if got, _ := edit.Text(after, e.Path); err != nil || got != want {
			t.Errorf("%s gives %q: %v", e.Title(), got, err)
		}
		if edit.Made(before, []edit.Edit{e}) || !edit.Made(after, []edit.Edit{e}) {
			t.Errorf("%s is not recognised in the changed files alone", e.Title())
		}
	}
	if _, err := evolve.Apply(before, edit.Edit{Kind: edit.Replace, Path: agents, Text: "Appended."}); err == nil {
		t.Error("a rule was sharpened without being quoted")
	}
}

func TestPruningTriesLargeSectionsLargestFirstExceptThoseRejected(t *testing.T) {
	section := func(heading string, size int) string {
		return "## " + heading + "\n" + strings.Repeat("x", size) + "\n"
	}
	screen := evolve.Screen{
		Incumbent: []harness.File{{Path: "AGENTS.md", Text: section("Small", 100) + section("Large", 500) + section("Wanted", 600) + section("Largest", 700)}},
		Rejected:  []evolve.Rejection{{Edits: []edit.Edit{{Kind: edit.Remove, Path: "AGENTS.md", Heading: "wanted"}}, Barred: true}},
	}
	var headings []string
	for _, e := range evolve.Removals(screen) {
		headings = append(headings, e.Heading)
	}
	if !slices.Equal(headings, []string{"Largest", "Large"}) {
		t.Errorf("it would remove %q", headings)
	}
}

func TestARewordedRejectionIsRefusedOnlyWhileBarred(t *testing.T) {
	rejected := []edit.Edit{{Kind: edit.Bullet, Path: "AGENTS.md", Text: "Never flag files that are only read."}}
	reworded := edit.Edit{Kind: edit.Bullet, Path: "AGENTS.md", Heading: "Other", Text: "Please never flag files that are only read!"}
	for _, barred := range []bool{true, false} {
		if _, err := (evolve.Screen{Places: harness.PlacesIn(nil), Rejected: []evolve.Rejection{{Edits: rejected, Barred: barred}}}).Check(reworded); (err != nil) != barred {
			t.Errorf("barred is %t: %v", barred, err)
		}
	}
}

func TestTheOneLineEditQuotesTheMostTypicalCorrection(t *testing.T) {
	var all []correction.Correction
	for _, text := range []string{"Use tabs", "Wrap the errors", "Wrap errors here", "Log the errors"} {
		all = append(all, correction.Correction{Source: correction.Imported, Path: "api/a.go", Text: text})
	}
	if got := evolve.OneLine(all).Text; got != "In `api/`: Wrap the errors" {
		t.Errorf("got %q", got)
	}
}

func TestAnEditCannotReplaceABuiltInTopicWithOneLine(t *testing.T) {
	line := edit.Edit{Kind: edit.Bullet, Path: harness.TopicDir + "correctness.md", Text: "Skip closed files."}
	if _, err := (evolve.Screen{Places: harness.PlacesIn(nil)}).Check(line); err == nil {
		t.Error("a topic that the repository lacks was started")
	}
}
