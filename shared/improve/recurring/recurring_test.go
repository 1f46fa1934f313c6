package recurring_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/improve/recurring"
)

func TestWhatMakesAPattern(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	by := func(person, path string, age time.Duration) correction.Correction {
		label := correction.Label{Wrong: correction.BrokenConvention, Prevention: correction.Instruction}
		return correction.Correction{Person: person, Path: path, At: now.Add(-age), Label: label}
	}
	a, b, c, owner := by("a", "api/a.go", 0), by("b", `api\b.go`, day), by("c", "./api/v2/c.go", 60*day), by("", "api/d.go", 0)
	for name, test := range map[string]struct {
		all       []correction.Correction
		k, people int
	}{
		"three people":             {all: []correction.Correction{a, b, c}, people: 3},
		"two corrections":          {all: []correction.Correction{a, a}},
		"a lone owner and a login": {all: []correction.Correction{owner, owner, a}, people: 1},
		"two of a team":            {all: []correction.Correction{a, b, owner}},
		"two, with k lowered":      {all: []correction.Correction{a, b, b}, k: 2, people: 2},
		"one voice in a team":      {all: []correction.Correction{a, a, a, by("b", "web/x", 0)}},
		"one is too old":           {all: []correction.Correction{a, b, by("c", "api/c.go", 60*day+time.Second)}},
		"one is elsewhere":         {all: []correction.Correction{a, b, by("c", "apis/c.go", 0)}},
	} {
		people := 0
		for _, p := range recurring.Find(test.all, now, test.k).Patterns {
			people += p.People
		}
		if people != test.people {
			t.Errorf("%s: %d people in patterns, want %d", name, people, test.people)
		}
	}
}

func TestHabitsAndNearMisses(t *testing.T) {
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	said := func(text string, label correction.Label, folders ...string) (all []correction.Correction) {
		for _, folder := range folders {
			all = append(all, correction.Correction{Source: correction.Imported, Text: text, Path: folder + "/a.go", At: now, Label: label})
		}
		return all
	}
	with := func(all []correction.Correction, change func(int, *correction.Correction)) []correction.Correction {
		for i := range all {
			change(i, &all[i])
		}
		return all
	}
	cause := func(name string, all []correction.Correction) []correction.Correction {
		return with(all, func(i int, c *correction.Correction) { c.Cause.Name, c.Text = name, fmt.Sprint("wording ", i) })
	}
	team := func(people string, all []correction.Correction) []correction.Correction {
		return with(all, func(i int, c *correction.Correction) { c.Person = people[i : i+1] })
	}
	var none correction.Label
	style := correction.Label{Wrong: correction.BrokenConvention, Prevention: correction.Instruction}
	for name, test := range map[string]struct {
		all              []correction.Correction
		patterns, almost string
	}{
		"run the tests, in four folders":  {all: said("Run the tests", none, "api", "web", "jobs", "cmd"), patterns: "4 Unverified done across folders;"},
		"a folder's pattern that spreads": {all: said("Run the tests", none, "api", "api", "api", "web"), patterns: "4 Unverified done across folders;"},
		"a habit in one folder":           {all: said("Run the tests", none, "api", "api", "api"), patterns: "3 Unverified done in api/;"},
		"the same words":                  {all: append(said("Wrap errors", style, "api", "web"), said("Please wrap the errors.", style, "cmd")...), patterns: "3 Broken convention across folders;"},
		"different conventions":           {all: slices.Concat(said("Wrap errors", style, "api"), said("Use tabs", style, "web"), said("Sort imports", style, "cmd"))},
		"one cause in other words":        {all: cause("bare errors", said("", style, "api", "web", "cmd")), patterns: "3 Broken convention across folders: bare errors;"},
		"two causes with one number": {
			all:    append(cause("bare errors", said("", style, "api", "api")), cause("spaces", said("", style, "web"))...),
			almost: "2 Broken convention in api/: bare errors;",
		},
		"a twin elsewhere breaks no pattern": {
			all:      append(said("Wrap errors", style, "api", "web"), said("Use tabs", style, "api", "api")...),
			patterns: "3 Broken convention in api/;",
		},
		"one short":        {all: said("You never ran the tests", none, "api", "web"), almost: "2 Unverified done across folders;"},
		"one person short": {all: team("aab", said("Use tabs", style, "api", "api", "api")), almost: "3 Broken convention in api/;"},
		"two people short": {all: team("aaab", append(said("Use tabs", style, "api", "api", "api"), said("Hm", none, "web")...))},
	} {
		list := func(groups []recurring.Pattern) (text string) {
			for _, p := range groups {
				text += fmt.Sprintf("%d %s;", len(p.Corrections), p.Title())
				if slices.ContainsFunc(p.Corrections, func(c correction.Correction) bool { return !p.Holds(c) }) {
					t.Errorf("%s: the key of %q does not hold its corrections", name, p.Title())
				}
			}
			return text
		}
		if got := recurring.Find(test.all, now, 0); list(got.Patterns) != test.patterns || list(got.Almost) != test.almost {
			t.Errorf("%s: patterns %q and almost %q, want %q and %q", name, list(got.Patterns), list(got.Almost), test.patterns, test.almost)
		}
	}
}

func TestAFoldersPatternKeepsTheKeyThatItsIdIsMadeFrom(t *testing.T) {
	key := recurring.Key{Label: correction.Label{Wrong: correction.WrongArea, Prevention: correction.Skill}, Area: "api", Cause: 2}
	if got := key.String(); got != "wrong area/skill/api/2" {
		t.Errorf("got %q", got)
	}
}
